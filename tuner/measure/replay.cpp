#include "tuner/measure/replay.hpp"

#include "common/opencl/events.hpp"
#include "common/opencl/launch_call.hpp"
#include "common/skip_launch.hpp"
#include "tuner/search/split_search.hpp"

namespace lwstune {

Sample time_launch(const MeasurementContext& measurement, const PreparedLaunch& prepared,
                   const Candidate& candidate) {
  return measurement.during(Step::launching, &candidate, [&]() -> Sample {
    const NDRange& range = prepared.range;
    Handle<cl_event> owner;
    const LaunchCall call{measurement.queue(),
                          prepared.kernel.get(),
                          range.global.dims(),
                          range.offset.data(),
                          range.global.data(),
                          nullptr,
                          0,
                          nullptr,
                          owner.out()};
    const Sent sent = call.send(candidate);
    if (sent.error != CL_SUCCESS || sent.was_refused) return {Status::refused};
    cl_event event = owner.get();
    if (const cl_int error = api.clWaitForEvents(1, &event); error != CL_SUCCESS)
      fail<DeviceLost>("the launch failed with {}", error_name(error));
    const Duration time = stamps_of(event, sent.first.get()).run();
    if (time == Duration{}) return {Status::untimed};
    return {Status::ok, time + (lower(range, candidate).range_count() - 1) * extra_piece_cost};
  });
}

Problem problem_of(const Device& device, cl_kernel kernel, const Shape& shape) {
  const auto ask = [&](cl_kernel_work_group_info name) {
    return info<size_t>(api.clGetKernelWorkGroupInfo, kernel, device.handle, name);
  };
  return make_problem(device.facts, shape, ask(CL_KERNEL_WORK_GROUP_SIZE),
                      ask(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE));
}

Problem problem_of(const MeasurementContext& measurement, const PreparedLaunch& prepared) {
  Problem problem =
      problem_of(measurement.device(), prepared.kernel.get(), {prepared.range.global});
  problem.baseline = prepared.baseline;
  // Each variant has its own CL_KERNEL_WORK_GROUP_SIZE, so only the device's limits apply to all.
  if (prepared.baseline.variant) problem.limits = measurement.device().facts.limits;
  return problem;
}

Replay::Replay(MeasurementContext& measurement, PreparedLaunch& prepared,
               const ReplayOptions& options)
    : measurement_(measurement),
      prepared_(prepared),
      options_(options),
      validator_(measurement, prepared.regions, options.tolerance),
      parameters_(prepared.baseline.parameters()) {
  run_baseline();
  validator_.save_expected();
  if (options.rejects_nan && validator_.expects_nan())
    throw SkipLaunch(Reason::bad_workload,
                     "reference: its output has a NaN, which nothing can match");

  // If a second run leaves the output unchanged, the inputs need not be restored between samples.
  run_baseline();
  needs_refills_ = !validator_.matches();
  if (!needs_refills_) return;
  validator_.refill(true);
  run_baseline();
  if (!validator_.matches()) throw SkipLaunch(Reason::not_repeatable);
}

Sample Replay::launch(const Candidate& candidate) {
  if (candidate.parameters() != parameters_) {
    cl_program program = options_.programs->of(candidate).program.get();
    if (program == nullptr) return {Status::unbuilt};
    try {
      use_program(prepared_, program, candidate);
    } catch (const SkipLaunch&) {
      return {Status::refused};
    }
    parameters_ = candidate.parameters();
  }
  return time_launch(measurement_, prepared_, candidate);
}

void Replay::run_baseline() {
  if (launch(prepared_.baseline).status == Status::refused)
    throw SkipLaunch(Reason::baseline_failed, "the driver refused the launch");
}

Sample Replay::run(const Candidate& candidate) {
  if (needs_refills_) validator_.refill(false);
  return launch(candidate);
}

Status Replay::verify(const Candidate& candidate) {
  // An earlier, wrong candidate may have spoilt an input, so a mismatch gets one clean retry.
  for (const bool everything : {false, true}) {
    validator_.refill(everything);
    const Status status = launch(candidate).status;
    if (status == Status::refused || status == Status::unbuilt) return status;
    if (validator_.matches()) return Status::ok;
  }
  validator_.refill(true);
  return Status::wrong;
}

void Replay::prepare(const std::vector<Candidate>& candidates) {
  options_.programs->build(candidates);
}

void Replay::keep_only(const std::vector<Candidate>& candidates) {
  std::vector<Candidate> kept = candidates;
  kept.push_back(prepared_.baseline);
  options_.programs->keep_only(kept);
}

}  // namespace lwstune
