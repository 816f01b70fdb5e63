#include "interceptor/shelf.hpp"

#include "runtime/origin.hpp"
#include "store/records.hpp"
#include "store/store_stack.hpp"

namespace lwstune {
namespace {

// Long enough for another process's commit. A store that outlasts it is not waited for again.
constexpr Duration patience = std::chrono::milliseconds(500);
std::atomic<bool> is_troubled = false;

template <class Read>
bool try_reading(const Read& read) {
  const bool worked = attempt(read);
  if (!worked) is_troubled = true;
  return worked;
}

// A size that fitted a larger stack than ours may overflow a CPU driver's thread.
bool is_usable(const Choice& choice, Bytes stack) {
  if (choice.verdict.split && session().settings.no_split) return false;
  return choice.stack <= stack &&
         can_cover(choice.local, choice.shape.global, choice.verdict.split);
}

}  // namespace

Shelf::Shelf() {
  for (const fs::path& path : StoreStack::paths(session().settings)) {
    try_reading([&] { stores_.push_back(Store::read(path, is_troubled ? Duration{} : patience)); });
  }
}

void Shelf::load_plans(PlanBook& book) const {
  static std::atomic<uint32_t> readings;
  const uint32_t reading = ++readings;
  const Bytes stack = thread_stack_size();
  const auto add = [&](const Choice& choice) {
    const bool is_tuned = choice.verdict.outcome == Outcome::tuned;
    if (is_tuned && !is_usable(choice, stack)) return;
    const std::lock_guard lock(books());
    book.of(choice.kernel)
        .put({.key = {device_tag(choice.device), choice.shape},
              .local = choice.local,
              .verdict = choice.verdict,
              .gain = is_tuned ? static_cast<float>(choice.gain) : 1,
              .reading = reading});
  };
  const auto add_clearances = [&](const Store& store, const DeviceId& device) {
    for (auto& [kernel, clearance] : clearances_of(store, device, book.program)) {
      const std::lock_guard lock(books());
      book.of(kernel).clearances[device_tag(device.text)] = std::move(clearance);
    }
  };
  for (const Store& store : stores_) {
    try_reading([&] {
      store.visit_choices(book.program, add);
      for (const DeviceId& device : book.devices) add_clearances(store, device);
    });
  }
}

std::optional<Source> Shelf::source_of(const std::string& digest) const {
  // The spool first: an alias only ever moves from there to the store.
  std::optional<Source> source = Spool(session().settings.store).source_of(digest);
  for (const Store& store : stores_) {
    if (!source) try_reading([&] { source = store.source_of(digest); });
  }
  return source;
}

Reason Shelf::offer_binaries(const DeviceId& device, const ProgramId& program,
                             const std::function<bool(Binary&)>& accept) const {
  Reason reason = Reason::no_binary;
  for (const Store& store : stores_) {
    std::optional<Binary> binary;
    const bool readable = try_reading([&] { binary = store.binary(device, program); });
    if (binary && accept(*binary)) return Reason::none;
    if (binary || !readable) reason = Reason::binary_rejected;
  }
  return reason;
}

}  // namespace lwstune
