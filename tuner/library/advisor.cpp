#include "tuner/library/advisor.hpp"

#include <thread>

#include <algorithm>

#include "core/element.hpp"
#include "core/obstacle.hpp"
#include "runtime/build.hpp"
#include "runtime/events.hpp"
#include "runtime/origin.hpp"
#include "store/image_names.hpp"
#include "store/records.hpp"
#include "store/spool.hpp"
#include "tuner/measure/stage.hpp"
#include "tuner/proof/signature.hpp"
#include "tuner/variants/variants.hpp"

namespace lwstune {
namespace {

// A queue may be held up by an event that its owner sets only after we return.
constexpr Duration copy_patience = std::chrono::seconds(2);
constexpr Duration service_interval = std::chrono::seconds(1);
constexpr Duration retry_interval = std::chrono::seconds(10);
constexpr size_t most_sightings = 256;

// One thread's hold on a sighting. Others that meet the configuration launch it as it is.
class Hold {
 public:
  Hold(Entry& entry, const Shape& shape) : entry_(entry), shape_(shape) {
    const std::lock_guard lock(entry.mutex);
    if (entry.sightings.size() >= most_sightings && !entry.sightings.contains(shape)) {
      // One that only waits is looked up again if it comes back.
      const auto is_idle = [](const auto& other) {
        return !other.second.is_claimed && !other.second.snapshot;
      };
      if (std::erase_if(entry.sightings, is_idle) == 0) return;
    }
    Sighting& found = entry.sightings[shape];
    if (!std::exchange(found.is_claimed, true)) sighting = &found;
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;

  ~Hold() {
    if (sighting == nullptr) return;
    const std::lock_guard lock(entry_.mutex);
    sighting->is_claimed = false;
    if (!sighting->snapshot && !sighting->next_look) entry_.sightings.erase(shape_);
  }

  Sighting* sighting = nullptr;

 private:
  Entry& entry_;
  Shape shape_;
};

bool waits_for_user(const LaunchCall& call) {
  return std::any_of(call.waits, call.waits + call.wait_count, [](cl_event event) {
    return status_of(event) > CL_COMPLETE &&
           info<cl_command_type>(api.clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) ==
               CL_COMMAND_USER;
  });
}

// What no shape proof will have looked at: an object that was set as plain bytes would be tuned in
// place, and a tolerance is for numbers.
void read_signature(const Cache& cache, Launch& launch) {
  ProgramSpec spec = *reference_program(launch);
  spec.options += " -cl-kernel-arg-info";
  const auto kernel = make_kernel(
      build_afresh(cache.context.get(), cache.device.handle, spec).get(), launch.kernel);
  check_arguments(parameters_of(kernel.get()), launch);
  for (cl_uint index = 0; index < launch.arguments.size(); ++index) {
    const auto* argument = std::get_if<MemoryArgument>(&launch.arguments[index]);
    if (argument == nullptr) continue;
    Memory& memory = launch.memory[argument->index];
    const std::string type =
        info_text(api.clGetKernelArgInfo, kernel.get(), index, CL_KERNEL_ARG_TYPE_NAME);
    for (const Element element : {Element::f16, Element::f32, Element::f64}) {
      if (type.starts_with(name_of(element)) && memory.size.count % size_of(element) == 0)
        memory.element = element;
    }
    if (memory.image) memory.element = element_of(*memory.image);
  }
}

}  // namespace

std::optional<Result> Advisor::stored(const Entry& entry, const Shape& shape) {
  std::optional<Result> found;
  cache_.attempt([&](const StoreStack& stores) {
    found = stores.result(cache_.device.facts.id, entry.config(shape).id());
  });
  return found;
}

std::optional<Plan> Advisor::recall(Entry& entry, const Shape& shape) {
  if (const Plan* plan = entry.plans.find({0, shape})) return *plan;
  if (const auto result = stored(entry, shape);
      result && cache_.settings_for(entry.terms).accepts(*result)) {
    return *registry_.learn(entry, *result);
  }
  if (!cache_.settings.nearest) return std::nullopt;
  Plan plan{.key = {0, shape}, .is_predicted = true};
  if (entry.launch.space && !registry_.parameters(entry, shape.global)) return std::nullopt;
  const std::lock_guard lock(entry.mutex);
  if (!entry.launch.space) {
    plan = entry.plans.predict(plan.key, cache_.device.facts.limits.max_axes,
                               cache_.options.split && entry.launch.fit == Fit::exact);
    const std::vector<Size>& only = entry.terms.candidates;
    if (plan.verdict.outcome != Outcome::tuned ||
        !(only.empty() || std::ranges::count(only, plan.local) > 0))
      return std::nullopt;
  }
  entry.plans.put_guess(plan);
  return plan;
}

// What a lower level found is better than nothing.
Plan Advisor::settle_unmeasured(Entry& entry, const Shape& shape) {
  if (const auto result = stored(entry, shape); result && result->outcome == Outcome::tuned)
    return *registry_.learn(entry, *result);
  const Plan plan{.key = {0, shape}, .is_predicted = true};
  const std::lock_guard lock(entry.mutex);
  entry.plans.put_guess(plan);
  return plan;
}

void Advisor::start_copies(const LaunchCall& call, const Kernel::State& kernel, Sighting& sighting,
                           Handle<cl_event>& gate) {
  const Entry& entry = *kernel.entry;
  Launch launch = entry.launch;
  launch.arguments.clear();
  auto snapshot = std::make_unique<Snapshot>(call, std::move(launch), kernel.arguments);
  const Bytes held = Bytes{copied_bytes_} +
                     (cache_.options.use_service ? Spool(cache_.settings.store).size() : Bytes{});
  if (snapshot->size() + held > cache_.settings.capture_limit) {
    if (snapshot->size() > cache_.settings.capture_limit)
      throw Obstacle(Reason::capture_limit, format_bytes(snapshot->size()));
    sighting.next_look = Clock::now() + retry_interval;
    return;
  }
  copied_bytes_ += snapshot->size().count;
  snapshot->start();
  sighting.snapshot.reset(snapshot.release());
  const LaunchCall after = sighting.snapshot->after_copies(call);
  if (after.waits != call.waits)
    check(api.clEnqueueMarkerWithWaitList(call.queue, after.wait_count, after.waits, gate.out()),
          "order the copies");
  api.clFlush(call.queue);
}

void Advisor::await_copies(const LaunchCall& call, const Snapshot& snapshot) {
  const bool is_hopeless = stalled_ == call.queue || waits_for_user(call);
  const Clock::time_point deadline =
      Clock::now() + (is_hopeless ? std::chrono::milliseconds(20) : copy_patience);
  while (!snapshot.is_over() && Clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  stalled_ = snapshot.is_over() ? nullptr : call.queue;
}

fs::path Advisor::capture_folder(const Config& config) const {
  return PassFolder{Spool(cache_.settings.store).inbox()}.captures() /
         PassFolder::key(cache_.device.facts.id, config.id().text);
}

void Advisor::hand_to_service(const Config& config, Launch launch) {
  launch.captured = provenance(cache_.device.facts, config.program);
  Spool(cache_.settings.store).publish(capture_folder(config), "library", std::move(launch));
  cache_.count(&Activity::handed_to_service);
}

std::optional<Plan> Advisor::await_service(Entry& entry, const Shape& shape, Sighting& sighting) {
  sighting.is_handed_over = fs::exists(capture_folder(entry.config(shape)));
  // The service's level is its own affair.
  if (const auto answer = stored(entry, shape); answer && answer->outcome != Outcome::pending)
    return *registry_.learn(entry, *answer);
  sighting.next_look = Clock::now() + (sighting.is_handed_over ? service_interval : retry_interval);
  return std::nullopt;
}

std::optional<Plan> Advisor::after_failure(Entry& entry, const Shape& shape, Sighting& sighting,
                                           const Error& error) {
  const auto* obstacle = dynamic_cast<const Obstacle*>(&error);
  cache_.log(Severity::warning,
             fmt::format("{} {}: {}: {}", entry.launch.kernel, shape.global.text(),
                         name_of(obstacle != nullptr ? obstacle->reason : Reason::not_captured),
                         error.what()));
  sighting.next_look.reset();
  return settle_unmeasured(entry, shape);
}

std::optional<Plan> Advisor::use_copies(Entry& entry, const Shape& shape, Sighting& sighting) {
  if (!sighting.snapshot || !sighting.snapshot->is_over()) return std::nullopt;
  const auto snapshot = std::move(sighting.snapshot);
  copied_bytes_ -= snapshot->size().count;
  // Most likely the call itself was faulty, so the next one is tried.
  if (!snapshot->is_whole()) return std::nullopt;
  Launch launch = snapshot->launch();
  if (launch.space || cache_.settings.trust) read_signature(cache_, launch);
  const Result pending = Result::pending(cache_.device.facts.id, entry.config(shape));
  if (cache_.options.use_service) {
    hand_to_service(pending.config, std::move(launch));
    sighting.is_handed_over = true;
    sighting.next_look = Clock::now() + service_interval;
    return std::nullopt;
  }
  std::optional<Clearance> clearance;
  const Result result =
      sweeper_.sweep(pending, entry.terms, [&](Engine& engine, const Request& request) {
        Tuning tuning = engine.tune({launch}, request);
        clearance = tuning.clearance;
        return tuning;
      });
  if (const std::lock_guard lock(entry.mutex); clearance) entry.plans.clearances[0] = *clearance;
  if (is_passing(result.reason)) {
    sighting.next_look = Clock::now() + retry_interval;
    return std::nullopt;
  }
  return result.outcome == Outcome::pending ? settle_unmeasured(entry, shape)
                                            : *registry_.learn(entry, result);
}

std::optional<Plan> Advisor::advise(const LaunchCall& call, const Kernel::State& kernel,
                                    Handle<cl_event>& gate) {
  Entry& entry = *kernel.entry;
  const Shape shape = call.shape();
  const Hold hold(entry, shape);
  if (hold.sighting == nullptr) return std::nullopt;
  Sighting& sighting = *hold.sighting;
  if (sighting.next_look && Clock::now() < *sighting.next_look) return std::nullopt;
  sighting.next_look.reset();
  try {
    if (sighting.snapshot) return use_copies(entry, shape, sighting);
    if (sighting.is_handed_over) return await_service(entry, shape, sighting);
    if (std::optional<Plan> plan = recall(entry, shape)) return plan;
    if (!sweeper_.may_sweep(entry.terms)) return settle_unmeasured(entry, shape);
    if (cache_.options.use_service) catch_up(entry);
    start_copies(call, kernel, sighting, gate);
    if (sighting.snapshot && !cache_.options.use_service) await_copies(call, *sighting.snapshot);
    return use_copies(entry, shape, sighting);
  } catch (const OpenclError&) {
    return std::nullopt;  // The launch itself will say what is wrong with the call.
  } catch (const DeviceLost&) {
    throw;
  } catch (const Error& error) {
    return after_failure(entry, shape, sighting, error);
  }
}

void Advisor::catch_up(Entry& entry) {
  std::vector<Shape> shapes;
  std::unique_lock lock(entry.mutex);
  for (const auto& [shape, sighting] : entry.sightings) {
    if (!sighting.is_claimed && sighting.snapshot) shapes.push_back(shape);
  }
  lock.unlock();
  for (const Shape& shape : shapes) {
    const Hold hold(entry, shape);
    try {
      if (hold.sighting != nullptr) use_copies(entry, shape, *hold.sighting);
    } catch (const Error& error) {
      after_failure(entry, shape, *hold.sighting, error);
    }
  }
}

}  // namespace lwstune
