// Tracks the configurations that this process launches, and decides which launches to capture.
#include "interceptor/hooks/watchlist.hpp"

#include <set>
#include <unordered_map>

#include "common/opencl/origin.hpp"
#include "common/skip_launch.hpp"
#include "interceptor/capture/capture_schedule.hpp"
#include "interceptor/hooks/live_arguments.hpp"

namespace lwstune {
namespace {

// Shapes past --shape-limit are still listed and timed, up to this multiple of the limit, so that
// the next pass can capture those that take the most time.
constexpr size_t listed_per_captured = 8;

// Under `run --capture`, a capture that hit a limit is retried: the service may have freed room.
constexpr Duration retry_delay = std::chrono::seconds(5);

// One configuration that this process has launched.
constexpr const char* warm_up_prefix = "zeros-";
constexpr size_t most_warm_up_files = 8;

struct Watched {
  size_t slot = 0;
  bool holds_place = false;  // Counts against its kernel's --shape-limit.
  bool is_noted = false;
  CaptureSchedule schedule;
};

struct WatchedKernel {
  std::unordered_map<LaunchKey, Watched, LaunchKey::Hash> shapes;
  std::vector<LaunchKey> captured;  // Those that count against the shape limit.
};

// Under `state_mutex`. Entries are never moved or erased, so pointers to them stay valid.
struct Watchlist {
  std::map<std::pair<ProgramId, std::string>, WatchedKernel> kernels;
  size_t slots = 0;
};

Watchlist& watchlist() {
  static auto& list = *new Watchlist;
  return list;
}

// A digest of the kernel's current arguments, leaving out memory objects and samplers.
std::string scalar_set(const KernelRecord& kernel) {
  std::string scalars;
  for (const ArgumentRecord& argument : kernel.arguments) {
    scalars.append(argument.object == 0 ? argument.bytes : "").append(1, '|');
  }
  return digest(scalars);
}

// Does the work of `observe_launch` for one launch.
bool has_only_zeros(const Launch& launch) {
  return !launch.memory.empty() && std::ranges::all_of(launch.memory, [](const Memory& memory) {
    return std::get<BytesFill>(memory.fill).bytes->find_first_not_of('\0') == std::string::npos;
  });
}

// A launch on nothing but zeros may be a warm-up, whose replay would show nothing. It is kept in
// case no other comes.
void publish(const Launch& launch, const fs::path& folder, const std::string& scalars,
             Watched& watched) {
  if (!has_only_zeros(launch)) {
    capturer().publish(folder, scalars, launch);
    std::error_code absent;
    fs::remove(folder / (warm_up_prefix + scalars + ".json"), absent);
    return;
  }
  const std::string name = warm_up_prefix + scalars;
  if (!fs::exists(folder / (name + ".json")) && list_folder(folder).size() < most_warm_up_files)
    capturer().publish(folder, name, launch);
  const std::lock_guard lock(state_mutex());
  watched.schedule.retry_later(scalars);
}

class Watcher {
 public:
  Watcher(const LaunchCall& call, const KernelRecord& kernel, const QueueRecord& queue)
      : call_(call), kernel_(kernel), device_(*queue.device), key_{device_.tag, call.shape()} {}

  LaunchObservation observe() {
    const size_t stored = kernel_.plans != nullptr ? kernel_.plans->stored_count() : 0;
    std::unique_lock lock(state_mutex());
    watched_ = enlist(stored);
    if (watched_ == nullptr) {
      lock.unlock();
      journal()->count(Counter::unlisted);
      return {};
    }
    LaunchObservation observation{watched_->slot};
    CaptureSchedule& schedule = watched_->schedule;
    if (!schedule.is_open()) return observation;
    const std::string scalars = scalar_set(kernel_);
    if (!schedule.claim(scalars)) return observation;
    const bool is_first = schedule.is_first_claim();
    lock.unlock();

    attempt([&] {
      observation.retract = [&watched = *watched_, scalars, is_first] {
        const std::lock_guard guard(state_mutex());
        if (watched.schedule.retract(scalars)) watched.is_noted = !is_first;
      };
      observation.capture = examine(scalars, is_first);
    });
    lock.lock();
    schedule.finish(observation.capture ? settings_.scalar_sets : 0);
    return observation;
  }

 private:
  Watched* enlist(size_t settled) {
    Watchlist& list = watchlist();
    const std::pair name{kernel_.build->id, kernel_.name};
    if (list.slots == JournalWriter::slots && !list.kernels.contains(name)) return nullptr;
    siblings_ = &list.kernels[name];
    auto& shapes = siblings_->shapes;
    if (const auto found = shapes.find(key_); found != shapes.end()) return &found->second;
    // Shapes with a stored result do not count against the limit, so each pass reaches new ones.

    const bool is_full = session().captures() && shapes.size() >= settled &&
                         (shapes.size() - settled) / listed_per_captured >= settings_.shape_limit;
    if (is_full || list.slots == JournalWriter::slots) return nullptr;
    return &(shapes[key_] = {list.slots++});
  }

  const Plan* stored_plan(const LaunchKey& key) const {
    const Plan* plan = kernel_.plans != nullptr ? kernel_.plans->find(key) : nullptr;
    return plan != nullptr && !plan->is_predicted ? plan : nullptr;
  }

  bool is_settled(const LaunchKey& key) const {
    const Plan* plan = stored_plan(key);
    return plan != nullptr && plan->is_final;
  }

  // An outdated result that was found with --trust is checked again with --trust.
  bool is_trusted() const {
    const Plan* plan = stored_plan(key_);
    return settings_.trust ||
           (plan != nullptr && plan->verdict.trusted && plan->verdict.is_outdated());
  }

  // Throws SkipLaunch if the kernel cannot be tuned, whatever its arguments are.
  void check_kernel() const {
    const Build& build = *kernel_.build;
    if (build.skip_reason != Reason::none) throw SkipLaunch(build.skip_reason);
    auto* const device =
        info<cl_device_id>(api.clGetCommandQueueInfo, call_.queue, CL_QUEUE_DEVICE);
    std::array<size_t, 3> required{};
    api.clGetKernelWorkGroupInfo(call_.kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                 sizeof required, required.data(), nullptr);
    if (required[0] != 0) throw SkipLaunch(Reason::required_size, Size(3, required.data()).text());
    if (kernel_.reaches_svm) throw SkipLaunch(Reason::svm_argument);
    if (is_trusted()) return;
    if (build.spec->kind != CodeKind::source) throw SkipLaunch(Reason::no_source);
    // The analysis does not depend on the global work size, so a stored one applies here too.
    const KernelAnalysis analysis = kernel_.plans->analysis(device_.tag);
    const Facts facts = facts_to_rule_out(Cover::exact);
    if (!settings_.retune && analysis.use_of(facts) != nullptr) throw analysis.skip_reason(facts);
  }

  // Counts this configuration against --shape-limit, or throws SkipLaunch if that is reached.
  void take_shape_place() const {
    const std::lock_guard lock(state_mutex());
    if (watched_->holds_place) return;
    std::vector<LaunchKey>& captured = siblings_->captured;
    if (captured.size() >= settings_.shape_limit)
      std::erase_if(captured, [&](const LaunchKey& key) { return is_settled(key); });
    if (captured.size() >= settings_.shape_limit) throw SkipLaunch(Reason::shape_limit);
    captured.push_back(key_);
    watched_->holds_place = true;
  }

  Capturer::Started describe() const {
    const std::vector<LiveArgument> arguments = arguments_of(kernel_);
    for (const LiveArgument& argument : arguments) {
      if (std::holds_alternative<LocalArgument>(argument) && !is_trusted())
        throw SkipLaunch(Reason::not_shape_free, "local");
    }
    const Build& build = *kernel_.build;
    return capturer().describe(call_,
                               {.program = build.spec,
                                .kernel = kernel_.name,
                                .captured = provenance(device_.facts, build.id)},
                               arguments);
  }

  // Another process of this pass, or an earlier pass, may have captured it.
  bool is_in_spool(const fs::path& folder, const std::string& scalars) const {
    const auto is_real = [](const fs::path& file) {
      return file.extension() == ".json" && !file.filename().native().starts_with(warm_up_prefix);
    };
    return fs::exists(folder / (scalars + ".json")) ||
           static_cast<uint64_t>(std::ranges::count_if(list_folder(folder), is_real)) >=
               settings_.scalar_sets;
  }

  // Records the configuration in the journal, and starts a capture if one is needed and allowed.
  Capturer::Started examine(const std::string& scalars, bool is_first) const {
    Result note = Result::pending(device_.facts.id, {kernel_.build->id, kernel_.name, key_.shape});
    note.reason = Reason::not_captured;
    const std::string key = PassFolder::key(note.device, note.config_id.text);
    Capturer::Started capture;
    try {
      if (session().captures() && (session().keeps() || !is_settled(key_)) &&
          settings_.level != Level::none) {
        check_kernel();
        capture = describe();
        note.capture_bytes = capture->snapshot.size() + size_of(*kernel_.build->spec);
        static const auto& deferred = *new PassFolder::Deferred(session().pass.deferred());
        if (deferred.contains(key)) throw SkipLaunch(deferred.at(key));
        if (is_first) take_shape_place();
        const fs::path folder = session().pass.captures() / key;
        if (is_in_spool(folder, scalars)) {
          capture = nullptr;
        } else {
          capturer().start(*capture, [folder, scalars, &watched = *watched_](const Launch* launch) {
            if (launch != nullptr) attempt([&] { publish(*launch, folder, scalars, watched); });
          });
        }
      }
    } catch (const SkipLaunch& skip) {
      note.keep_baseline(skip.reason, skip.what());
      capture = nullptr;
    }
    if (session().mode == Mode::capture && is_first &&
        (note.reason == Reason::shape_limit || note.reason == Reason::capture_limit)) {
      const std::lock_guard lock(state_mutex());
      watched_->schedule.postpone(retry_delay);
    }
    // A server's journal counts against the capture limit, and its launches can wait for room.
    const bool may_note = session().mode != Mode::capture || capture || capturer().has_room({});
    if (is_first && may_note && !std::exchange(watched_->is_noted, true))
      attempt([&] { journal()->note(watched_->slot, note); });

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

LaunchObservation observe_launch(const LaunchCall& call, const KernelRecord& kernel,
                                 const QueueRecord& queue) {
  const Size global = call.shape().global;
  if (!kernel.build || global.is_null() || global.items() == 0) return {};
  return Watcher(call, kernel, queue).observe();
}

}  // namespace lwstune
