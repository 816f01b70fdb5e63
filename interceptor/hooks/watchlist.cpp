#include "interceptor/hooks/watchlist.hpp"

#include "interceptor/hooks/examiner.hpp"
#include "interceptor/hooks/watched.hpp"
#include "store/spool/journal_timer.hpp"

namespace lwstune {
namespace {

// A server's journal counts against the capture limit, so there only this multiple of --shape-limit
// is listed.
constexpr size_t listed_per_captured = 8;
// After this long without a kernel, a GPU starts the next one more slowly.
constexpr Duration least_pause = std::chrono::milliseconds(1);

// A digest of the kernel's current arguments, leaving out memory objects and samplers.
std::string scalar_set(const KernelRecord& kernel) {
  std::string scalars;
  for (const ArgumentRecord& argument : kernel.arguments.all)
    scalars.append(argument.object == 0 ? argument.bytes : "").append(1, '|');
  return digest(scalars);
}

Watched* enlist(WatchedKernel& siblings, const LaunchKey& key, size_t settled) {
  Watchlist& list = watchlist();
  auto& shapes = siblings.shapes;
  if (const auto found = shapes.find(key); found != shapes.end()) return &found->second;
  const bool is_full =
      session().mode == Mode::capture && shapes.size() >= settled &&
      (shapes.size() - settled) / listed_per_captured >= session().settings.shape_limit;
  if (is_full || list.by_slot.size() == JournalWriter::most_configurations ||
      list.slots == JournalWriter::slots)
    return nullptr;
  Watched& watched = shapes[key] = {.slot = list.slots++, .key = key};
  return list.by_slot[watched.slot] = &watched;
}

// Must be called for each launch that has ended.
bool follows_pause(uint64_t queue, const Stamps& stamps) {
  Watchlist& list = watchlist();
  list.only_queue =
      list.only_queue == 0U || list.only_queue == queue ? std::optional(queue) : std::nullopt;
  const Duration idle = stamps.started - list.last_end;
  list.last_end = std::max(list.last_end, stamps.ended);
  return list.only_queue && idle > least_pause;
}

bool is_due(Watched& watched, const std::string& scalars) {
  if (watched.is_being_examined) return false;
  if (!watched.is_noted && !watched.retry_time) return true;
  if (watched.is_closed) return false;
  const uint64_t launches = watched.samples.launches();
  // The first launch after the program's own sweep is at the size that it has settled on.
  if (watched.sweep_launches > launches) return false;
  if (watched.sweep_launches == launches && launches != 0) return true;
  if (watched.retry_time) return Clock::now() >= *watched.retry_time;
  // The service reads captures while their host runs, so none can make way for another.
  const size_t limit = session().settings.scalar_sets;
  return (session().mode == Mode::tune || watched.samples.kept().size() < limit) &&
         watched.samples.wants(scalars, limit);
}

}  // namespace

LaunchObservation observe_launch(const LaunchCall& call, const KernelRecord& kernel,
                                 const QueueRecord& queue, Route route) {
  const LaunchKey key{queue.device->tag, call.shape()};
  if (!kernel.build || key.shape.global.is_null() || key.shape.global.items() == 0) return {};
  const size_t settled = kernel.plans != nullptr ? kernel.plans->stored_count() : 0;
  LaunchObservation observation{.scalars = session().captures() ? scalar_set(kernel) : ""};

  std::unique_lock lock(state_mutex());
  Watchlist& list = watchlist();
  const std::pair name{kernel.ids.kernel.empty() ? kernel.ids.program.text : kernel.ids.kernel.text,
                       kernel.name};
  if (list.by_slot.size() < JournalWriter::most_configurations || list.kernels.contains(name))
    observation.siblings = &list.kernels[name];
  Watched* watched =
      observation.siblings != nullptr ? enlist(*observation.siblings, key, settled) : nullptr;
  if (watched == nullptr) {
    journal()->count(Counter::unlisted);
    return {};
  }
  observation.tally = {watched, watched->slot};
  if (std::exchange(observation.siblings->latest, watched) != watched &&
      watched->samples.launches() > 0)
    watched->has_come_back = true;

  std::vector<Watched*> tried;
  if (session().captures() && route == Route::queue) {
    SweepFinder& sweeps = observation.siblings->sweeps;
    for (const size_t slot : sweeps.add(watched->slot, key.shape, observation.scalars)) {
      Watched& member = *list.by_slot.at(slot);
      journal()->set_sweep_launches(slot, member.sweep_launches = sweeps.sweep_launches(slot));
      if (member.is_captured() && member.sweep_launches >= member.samples.launches())
        tried.push_back(&member);
    }
  }
  observation.was_examined = is_due(*watched, observation.scalars);
  if (observation.was_examined) watched->is_being_examined = true;
  lock.unlock();

  for (Watched* member : tried) attempt([&] { discard_capture(*member, Reason::not_captured); });
  if (!observation.was_examined) return observation;
  const CaptureTimer timer(journal());
  attempt([&] {
    observation.capture = examine(
        {call, kernel, *queue.device, *observation.siblings, *watched, observation.scalars, route});
  });
  lock.lock();
  watched->is_being_examined = false;
  journal()->set_sweep_launches(watched->slot, watched->sweep_launches);
  return observation;
}

LaunchTally count_launch(const LaunchObservation& observation) {
  LaunchTally tally = observation.tally;
  journal()->add_launch(tally.slot);
  const std::lock_guard lock(state_mutex());
  tally.sample = tally.watched->samples.count(observation.scalars);
  if (tally.sample == nullptr) return tally;
  tally.is_exact = tally.sample->scalars == observation.scalars;
  journal()->set(tally.sample->slot, tally.sample->usage);
  return tally;
}

void retract(const LaunchObservation& observation) {
  const std::lock_guard lock(state_mutex());
  Watched& watched = *observation.tally.watched;
  if (!observation.was_examined || watched.samples.launches() > 0 || watched.retries-- <= 0) return;
  watched.is_noted = watched.is_closed = false;
  while (watched.is_captured()) watched.samples.drop(*watched.samples.kept().back());
}

void add_time(const LaunchTally& tally, uint64_t queue, const Stamps& stamps) {
  const Duration time = stamps.run();
  journal()->add_time(tally.slot, time);
  const std::lock_guard lock(state_mutex());
  watchlist().time += time;
  if (follows_pause(queue, stamps) && tally.sample != nullptr && !tally.sample->is_dropped)
    ++tally.sample->usage.after_pause;
  tally.watched->time += time;
  ++tally.watched->timed;
  if (const CapturedSample* sample = tally.sample != nullptr
                                         ? SampleSet::add_time(*tally.sample, tally.is_exact, time)
                                         : nullptr)
    journal()->set(sample->slot, sample->usage);
}

}  // namespace lwstune
