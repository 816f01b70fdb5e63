#include "tuner/jobs/result_io.hpp"

#include <algorithm>

#include "store/database/records.hpp"

namespace lwstune {
namespace {

constexpr size_t most_hints = 2;

// The winners of kernels of this name at the nearest global work sizes, on devices of this type.
// Those of the same device and program are preferred.
std::vector<Size> hints_for(const Result& wanted, const Store& store) {
  std::map<DeviceId, DeviceType> types;
  for (const DeviceFacts& device : store.devices()) types.emplace(device.id, device.type);
  std::vector<std::pair<double, Size>> ranked;
  for (const Result& other : store.results_of_kernel(wanted.config.kernel)) {
    const Size& global = other.config.shape.global;
    if (other.outcome != Outcome::tuned || other.candidate.variant ||
        other.candidate.specialization || global.dims() != wanted.config.shape.global.dims() ||
        types[other.device] != types[wanted.device]) {
      continue;
    }
    const int strangeness = (other.device != wanted.device ? 1 : 0) +
                            (other.config.code() != wanted.config.code() ? 2 : 0);
    ranked.emplace_back(strangeness + doublings_apart(global, wanted.config.shape.global),
                        other.candidate.local);
  }
  std::ranges::sort(ranked);
  std::vector<Size> hints;
  for (size_t at = 0; at < std::min(ranked.size(), most_hints); ++at)
    hints.push_back(ranked[at].second);
  return hints;
}

void put(const Store& store, const Tuning& tuning) {
  const Result& result = tuning.result;
  store.put(result);
  if (!tuning.landscape.timings.empty())
    store.put(result.device, result.config_id, tuning.landscape, result.guards);
  if (tuning.binary) store.put(result.device, result.candidate_program, *tuning.binary);
}

std::vector<Timing> barred_for(const Result& result, const Store& store) {
  std::vector<Timing> barred;
  for (const ConfigId& id : std::set{result.config_id, result.config.old_id()}) {
    const auto landscape = store.landscape(result.device, id);
    if (!landscape) continue;
    for (const Timing& timing : landscape->timings) {
      if (timing.status >= Status::crashed) barred.push_back({timing.candidate, timing.status});
    }
  }
  return barred;
}

}  // namespace

Request request_for(const Result& result, const LayeredStore& stores, const Settings& settings) {
  const Store& store = stores.top();
  Request request{.result = result,
                  .level = settings.level,
                  .seed = settings.seed,
                  .trust = settings.trusts(result.config.kernel),
                  .time_left = settings.budget,
                  .hints = hints_for(result, store),
                  .may_split = !settings.no_split,
                  .needs_idle_device = settings.needs_idle_device,
                  .duty = settings.duty};
  const std::optional<Result> stored = result.has_own_id()
                                           ? stores.result(result.device, result.config_id)
                                           : stores.result_for(result.device, result.config);
  // A new search replaces the stored copies, so it looks for them again even without the flag.
  request.specialize =
      (settings.specialize || (stored && stored->has_tried_copies && !settings.no_specialize)) &&
      !settings.no_binaries;
  if (settings.retune) return request;
  request.barred = barred_for(result, store);
  request.analysis = find_analysis(store, result.device, result.config);
  if (stored && stored->outcome == Outcome::tuned && stored->is_outdated() &&
      stored->level >= settings.level)
    request.earlier = stored;
  return request;
}

void commit(const Store& store, const Tuning& tuning) {
  const Result& result = tuning.result;
  Transaction transaction(store.database());
  const auto stored = store.result(result.device, result.config_id);
  if (result.outcome == Outcome::pending && stored && stored->outcome >= Outcome::baseline_best)
    return;
  if (result.outcome != Outcome::pending) store.remove_guarded(result.device, result.config_id);
  put(store, tuning);
  for (const Tuning& guarded : tuning.guarded) put(store, guarded);
  if (tuning.analysis) put_analysis(store, result.device, result.config, *tuning.analysis);
  transaction.commit();
}

std::vector<Result> with_guarded(const LayeredStore& stores, const std::vector<Result>& results) {
  std::vector<Result> all = results;
  for (const Result& result : results) {
    if (result.outcome != Outcome::pending)
      std::ranges::move(stores.guarded_results(result.device, result.config_id),
                        std::back_inserter(all));
  }
  return effective_results(std::move(all));
}

}  // namespace lwstune
