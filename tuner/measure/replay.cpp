#include "tuner/measure/replay.hpp"

#include <algorithm>

#include "core/obstacle.hpp"
#include "core/split.hpp"
#include "runtime/events.hpp"
#include "runtime/launch_call.hpp"
#include "tuner/search/split_search.hpp"

namespace lwstune {

Sample time_launch(const Workbench& bench, const Stage& stage, const Size& local) {
  Handle<cl_event> owner;
  const LaunchCall call{bench.queue(),
                        stage.kernel.get(),
                        stage.global.dims(),
                        stage.offset.data(),
                        stage.global.data(),
                        nullptr,
                        0,
                        nullptr,
                        owner.out()};
  const bool splits = stage.splits(local);
  const Sent sent = splits ? call.send_split(local, false) : call.send_at(local, stage.fit);
  if (sent.error != CL_SUCCESS || sent.was_refused) return {Status::refused};
  cl_event event = owner.get();
  if (const cl_int error = api.clWaitForEvents(1, &event); error != CL_SUCCESS) {
    fail<DeviceLost>("the launch failed with {}", error_name(error));
  }
  const Duration time = stamps_of(event, sent.first.get()).run();
  if (time == Duration{}) return {Status::untimed};
  const ptrdiff_t extra_pieces = splits ? std::ssize(Pieces({}, stage.global, local).all()) - 1 : 0;
  return {Status::ok, time + extra_pieces * extra_piece_cost};
}

Problem problem_of(const Device& device, cl_kernel kernel, const Shape& shape) {
  const auto ask = [&](cl_kernel_work_group_info name) {
    return info<size_t>(api.clGetKernelWorkGroupInfo, kernel, device.handle, name);
  };
  return make_problem(device.facts, shape, ask(CL_KERNEL_WORK_GROUP_SIZE),
                      ask(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE));
}

Replay::Replay(Workbench& bench, const Stage& stage, Clock::time_point deadline, Herald herald)
    : bench_(bench), stage_(stage), deadline_(deadline), herald_(std::move(herald)) {
  bench.take_back_all();
  for (const Region& region : stage.regions) {
    const Copy input = bench.allot(region.size);
    bench.save(region, input);
    tracked_.push_back({&region, input, input, region.image ? bench.allot(region.size) : Copy{}});
  }
  // What a kernel writes is found by looking: `const` and read-only flags promise nothing.
  run_baseline();
  const std::vector<bool> changed = compare();
  for (size_t at = 0; at < tracked_.size(); ++at) {
    if (!changed[at]) continue;
    tracked_[at].changes = true;
    tracked_[at].output = bench.allot(tracked_[at].region->size);
    bench.save(*tracked_[at].region, tracked_[at].output);
  }
  // A kernel that gives the same output when run on that output can be timed without refills.
  run_baseline();
  needs_refills_ = !matches();
  if (!needs_refills_) return;
  refill(true);
  run_baseline();
  if (!matches()) throw Obstacle(Reason::not_repeatable);
}

Sample Replay::launch(const Size& local) const {
  if (herald_) herald_(local);
  return time_launch(bench_, stage_, local);
}

void Replay::run_baseline() const {
  if (launch(stage_.baseline).status == Status::refused) {
    throw Obstacle(Reason::baseline_failed, "the driver refused the launch");
  }
}

void Replay::refill(bool everything) const {
  for (const Tracked& memory : tracked_) {
    if (everything || memory.changes) bench_.restore(*memory.region, memory.input);
  }
}

std::vector<bool> Replay::compare() {
  std::vector<Workbench::Pair> pairs;
  for (const Tracked& memory : tracked_) {
    pairs.push_back({memory.region, memory.output, memory.spare});
  }
  return bench_.differ(pairs);
}

bool Replay::matches() {
  return std::ranges::count(compare(), true) == 0;
}

Sample Replay::run(const Size& local) {
  if (needs_refills_) refill(false);
  return launch(local);
}

Status Replay::verify(const Size& local) {
  // An earlier, wrong candidate may have spoilt an input, so a mismatch gets one clean retry.
  for (const bool everything : {false, true}) {
    refill(everything);
    if (launch(local).status == Status::refused) return Status::refused;
    if (matches()) return Status::ok;
  }
  refill(true);
  return Status::wrong;
}

}  // namespace lwstune
