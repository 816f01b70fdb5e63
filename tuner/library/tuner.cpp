#include <charconv>

#include "common/opencl/build.hpp"
#include "common/result_text.hpp"
#include "store/database/check.hpp"
#include "store/database/merge.hpp"
#include "store/database/records.hpp"
#include "tuner/library/parts.hpp"
#include "tuner/library/preamble.hpp"

namespace lwstune {
namespace {

constexpr Bytes largest_record{1 << 20};

void put(TunerState& state, RecordKind kind, std::string_view name, std::string_view value) {
  if (name.size() + value.size() > largest_record.count)
    fail<UsageError>("a record is at most {}", format_bytes(largest_record));
  state.use([&](const LayeredStore& stores) {
    replace_record(stores.top(),
                   {state.device.facts.id, kind, std::string(name), std::string(value)});
  });
}

std::optional<std::string> get(TunerState& state, RecordKind kind, std::string_view name) {
  const std::optional<Record> found = state.use([&](const LayeredStore& stores) {
    return stores.first(
        [&](const Store& store) { return find_record(store, state.device.facts.id, kind, name); });
  });
  return found ? std::optional(found->value) : std::nullopt;
}

template <class Value>
Value queue_info(cl_command_queue queue, cl_command_queue_info name) {
  open_opencl();
  return info<Value>(api.clGetCommandQueueInfo, queue, name);
}

}  // namespace

Tuner::Tuner(cl_context context, cl_device_id device, Options options)
    : parts_(std::make_unique<Parts>(context, device, std::move(options), nullptr)) {}
Tuner::Tuner(Ref<cl_command_queue> queue, Options options)
    : parts_(std::make_unique<Parts>(queue_info<cl_context>(queue, CL_QUEUE_CONTEXT),
                                     queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE),
                                     std::move(options), queue)) {}

Tuner::Tuner(Tuner&& other) noexcept = default;

Tuner& Tuner::operator=(Tuner&& other) noexcept {
  std::swap(parts_, other.parts_);
  return *this;
}

Tuner::~Tuner() {
  try {
    if (parts_) flush();
  } catch (const std::exception& error) {
    parts_->state.log(Severity::warning, error.what());
  }
}

Tuner::Parts& Tuner::parts() const {
  if (!parts_) fail<UsageError>("the tuner has been moved from");
  return *parts_;
}

const DeviceInfo& Tuner::device() const {
  return parts().state.info;
}
Precision Tuner::precision() const {
  return feasible(parts().state.options.precision, device());
}
Activity Tuner::activity() const {
  return parts().state.activity();
}

void Tuner::set_specialize(bool specialize) {
  parts().state.specializes = specialize;
}

void Tuner::add_file(const std::string& path) {
  parts().registry.add_file(path);
}

void Tuner::add(const KernelSpec& spec) {
  add(spec, {});
}

void Tuner::add(const KernelSpec& spec, const Words& words) {
  try {
    parts().registry.add(spec, words);
  } catch (const BuildError& error) {
    fail<BuildError>("{} does not build: {}", spec.name, error.what());
  }
}

std::vector<BuildFailure> Tuner::add_all(const std::vector<KernelSpec>& specs) {
  std::vector<BuildFailure> failures;
  for (const KernelSpec& spec : specs) {
    try {
      parts().registry.add(spec);
    } catch (const Error& error) {
      failures.push_back({spec.name, error.what()});
    }
  }
  return failures;
}

Kernel Tuner::kernel(std::string_view name) {
  return Kernel(borrow(parts().registry.find(name)));
}

void Tuner::enqueue(cl_command_queue queue, const Kernel& kernel, const Range& range,
                    std::span<const cl_event> waits, cl_event* event) {
  check_axes(range);
  const Kernel::State& state = kernel.state();
  parts().dispatcher.enqueue(
      {queue, state.handle.get(), range.global.dims(), range.offset.data(), range.global.data(),
       range.local.data(), static_cast<cl_uint>(waits.size()),
       waits.empty() ? nullptr : waits.data(), event},
      state);
}

void Tuner::launch(cl_command_queue queue, const Kernel& kernel, const Range& range,
                   const Waits& waits, EventOut event) {
  cl_event made = nullptr;
  enqueue(queue, kernel, range, waits.events, event.is_wanted() ? &made : nullptr);
  if (event.is_wanted()) event.give(made);
}

std::string Tuner::choose(Ref<cl_command_queue> queue, Operation& operation) {
  return parts().operations.choose(queue, {}, operation.state());
}

void Tuner::enqueue(Ref<cl_command_queue> queue, Operation& operation, const Waits& waits,
                    EventOut event) {
  const auto& steps = operation.state().steps;
  const std::string& chosen = parts().operations.choose(queue, waits.events, operation.state());
  auto left = std::ranges::count(steps, chosen, &Operation::State::Step::alternative);
  const bool needs_events =
      left > 1 && (queue_info<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES) &
                   CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  Handle<cl_event> earlier;
  for (const auto& step : steps) {
    if (step.alternative != chosen) continue;
    const bool is_last = --left == 0;
    Handle<cl_event> made;
    launch(queue, step.kernel, step.range, earlier ? Waits{earlier.get()} : waits,
           is_last        ? event
           : needs_events ? EventOut(made.out())
                          : EventOut());
    earlier = std::move(made);
  }
}

std::optional<std::string> Tuner::defines(std::string_view name, const Size& problem) {
  if (!parameters(name, problem)) return std::nullopt;
  return defines_text(parts().registry.variant(*parts().registry.find(name), problem)->candidate);
}

std::optional<Pick> Tuner::lookup(std::string_view name, const Range& range) {
  check_axes(range);
  const std::shared_ptr<RegisteredKernel> entry = parts().registry.find(name);
  if (entry->launch.space)
    fail<UsageError>("{} has parameters; ask for those, or for a tiling", name);
  const Plan* plan =
      parts().resolver.recall(*entry, {range.global, range.local, is_offset(range.offset)});
  if (plan == nullptr || plan->verdict.outcome < Outcome::baseline_best) return std::nullopt;
  return Pick{plan->verdict.candidate.local, plan->verdict.is_split(), plan->is_predicted};
}

std::optional<Values> Tuner::parameters(std::string_view name, const Size& problem) {
  return parts().registry.parameters(*parts().registry.find(name), problem);
}

Tiling Tuner::tiling(std::string_view name, const Size& problem) {
  const auto built = parts().registry.variant(*parts().registry.find(name), problem);
  const Candidate& candidate = built->candidate;
  return {candidate.parameters(),
          {candidate.variant->global, candidate.local},
          Kernel(borrow(built->entry))};
}

Size Tuner::tune(std::string_view id, const Job& job) {
  check_axes(job.range);
  const Size local = parts().jobs.tune(id, job);
  if (const auto batch = job.kernel != nullptr ? batch_modifier(id) : std::nullopt)
    set_batch_modifier(job.kernel, *batch);
  return local;
}

std::optional<int32_t> Tuner::batch_modifier(std::string_view id) {
  return parts().jobs.batch_modifier(id);
}

std::optional<Size> Tuner::lookup(std::string_view id) {
  return parts().jobs.lookup(id);
}
SizeTable Tuner::export_sizes() {
  return parts().jobs.table();
}
void Tuner::import_sizes(const SizeTable& sizes) {
  parts().jobs.import(sizes);
}

void Tuner::set_integer(std::string_view name, int64_t value) {
  put(parts().state, RecordKind::integer, name, std::to_string(value));
}

std::optional<int64_t> Tuner::integer(std::string_view name) {
  const std::string text = get(parts().state, RecordKind::integer, name).value_or("");
  int64_t value = 0;
  return std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{}
             ? std::optional(value)
             : std::nullopt;
}

void Tuner::set_record(std::string_view name, std::string_view bytes) {
  put(parts().state, RecordKind::bytes, name, bytes);
}
std::optional<std::string> Tuner::record(std::string_view name) {
  return get(parts().state, RecordKind::bytes, name);
}

void Tuner::flush() {
  parts().resolver.catch_up();
  parts().programs.store_binaries();
}

std::vector<unsigned char> Tuner::save() {
  flush();
  const Store copy = Store::read(Database::in_memory());
  const Filter own({parts().state.device.facts}, device().id);
  parts().state.use([&](const LayeredStore& stores) {
    stores.each([&](const Store& store) {
      merge(store, copy, own, {.binaries = true, .landscapes = false, .trusted = true});
    });
  });
  const std::string bytes = copy.database().bytes();
  return {bytes.begin(), bytes.end()};
}

void Tuner::load(std::span<const unsigned char> bytes) {
  load(bytes.data(), bytes.size());
}

void Tuner::load(const void* bytes, size_t size) {
  const Store from = Store::read(Database::from_bytes({static_cast<const char*>(bytes), size}));
  parts().state.use([&](const LayeredStore& stores) {
    merge(from, stores.top(), {{}, ""}, {.binaries = true, .trusted = true});
  });
  for (const std::shared_ptr<RegisteredKernel>& entry : parts().registry.all())
    parts().registry.read_stores(*entry);
  parts().jobs.read_stores();
}

}  // namespace lwstune
