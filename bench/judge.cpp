#include "bench/judge.hpp"

#include <algorithm>
#include <mutex>

#include "common/settings.hpp"

namespace lwstune {
namespace {

constexpr int judging_rounds = 41;
constexpr size_t judged_leaders = 16;

// Medians of samples taken in turn.
std::vector<Duration> time_each(Meter& meter, const std::vector<Size>& sizes, int rounds) {
  std::vector<std::vector<Duration>> samples(sizes.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t at = 0; at < sizes.size(); ++at) {
      const Sample sample = meter.run({sizes[at]});
      samples[at].push_back(sample.status == Status::ok ? sample.time : std::chrono::hours(1));
    }
  }
  std::vector<Duration> medians(sizes.size());
  std::ranges::transform(samples, medians.begin(), median);
  return medians;
}

std::vector<Size> fastest(Meter& meter, const std::vector<Size>& sizes, int rounds, size_t count) {
  const std::vector<Duration> times = time_each(meter, sizes, rounds);
  std::multimap<Duration, Size> ranking;
  for (size_t at = 0; at < sizes.size(); ++at) ranking.emplace(times[at], sizes[at]);
  std::vector<Size> leaders;
  for (const auto& [time, local] : ranking) {
    if (leaders.size() < count) leaders.push_back(local);
  }
  return leaders;
}

}  // namespace

Size best_size(Meter& meter, const Problem& problem) {
  std::vector<Size> sizes;
  for (const Candidate& candidate : problem.candidates) sizes.push_back(candidate.local);
  sizes.push_back(problem.baseline.local);
  return fastest(meter, fastest(meter, sizes, 3, judged_leaders), judging_rounds, 1).front();
}

Judgement judge(Meter& meter, const Size& pick, const Size& baseline,
                const std::optional<Size>& best) {
  const std::vector<Size> sizes{pick, baseline, best.value_or(pick)};
  const std::vector<Duration> times = time_each(meter, sizes, judging_rounds);
  // One size timed twice is still one size.
  const auto time_of = [&](const Size& local) {
    return times[static_cast<size_t>(std::ranges::find(sizes, local) - sizes.begin())];
  };
  return {times[0], time_of(baseline), best ? time_of(*best) : Duration{}};
}

Device chosen_device() {
  open_loader();
  Device device = choose_device(all_devices(), Settings::from_environment().device);
  static std::once_flag once;
  std::call_once(once, [&] {
    benchmark::AddCustomContext("device", device.facts.name + ", driver " + device.facts.driver);
  });
  return device;
}

std::vector<Duration> wall_times(const std::vector<std::function<void()>>& rivals, size_t rounds) {
  std::vector<std::vector<Duration>> samples(rivals.size());
  for (size_t turn = 0; turn < rounds * rivals.size(); ++turn) {
    // Each round starts one further on, so that nobody always goes first.
    const size_t at = (turn + turn / rivals.size()) % rivals.size();
    const Clock::time_point start = Clock::now();
    rivals[at]();
    samples[at].push_back(Clock::now() - start);
  }
  std::vector<Duration> medians(rivals.size());
  std::ranges::transform(samples, medians.begin(), median);
  return medians;
}

Size lowered_to_fit(Size local, const Size& global) {
  for (unsigned axis = 0; axis < local.dims(); ++axis)
    local[axis] = divisors_up_to(global[axis], local[axis]).back();
  return local;
}

}  // namespace lwstune
