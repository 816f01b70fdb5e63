#include "tuner/measure/candidate_programs.hpp"

#include <algorithm>
#include <future>

#include "common/opencl/answers.hpp"
#include "common/opencl/build.hpp"
#include "common/stopwatch.hpp"

namespace lwstune {

CandidatePrograms::Built CandidatePrograms::build_one(const ProgramSpec& spec,
                                                      std::optional<Binary> binary) const {
  Built built{.binary = std::move(binary)};
  try {
    if (built.binary && built.binary->bytes.empty()) fail("it took too long to compile");
    if (built.binary) {
      built.program = lwstune::build(measurement_.context(), measurement_.device().handle,
                                     {CodeKind::binary, built.binary->bytes, spec.options});
    } else {
      built.program = timed(built.build_time, [&] { return measurement_.build(spec); });
    }
  } catch (const Error& error) {
    built.log = error.what();
  }
  return built;
}

void CandidatePrograms::build(const std::vector<Candidate>& candidates) {
  const Stopwatch stopwatch(total_);
  std::vector<Candidate::ProgramKey> keys;
  std::vector<ProgramSpec> specs;
  for (const Candidate& candidate : candidates) {
    if (built_.contains(candidate.program_key()) ||
        std::ranges::count(keys, candidate.program_key()) > 0)
      continue;
    keys.push_back(candidate.program_key());
    specs.push_back(spec_of(candidate));
  }
  measurement_.during(Step::building, nullptr, [&] {
    std::vector<std::optional<Binary>> binaries(specs.size());
    if (measurement_.build_elsewhere && specs.size() > 1)
      binaries = measurement_.build_elsewhere(specs, candidates.front().specialization != nullptr);
    // One that failed elsewhere is built here too, for its log.
    std::vector<std::future<Built>> builds;
    for (size_t at = 0; at < specs.size(); ++at) {
      const std::launch policy =
          specs.size() > 1 && !binaries[at] ? std::launch::async : std::launch::deferred;
      builds.push_back(
          std::async(policy, [&, at] { return build_one(specs[at], std::move(binaries[at])); }));
    }
    for (size_t at = 0; at < specs.size(); ++at) built_[keys[at]] = builds[at].get();
    return true;
  });
}

const CandidatePrograms::Built& CandidatePrograms::of(const Candidate& candidate) {
  if (!built_.contains(candidate.program_key())) build({candidate});
  return built_.at(candidate.program_key());
}

Binary CandidatePrograms::binary_of(const Candidate& candidate) {
  const Built& built = of(candidate);
  if (built.binary) return *built.binary;
  return measurement_.during(Step::building, nullptr, [&] {
    return lwstune::binary_of(built.program.get(), measurement_.device().handle, built.build_time);
  });
}

void CandidatePrograms::keep_only(const std::vector<Candidate>& candidates) {
  std::erase_if(built_, [&](const auto& entry) {
    return std::ranges::count(candidates, entry.first, &Candidate::program_key) == 0;
  });
}

}  // namespace lwstune
