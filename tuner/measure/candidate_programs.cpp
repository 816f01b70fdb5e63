#include "tuner/measure/candidate_programs.hpp"

#include <algorithm>
#include <future>

#include "common/lower.hpp"
#include "common/stopwatch.hpp"

namespace lwstune {

ProgramSpec CandidatePrograms::spec_of(const Candidate& candidate) const {
  return lower({}, candidate).program(own_);
}

CandidatePrograms::Built CandidatePrograms::build_one(const Candidate& candidate) const {
  Built built;
  try {
    built.program = timed(built.build_time, [&] { return measurement_.build(spec_of(candidate)); });
  } catch (const Error& error) {
    built.log = error.what();
  }
  return built;
}

void CandidatePrograms::build(const std::vector<Candidate>& candidates) {
  const Stopwatch stopwatch(total_);
  built_.merge(measurement_.during(Step::building, nullptr, [&] {
    const std::launch policy = candidates.size() > 1 ? std::launch::async : std::launch::deferred;
    std::map<Values, std::future<Built>> builds;
    for (const Candidate& candidate : candidates) {
      const Values& key = candidate.parameters();
      if (!built_.contains(key) && !builds.contains(key))
        builds[key] = std::async(policy, [&] { return build_one(candidate); });
    }
    std::map<Values, Built> made;
    for (auto& [key, build] : builds) made[key] = build.get();
    return made;
  }));
}

const CandidatePrograms::Built& CandidatePrograms::of(const Candidate& candidate) {
  if (!built_.contains(candidate.parameters())) build({candidate});
  return built_.at(candidate.parameters());
}

void CandidatePrograms::keep_only(const std::vector<Candidate>& candidates) {
  std::erase_if(built_, [&](const auto& entry) {
    return std::ranges::count(candidates, entry.first, &Candidate::parameters) == 0;
  });
}

}  // namespace lwstune
