#include "tuner/search/recorded_meter.hpp"

#include <algorithm>

namespace lwstune {

RecordedMeter::RecordedMeter(const Landscape& landscape, uint64_t seed) : random_(seed) {
  for (const Timing& timing : landscape.timings) timings_[timing.candidate] = &timing;
}

Sample RecordedMeter::run(const Candidate& candidate) {
  const auto found = timings_.find(candidate);
  if (found == timings_.end()) return {Status::refused};
  const Timing& timing = *found->second;
  // A wrong candidate runs like any other until it is verified.
  if (timing.status != Status::ok && timing.status != Status::wrong) return {timing.status};
  if (timing.samples.empty()) return {Status::refused};
  return {Status::ok, timing.samples[random_.below(timing.samples.size())]};
}

Status RecordedMeter::verify(const Candidate& candidate) {
  return timings_.at(candidate)->status;
}

Problem recorded_problem(const DeviceFacts& device, const Shape& shape,
                         const Landscape& landscape) {
  Problem problem = make_problem(device, {}, landscape.max_group, landscape.preferred_multiple);
  problem.global = shape.global;
  problem.baseline = {shape.baseline};
  problem.candidates.clear();
  for (const Timing& timing : landscape.timings) {
    if (is_legal(timing.candidate.local, shape.global, problem.limits)) {
      problem.candidates.push_back(timing.candidate);
    }
  }
  std::sort(problem.candidates.begin(), problem.candidates.end());
  return problem;
}

}  // namespace lwstune
