// The peers' rules, rebuilt from their descriptions. Each runs a size once and checks no output.
// Only sizes that divide the range are offered, which makes ACL and MNN cheaper than they are on
// devices with non-uniform groups or kernels that check their bounds.
#include "bench/peers.hpp"

#include <algorithm>
#include <bit>

#include "tuner/search/search.hpp"

namespace lwstune {
namespace {

bool within(const Size& local, const Size& caps) {
  return local[0] <= caps[0] && local[1] <= caps[1] && local[2] <= caps[2];
}

bool acl_2018(const Size& local, const Problem& /*problem*/) {
  return local.is_null() || (within(local, {16, 16, 8}) && local.items() > 1);
}

bool acl_normal(const Size& local, const Problem& problem) {
  return local == problem.baseline.local || (!local.is_null() && within(local, {64, 32, 32}));
}

bool acl_rapid(const Size& local, const Problem& problem) {
  return local == problem.baseline.local ||
         (!local.is_null() && within(local, {8, 2, 2}) && 8 % local[0] == 0 && local[0] != 4);
}

bool mnn_wide(const Size& local, const Problem& /*problem*/) {
  return std::has_single_bit(local.items());
}

bool mnn_fast(const Size& local, const Problem& problem) {
  const Size caps = local.dims() == 2 ? Size{8, 8} : Size{16, 16, 8};
  return local.is_null() || (mnn_wide(local, problem) && within(local, caps) &&
                             local.items() >= 16 && local.items() <= 64);
}

bool tflite(const Size& local, const Problem& /*problem*/) {
  return local.items() >= 32;
}

bool every_size(const Size& /*local*/, const Problem& /*problem*/) {
  return true;
}

}  // namespace

Size Rule::pick(const Problem& problem, Meter& meter, uint64_t seed) const {
  if (is_ours()) return search(problem, meter, level, seed).candidate.local;
  std::vector<Size> sizes{Size{}};
  for (const Candidate& candidate : problem.candidates) sizes.push_back(candidate.local);
  Size best = problem.baseline.local;
  int64_t least = INT64_MAX;
  for (const Size& local : sizes) {
    if (!tries(local, problem)) continue;
    const Sample sample = meter.run({local});
    if (sample.status == Status::ok && sample.time / resolution < least) {
      least = sample.time / resolution;
      best = local;
    }
  }
  return best;
}

const std::vector<Rule>& rules() {
  constexpr std::chrono::microseconds whole_microseconds(1);
  static const std::vector<Rule> all{
      {"baseline", Level::none},
      {"lwstune-fast", Level::fast},
      {"lwstune-normal", Level::normal},
      {"lwstune-wide", Level::wide},
      {.name = "acl-rapid", .tries = acl_rapid},
      {.name = "acl-2018", .tries = acl_2018},
      {.name = "acl-normal", .tries = acl_normal},
      {.name = "mnn-fast", .tries = mnn_fast, .resolution = whole_microseconds},
      {.name = "mnn-wide", .tries = mnn_wide, .resolution = whole_microseconds},
      {.name = "tflite", .tries = tflite},
      {.name = "every-size", .tries = every_size}};
  return all;
}

}  // namespace lwstune
