#pragma once

#include <map>

#include "tuner/measure/measurement_context.hpp"

namespace lwstune {

// The built programs for the candidates of one source. Candidates that differ only in local work
// size share a program, and each variant or copy has its own.
class CandidatePrograms {
 public:
  struct Built {
    Handle<cl_program> program;  // Null if the build failed.
    std::string log;             // Why it failed.
    Duration build_time{};
    std::optional<Binary> binary;  // If it was built elsewhere, and loaded from this.
  };
  using SpecOf = std::function<ProgramSpec(const Candidate&)>;

  // The wall time of all builds is added to `total`.
  CandidatePrograms(const MeasurementContext& measurement, SpecOf own_spec_of, Duration& total)
      : spec_of(std::move(own_spec_of)), measurement_(measurement), total_(total) {}

  // Builds the missing programs in parallel and waits for all, so no compile disturbs a timing.
  void build(const std::vector<Candidate>& candidates);
  // The candidate's program, built on first use. The reference is valid until `keep_only`.
  const Built& of(const Candidate& candidate);
  // For a program that is built already.
  void add(const Candidate& candidate, cl_program program) {
    built_[candidate.program_key()] = {share(program)};
  }
  // Take it after the candidate has run, since some drivers add the code for each local work size.
  Binary binary_of(const Candidate& candidate);
  // Releases all other candidates' programs, since drivers hold megabytes for each.
  void keep_only(const std::vector<Candidate>& candidates);

  SpecOf spec_of;

 private:
  Built build_one(const ProgramSpec& spec, std::optional<Binary> binary) const;

  const MeasurementContext& measurement_;
  Duration& total_;
  std::map<Candidate::ProgramKey, Built> built_;
};

}  // namespace lwstune
