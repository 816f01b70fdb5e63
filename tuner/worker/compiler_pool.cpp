#include "tuner/worker/compiler_pool.hpp"

#include <sched.h>
#include <algorithm>
#include <atomic>
#include <future>

namespace lwstune {
namespace {

// Each helper costs a context, which drivers make one at a time, so their number grows with use.
constexpr size_t helpers_at_first = 4;
constexpr size_t most_helpers = 14;
constexpr size_t fewest_programs = 3;  // For which starting the first helpers pays.

// A build is given up after this long, plus this many times the quickest one beside it.
constexpr Duration patience = std::chrono::milliseconds(1500);
constexpr int slow_factor = 6;

size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<size_t>(CPU_COUNT(&cores))
                                                         : 1;
}

}  // namespace

std::vector<std::optional<Binary>> CompilerPool::build(const Subject& subject,
                                                       const std::vector<ProgramSpec>& specs,
                                                       bool may_give_up) {
  std::vector<std::optional<Binary>> binaries(specs.size());
  const size_t count = std::min({specs.size(), usable_cores(), most_helpers,
                                 std::max(helpers_at_first, 2 * helpers_.size())});
  if (count < 2 || (helpers_.empty() && specs.size() < fewest_programs)) return binaries;
  while (helpers_.size() < count)
    helpers_.emplace_back(Duration::max(), nullptr, fs::canonical("/proc/self/exe"));

  for (size_t at = 0; at < count; ++at) helpers_[at].start_early();
  // From the back, since the most elaborate programs come last.
  std::atomic<size_t> taken = 0;
  std::atomic<Duration> limit{std::chrono::hours(24)};
  std::vector<std::future<void>> threads;
  for (size_t helper = 0; helper < count; ++helper) {
    threads.push_back(std::async(std::launch::async, [&, helper] {
      for (size_t number = 0; (number = ++taken) <= specs.size();) {
        const size_t at = specs.size() - number;
        const Clock::time_point start = Clock::now();
        auto answer = helpers_[helper].ask({subject, BuildProgram{specs[at]}}, std::nullopt,
                                           [&] { return start + limit.load(); });
        if (const auto* failure = std::get_if<WorkerFailure>(&answer);
            failure != nullptr && failure->kind == WorkerFailure::Kind::stopped) {
          // Its helper is gone, and one that this thread started would end with the thread.
          binaries[at].emplace();
          return;
        }
        auto* binary = std::get_if<Binary>(std::get_if<Reply>(&answer));
        if (binary != nullptr && may_give_up)
          limit = std::min(limit.load(), patience + slow_factor * binary->build_time);
        if (binary != nullptr) binaries[at] = std::move(*binary);
      }
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
  return binaries;
}

}  // namespace lwstune
