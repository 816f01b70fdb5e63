#pragma once

#include <map>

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
  bool rejects_nan = false;    // In the baseline's output.
  Duration program_time{};     // What the baseline took in the program; zero if that is not known.
  bool follows_pause = false;  // In the program, the device had mostly been idle before it.
};

// What the device has done just before a timed launch, which can change its time by a third.
struct DeviceState {
  enum class Refill : uint8_t {
    never,        // The launch runs on its own output.
    every_other,  // It runs on the output of one launch on the real input.
    always,
  };
  Refill refill = Refill::always;
  bool is_queued = false;  // It follows other launches at once, rather than being waited for alone.
  bool is_cold = false;    // Its memory is in no cache.
  Duration wake_up{};      // What the program's pause before it adds, whatever the candidate.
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
  bool can_run(const Candidate& candidate) override;

 private:
  Status use(const Candidate& candidate);
  Sample launch(const Candidate& candidate);
  Duration run_baseline();
  Sample run_alone(const Candidate& candidate, const DeviceState& state);
  Sample run_queued(const Candidate& candidate, const DeviceState& state, size_t count);
  // The median of as many launches as suit one that takes about `expected`.
  Sample run_in(const DeviceState& state, const Candidate& candidate, Duration expected);
  bool is_long(Duration time) const;
  DeviceState choose_state();
  Sample take_sample(const Candidate& candidate);

  MeasurementContext& measurement_;
  PreparedLaunch& prepared_;
  ReplayOptions options_;
  OutputValidator validator_;
  Candidate current_;           // Its program's kernel is in `prepared_`.
  bool is_idempotent_ = false;  // A second run leaves the output as it is.
  Duration second_run_{};
  Duration baseline_time_{};
  std::optional<DeviceState> state_;
  std::map<Candidate, Duration> last_times_;
};

}  // namespace lwstune
