#include "interceptor/hooks/examiner.hpp"

#include <algorithm>

#include "common/opencl/origin.hpp"
#include "common/opencl/properties.hpp"
#include "common/skip_launch.hpp"
#include "interceptor/hooks/callbacks.hpp"
#include "interceptor/hooks/extensions.hpp"
#include "interceptor/hooks/live_arguments.hpp"
#include "store/spool/journal_timer.hpp"

namespace lwstune {
namespace {

// Under `run --capture`, a capture that hit a limit is retried: the service may have freed room.
constexpr Duration retry_delay = std::chrono::seconds(5);
constexpr const char* zeros_prefix = "zeros-";
// Past this many shapes of a kernel, a new one must differ from them by these doublings, or be
// launched again later. A rule covers the rest.
constexpr size_t unspread_shapes = 8;
constexpr double least_spread = 0.35;

fs::path folder_of(const Result& note) {
  return session().pass.captures() / PassFolder::key(note.device, note.config_id.text);
}

bool has_only_zeros(const Launch& launch) {
  return !launch.memory.empty() && std::ranges::all_of(launch.memory, [](const Memory& memory) {
    return std::get<BytesFill>(memory.fill).bytes->find_first_not_of('\0') == std::string::npos;
  });
}

// Writes a sample whose copies have arrived, and removes those that it replaces.
void publish(const Launch* launch, const fs::path& folder, Watched& watched,
             CapturedSample& sample) {
  const CaptureTimer timer(journal());
  // Such a launch may be a warm-up, whose replay would show nothing. It is kept in case no other
  // comes.
  const bool is_on_zeros = launch != nullptr && has_only_zeros(*launch);
  std::unique_lock lock(state_mutex());
  if (launch == nullptr) watched.samples.drop(sample);
  if (sample.is_dropped) return;
  sample.is_on_zeros = is_on_zeros;
  const std::string name = sample.name =
      (is_on_zeros ? zeros_prefix : "") + sample.scalars + '-' + unique_name();
  lock.unlock();
  capturer().publish(folder, name, *launch);
  attempt([&] { journal()->note_sample(sample.slot, watched.slot, name); });

  std::vector<std::string> replaced;
  lock.lock();
  for (CapturedSample* old = nullptr;
       session().mode == Mode::tune &&
       (old = watched.samples.surplus(sample, session().settings.scalar_sets)) != nullptr;) {
    watched.samples.drop(*old);
    if (!old->name.empty()) replaced.push_back(old->name);
  }
  for (const CapturedSample* kept : watched.samples.kept()) journal()->set(kept->slot, kept->usage);
  lock.unlock();
  for (const std::string& old : replaced) capturer().withdraw(folder, old);
}

// Of the captured configurations, the one that may make way for `newcomer`. Call under
// `state_mutex`.
Watched* lightest_of(const std::vector<Watched*>& captured, const Watched& newcomer) {
  Watched* lightest = nullptr;
  for (Watched* other : captured) {
    const bool is_known = other != &newcomer && other->is_captured() && other->timed > 0 &&
                          2 * other->timed >= other->samples.launches();
    if (is_known && (lightest == nullptr || other->time < lightest->time)) lightest = other;
  }
  if (lightest == nullptr || session().mode != Mode::tune) return nullptr;
  // A configuration that has not run yet may be heavy, so one that has proved negligible makes way
  // for it.
  const bool is_negligible = newcomer.timed == 0 && 100 * lightest->time < watchlist().time;
  return is_negligible || 2 * lightest->time < newcomer.time ? lightest : nullptr;
}

class Examiner : ExaminedLaunch {
 public:
  explicit Examiner(const ExaminedLaunch& launch) : ExaminedLaunch(launch) {}

  Capturer::Started run() {
    note_.reason = Reason::not_captured;
    note_.arguments = scalars;
    std::unique_lock lock(state_mutex());
    const bool is_first = !watched.is_captured();
    const bool is_in_sweep = watched.sweep_launches > watched.samples.launches();
    lock.unlock();

    const bool is_wanted = session().captures() &&
                           (session().keeps() || !is_settled(watched.key)) &&
                           settings_.level != Level::none;
    Capturer::Started capture;
    try {
      if (route == Route::recording_without_input)
        note_.detail = "earlier launches of its recording make its input, so that has to run twice";
      else if (is_wanted && !is_in_sweep)
        capture = start(is_first);
    } catch (const SkipLaunch& skip) {
      note_.keep_baseline(skip.reason, skip.what());
    }
    const bool is_at_limit =
        note_.reason == Reason::shape_limit || note_.reason == Reason::capture_limit;
    // A server's journal counts against the capture limit, and its launches can wait for room.
    const bool may_note = session().mode != Mode::capture || capture || capturer().has_room({});

    lock.lock();
    watched.is_closed =
        !is_wanted ||
        (is_first && (note_.outcome == Outcome::skipped || note_.reason == Reason::not_chosen));
    watched.retry_time.reset();
    if (session().mode == Mode::capture && is_first && (is_at_limit || !may_note))
      watched.retry_time = Clock::now() + retry_delay;
    const bool needs_note = may_note && !std::exchange(watched.is_noted, true);
    lock.unlock();
    // The capture is of use without its journal, which may have been deleted with the spool.
    if (needs_note) attempt([&] { journal()->note(watched.slot, note_); });
    return capture;
  }

 private:
  const Plan* stored_plan(const LaunchKey& key) const {
    const Plan* plan = kernel.plans != nullptr ? kernel.plans->find(key) : nullptr;
    return plan != nullptr && !plan->is_predicted ? plan : nullptr;
  }

  bool is_settled(const LaunchKey& key) const {
    const Plan* plan = stored_plan(key);
    return plan != nullptr && plan->is_final;
  }

  // An outdated result that was found with --trust is checked again with --trust.
  bool is_trusted() const {
    const Plan* plan = stored_plan(watched.key);
    return settings_.trusts(kernel.name) ||
           (plan != nullptr && plan->verdict.trusted && plan->verdict.is_outdated());
  }

  // A kernel that must keep its local work size can still get a copy.
  bool may_be_copied() const {
    return settings_.specialize && kernel.build->spec->kind == CodeKind::source;
  }

  // Throws SkipLaunch if the kernel cannot be tuned, whatever its arguments are.
  void check_kernel() const {
    const Build& build = *kernel.build;
    if (!settings_.chooses(kernel.name)) throw SkipLaunch(Reason::not_chosen);
    if (build.skip_reason != Reason::none) throw SkipLaunch(build.skip_reason);
    if (kernel.arguments.reaches_svm) throw SkipLaunch(Reason::svm_argument);
    if (may_be_copied()) return;
    if (build.spec->kind != CodeKind::source && settings_.specialize && !is_trusted())
      throw SkipLaunch(Reason::no_source, build.binary_place);
    auto* const handle = info<cl_device_id>(api.clGetCommandQueueInfo, call.queue, CL_QUEUE_DEVICE);
    std::array<size_t, 3> required{};
    api.clGetKernelWorkGroupInfo(call.kernel, handle, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                 sizeof required, required.data(), nullptr);
    if (required[0] != 0) throw SkipLaunch(Reason::required_size, Size(3, required.data()).text());
    if (is_trusted()) return;
    if (build.spec->kind != CodeKind::source)
      throw SkipLaunch(Reason::no_source, build.binary_place);
    // The analysis does not depend on the global work size, so a stored one applies here too.
    const KernelAnalysis analysis = kernel.plans->analysis(device.tag);
    const Facts facts = facts_to_rule_out(Cover::exact);
    if (!settings_.retune && analysis.use_of(facts) != nullptr) throw analysis.skip_reason(facts);
  }

  Capturer::Started describe() const {
    const std::vector<LiveArgument> arguments = arguments_of(kernel);
    for (const LiveArgument& argument : arguments) {
      if (std::holds_alternative<LocalArgument>(argument) && !is_trusted() && !may_be_copied())
        throw SkipLaunch(Reason::not_shape_free, "local");
    }
    Provenance from = provenance(device.facts, kernel.ids);
    from.properties = later_hints(call.queue);
    from.properties.merge(properties_of(call.queue));
    if (const QueueRecord* queue = queues.find(call.queue))
      from.properties.insert(queue->properties.begin(), queue->properties.end());
    from.batch = kernel.batch;
    from.is_recorded = route != Route::queue;
    return capturer().describe(
        call, {.program = kernel.build->spec, .kernel = kernel.name, .captured = std::move(from)},
        arguments);
  }

  // Counts this configuration against --shape-limit, or throws SkipLaunch if it is to be left to a
  // rule.
  void take_shape_place() const {
    const Plan* rule = kernel.plans->find_rule(watched.key);
    std::unique_lock lock(state_mutex());
    std::vector<Watched*>& captured = siblings.captured;
    std::erase_if(captured, [&](const Watched* other) {
      return other == &watched || (!other->is_captured() && !other->is_being_examined) ||
             (session().mode == Mode::capture && is_settled(other->key));
    });
    const Shape& shape = watched.key.shape;
    const auto is_near = [&](const Watched* other) {
      return other->key.shape.baseline == shape.baseline &&
             doublings_apart(other->key.shape.global, shape.global) < least_spread;
    };
    const bool is_covered =
        (rule != nullptr && rule->is_final) ||
        (captured.size() >= unspread_shapes && std::ranges::any_of(captured, is_near));
    if (is_covered && !watched.has_come_back && !settings_.no_predict &&
        session().mode == Mode::tune)
      throw SkipLaunch(Reason::shape_limit);
    Watched* lighter =
        captured.size() >= settings_.shape_limit ? lightest_of(captured, watched) : nullptr;
    if (captured.size() >= settings_.shape_limit && lighter == nullptr)
      throw SkipLaunch(Reason::shape_limit);
    captured.push_back(&watched);
    lock.unlock();
    if (lighter != nullptr) discard_capture(*lighter, Reason::shape_limit);
  }

  void make_room(Bytes size) const {
    if (session().mode != Mode::tune || size > settings_.capture_limit || capturer().has_room(size))
      return;
    if (!is_in_callback()) capturer().wait_for_room(call.queue, size);
    while (!capturer().has_room(size)) {
      std::unique_lock lock(state_mutex());
      std::vector<Watched*> captured;
      for (const auto& [name, other] : watchlist().kernels)
        captured.insert(captured.end(), other.captured.begin(), other.captured.end());
      Watched* lighter = lightest_of(captured, watched);
      lock.unlock();
      if (lighter == nullptr) return;
      discard_capture(*lighter, Reason::capture_limit);
    }
  }

  // Another process of this pass, or an earlier pass, may have captured it.
  bool is_in_spool(const fs::path& folder) const {
    std::vector<fs::path> files = list_folder(folder);
    std::erase_if(files, [](const fs::path& file) {
      return file.extension() != ".json" || file.filename().native().starts_with(zeros_prefix);
    });
    return files.size() >= settings_.scalar_sets ||
           std::ranges::any_of(files, [&](const fs::path& file) {
             return file.filename().native().starts_with(scalars);
           });
  }

  Capturer::Started start(bool is_first) {
    if (is_first) check_kernel();
    Capturer::Started capture = describe();
    note_.capture_bytes = capture->snapshot.size() + size_of(*kernel.build->spec);
    const fs::path folder = folder_of(note_);
    if (is_first) {
      static const auto& deferred = *new PassFolder::Deferred(session().pass.deferred());
      if (deferred.contains(folder.filename())) throw SkipLaunch(deferred.at(folder.filename()));
      if (is_in_spool(folder)) return nullptr;
      take_shape_place();
      make_room(capture->snapshot.size() + Spool(settings_.store).room_for(*kernel.build->spec));
    }

    std::unique_lock lock(state_mutex());
    if (watchlist().slots == JournalWriter::slots) return nullptr;
    watched.note = std::make_unique<Result>(note_);
    CapturedSample& sample = watched.samples.add({.scalars = scalars, .slot = watchlist().slots++});
    lock.unlock();
    try {
      capturer().start(*capture, [folder, &own = watched, &sample](const Launch* launch) {
        attempt([&] { publish(launch, folder, own, sample); });
      });
    } catch (...) {
      lock.lock();
      watched.samples.drop(sample);
      throw;
    }
    return capture;
  }

  const Settings& settings_ = session().settings;
  Result note_ =
      Result::pending(device.facts.id, Config::of(kernel.ids, kernel.name, watched.key.shape));
};

}  // namespace

Capturer::Started examine(const ExaminedLaunch& launch) {
  return Examiner(launch).run();
}

void discard_capture(Watched& watched, Reason why) {
  std::unique_lock lock(state_mutex());
  while (watched.is_captured()) watched.samples.drop(*watched.samples.kept().back());
  const std::unique_ptr<Result> note = std::move(watched.note);
  lock.unlock();
  if (!note || session().mode != Mode::tune) return;
  capturer().withdraw(folder_of(*note));
  note->keep_baseline(why);
  attempt([&] { journal()->note(watched.slot, *note); });
}

}  // namespace lwstune
