#pragma once

#include <map>
#include <vector>

#include "tuner/measure/measurement_context.hpp"

namespace lwstune {

// The built programs for the candidates of one source. Candidates that differ only in local work
// size share a program, and each variant has its own.
class CandidatePrograms {
 public:
  struct Built {
    Handle<cl_program> program;  // Null if the build failed.
    std::string log;             // Why it failed.
    Duration build_time{};
  };

  // The wall time of all builds is added to `total`.
  CandidatePrograms(const MeasurementContext& measurement, ProgramSpec own, Duration& total)
      : measurement_(measurement), own_(std::move(own)), total_(total) {}

  ProgramSpec spec_of(const Candidate& candidate) const;

  // Builds the missing programs in parallel and waits for all, so no compile disturbs a timing.
  void build(const std::vector<Candidate>& candidates);

  // The candidate's program, built on first use. The reference is valid until `keep_only`.
  const Built& of(const Candidate& candidate);

  // Releases all other candidates' programs, since drivers hold megabytes for each.
  void keep_only(const std::vector<Candidate>& candidates);

 private:
  Built build_one(const Candidate& candidate) const;

  const MeasurementContext& measurement_;
  ProgramSpec own_;
  Duration& total_;
  std::map<Values, Built> built_;
};

}  // namespace lwstune
