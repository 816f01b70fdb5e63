#include "interceptor/watchlist.hpp"

#include <set>
#include <unordered_map>

#include "core/obstacle.hpp"

namespace lwstune {
namespace {

// Shapes past the limit are still listed and timed, so that the next pass can take the heaviest;
// but not without end.
constexpr size_t listed_per_captured = 8;

// Beside a service, what a limit kept out may fit a little later.
constexpr Duration limit_patience = std::chrono::seconds(5);

struct Watched {
  size_t slot = 0;
  bool holds_place = false;  // Among its kernel's captured shapes.
  bool is_noted = false;
  std::optional<Clock::time_point> reopens;
  bool is_open = true;  // Whether another set of scalars would be captured.
  bool is_examined = false;
  int retries = 3;  // After the host's own call has failed.
  std::set<std::string> scalar_sets;
};

using WatchedKernel = std::unordered_map<LaunchKey, Watched, LaunchKey::Hash>;

// Under `books`. Entries never move or go.
struct Watchlist {
  std::map<std::pair<ProgramId, std::string>, WatchedKernel> kernels;
  size_t slots = 0;
};

Watchlist& watchlist() {
  static auto& list = *new Watchlist;
  return list;
}

std::string scalar_set(const KernelRecord& kernel) {
  std::string scalars;
  for (const ArgumentRecord& argument : kernel.arguments) {
    scalars.append(argument.object == 0 ? argument.bytes : "").append(1, '|');
  }
  return digest(scalars);
}

class Watcher {
 public:
  Watcher(const LaunchCall& call, const KernelRecord& kernel, const QueueRecord& queue)
      : call_(call), kernel_(kernel), device_(*queue.device), key_{device_.tag, call.shape()} {}

  Sighting sight() {
    std::unique_lock lock(books());
    watched_ = enlist();
    if (watched_ == nullptr) {
      lock.unlock();
      journal()->count(Counter::unlisted);
      return {};
    }
    Sighting sighting{watched_->slot};
    if (watched_->reopens && Clock::now() > *watched_->reopens)
      *watched_ = {watched_->slot, watched_->holds_place, true};
    if (!watched_->is_open) return sighting;
    const std::string scalars = scalar_set(kernel_);
    const bool is_first = !std::exchange(watched_->is_examined, true);
    if (!watched_->scalar_sets.insert(scalars).second) return sighting;
    // Closed while it is examined, so that other threads do not capture what may be barred.
    watched_->is_open = false;
    lock.unlock();
    attempt([&] {
      sighting.retract = [&watched = *watched_, scalars, is_first] {
        const std::lock_guard guard(books());
        if (watched.retries-- <= 0) return;
        watched.scalar_sets.erase(scalars);
        watched.is_open = true;
        watched.is_examined = watched.is_noted = !is_first;
      };
      sighting.capture = examine(scalars, is_first);
    });
    lock.lock();
    watched_->is_open = sighting.capture && watched_->scalar_sets.size() < settings_.scalar_sets;
    return sighting;
  }

 private:
  Watched* enlist() {
    Watchlist& list = watchlist();
    const std::pair name{kernel_.build->id, kernel_.name};
    if (list.slots == JournalWriter::slots && !list.kernels.contains(name)) return nullptr;
    siblings_ = &list.kernels[name];
    WatchedKernel& shapes = *siblings_;
    if (const auto found = shapes.find(key_); found != shapes.end()) return &found->second;
    // Settled shapes do not count, so that each pass gets further.
    const size_t settled = kernel_.plans != nullptr ? kernel_.plans->stored() : 0;
    const bool is_full = session().captures() && shapes.size() >= settled &&
                         (shapes.size() - settled) / listed_per_captured >= settings_.shape_limit;
    if (is_full || list.slots == JournalWriter::slots) return nullptr;
    return &(shapes[key_] = {list.slots++});
  }

  bool is_settled(const LaunchKey& key) const {
    const Plan* plan =
        kernel_.plans != nullptr && !settings_.retune ? kernel_.plans->find(key) : nullptr;
    return plan != nullptr && !plan->is_predicted && settings_.accepts(plan->verdict);
  }

  // What the compiler found at another shape holds for this one.
  void check_clearance() const {
    const std::lock_guard lock(books());
    const auto found = kernel_.plans->clearances.find(device_.tag);
    if (found == kernel_.plans->clearances.end() || found->second.reason == Reason::none) return;
    if (!settings_.trust && !settings_.retune)
      throw Obstacle(found->second.reason, found->second.construct);
  }

  // Throws Obstacle for what can be seen without touching the arguments' memory.
  void check_kernel() const {
    const Build& build = *kernel_.build;
    if (build.obstacle != Reason::none) throw Obstacle(build.obstacle);
    auto* const device =
        info<cl_device_id>(api.clGetCommandQueueInfo, call_.queue, CL_QUEUE_DEVICE);
    std::array<size_t, 3> required{};
    api.clGetKernelWorkGroupInfo(call_.kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                 sizeof required, required.data(), nullptr);
    if (required[0] != 0) throw Obstacle(Reason::required_size, Size(3, required.data()).text());
    if (kernel_.reaches_svm) throw Obstacle(Reason::svm_argument);
    if (build.spec->kind != CodeKind::source && !settings_.trust) throw Obstacle(Reason::no_source);
    check_clearance();
  }

  void take_shape_place() const {
    const std::lock_guard lock(books());
    uint64_t taken = 0;
    for (const auto& [key, other] : *siblings_)
      taken += other.holds_place && &other != watched_ && !is_settled(key) ? 1 : 0;
    if (taken >= settings_.shape_limit) throw Obstacle(Reason::shape_limit);
    watched_->holds_place = true;
  }

  std::unique_ptr<Capture> examine(const std::string& scalars, bool is_first) const {
    Result note = Result::pending(device_.facts.id, {kernel_.build->id, kernel_.name, key_.shape});
    note.reason = Reason::not_captured;
    const std::string key = PassFolder::key(note.device, note.config_id.text);
    std::unique_ptr<Capture> capture;
    try {
      if (session().captures() && (session().keeps() || !is_settled(key_)) &&
          settings_.level != Level::none) {
        check_kernel();
        capture = std::make_unique<Capture>(call_, kernel_, device_);
        note.capture_bytes = capture->snapshot().size();
        static const auto& deferred = *new PassFolder::Deferred(session().pass.deferred());
        if (deferred.contains(key)) throw Obstacle(deferred.at(key));
        if (is_first) take_shape_place();
        if (!capture->reserve(session().pass.captures() / key, scalars)) capture = nullptr;
      }
    } catch (const Obstacle& obstacle) {
      note.leave_alone(obstacle.reason, obstacle.what());
      capture = nullptr;
    }
    if (session().mode == Mode::capture && is_first &&
        (note.reason == Reason::shape_limit || note.reason == Reason::capture_limit)) {
      const std::lock_guard lock(books());
      watched_->reopens = Clock::now() + limit_patience;
    }
    if (is_first && !std::exchange(watched_->is_noted, true)) journal()->note(watched_->slot, note);
    if (capture) capture->snapshot().start();
    return capture;
  }

  const LaunchCall& call_;
  const KernelRecord& kernel_;
  const KnownDevice& device_;
  const Settings& settings_ = session().settings;
  LaunchKey key_;
  WatchedKernel* siblings_ = nullptr;
  Watched* watched_ = nullptr;
};

}  // namespace

Sighting sight(const LaunchCall& call, const KernelRecord& kernel, const QueueRecord& queue) {
  const Size global = call.shape().global;
  if (!kernel.build || global.is_null() || global.items() == 0) return {};
  return Watcher(call, kernel, queue).sight();
}

}  // namespace lwstune
