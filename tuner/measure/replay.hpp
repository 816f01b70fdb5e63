#pragma once

#include "tuner/measure/candidate_programs.hpp"
#include "tuner/measure/output_validator.hpp"
#include "tuner/search/meter.hpp"

namespace lwstune {

// A launch failed on the device. On some drivers nothing in its context works afterwards.
class DeviceLost : public Error {
 public:
  using Error::Error;
};

// Launches the prepared kernel as the candidate says, waits, and reads the event's timestamps.
Sample time_launch(const MeasurementContext& measurement, const PreparedLaunch& prepared,
                   const Candidate& candidate);

// The search problem for a kernel, with the work-group limits that the driver reports for it.
Problem problem_of(const Device& device, cl_kernel kernel, const Shape& shape);
Problem problem_of(const MeasurementContext& measurement, const PreparedLaunch& prepared);

struct ReplayOptions {
  Clock::time_point deadline = Clock::time_point::max();
  CandidatePrograms* programs = nullptr;  // Needed for candidates with parameters.
  std::optional<Space::Tolerance> tolerance;
  bool rejects_nan = false;  // In the baseline's output.
};

// The meter for a real device: it repeats a launch from the same inputs. Only one can exist at a
// time in a MeasurementContext, whose scratch memory it uses.
class Replay : public Meter {
 public:
  // Runs the baseline to learn its output. Throws SkipLaunch if that fails or varies between runs.
  Replay(MeasurementContext& measurement, PreparedLaunch& prepared,
         const ReplayOptions& options = {});

  // If the baseline changed no memory, a candidate that does nothing would match it.
  bool is_informative() const { return validator_.baseline_changes_memory(); }

  Sample run(const Candidate& candidate) override;
  Status verify(const Candidate& candidate) override;
  bool is_out_of_time() const override { return Clock::now() >= options_.deadline; }
  void prepare(const std::vector<Candidate>& candidates) override;
  void keep_only(const std::vector<Candidate>& candidates) override;

 private:
  Sample launch(const Candidate& candidate);
  void run_baseline();

  MeasurementContext& measurement_;
  PreparedLaunch& prepared_;
  ReplayOptions options_;
  OutputValidator validator_;
  Values parameters_;  // Those of the kernel that is in `prepared_`.
  bool needs_refills_ = false;
};

}  // namespace lwstune
