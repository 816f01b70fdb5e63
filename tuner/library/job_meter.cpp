#include "tuner/library/job_meter.hpp"

#include "common/opencl/events.hpp"
#include "common/opencl/launch_call.hpp"
#include "common/opencl/origin.hpp"
#include "common/opencl/properties.hpp"
#include "tuner/measure/replay.hpp"
#include "tuner/search/batch_search.hpp"
#include "tuner/search/search.hpp"

namespace lwstune {
namespace {

// Times a candidate by running the job's callback and adding up the events that it enqueues.
class JobMeter : public Meter {
 public:
  JobMeter(const TunerState& state, const Job& job, Fit fit, Duration time_left)
      : job_(job),
        fit_(fit),
        deadline_(Clock::now() + time_left),
        queue_(create_queue(state.context.get(), state.device.handle, CL_QUEUE_PROFILING_ENABLE,
                            state.device.properties)) {
    const std::lock_guard lock(mutex);
    meters[queue_.get()] = this;
  }
  JobMeter(const JobMeter&) = delete;
  JobMeter& operator=(const JobMeter&) = delete;

  ~JobMeter() override {
    api.clFinish(queue_.get());
    const std::lock_guard lock(mutex);
    meters.erase(queue_.get());
  }

  void reset() const {
    if (job_.reset) job_.reset(queue_.get());
  }

  Sample run(const Candidate& candidate) override {
    reset();
    events_.clear();
    batch_ = candidate.batch;
    is_refused_ = false;
    try {
      job_.run({queue_.get(), candidate.local, enqueue});
    } catch (...) {
      // A callback may throw because the driver refused this size; that only rules out the size.
      if (!is_refused_) throw;
    }
    if (const cl_int error = api.clFinish(queue_.get()); error != CL_SUCCESS)
      fail<DeviceLost>("the job failed with {}", error_name(error));
    if (is_refused_) return {Status::refused};
    if (events_.empty())
      fail<UsageError>(
          "the job launched nothing through the enqueue function, on the queue that it was given");
    Duration total{};
    for (const Handle<cl_event>& event : events_) {
      const Duration time = stamps_of(event.get()).run();
      if (time == Duration{}) return {Status::untimed};
      total += time;
    }
    return {Status::ok, total};
  }

  Status verify(const Candidate& candidate) override {
    if (!job_.check) return Status::ok;
    const Status status = run(candidate).status;
    return status != Status::ok || job_.check(queue_.get()) ? status : Status::wrong;
  }

  bool is_out_of_time() const override { return Clock::now() >= deadline_; }

 private:
  // The enqueue function that the callback gets. It is a plain function pointer, so it finds its
  // meter by the queue.
  template <class... Args>
  static cl_int enqueue(Args... args) {
    LaunchCall call{args...};
    const std::lock_guard lock(mutex);
    const auto found = meters.find(call.queue);
    if (found == meters.end()) return CL_INVALID_COMMAND_QUEUE;
    JobMeter& meter = *found->second;
    Handle<cl_event> event;
    cl_event* const wanted = std::exchange(call.event, event.out());
    const cl_int error = call.send({.local = {call.dims, call.local},
                                    .cover = cover_of(meter.fit_),
                                    .batch = meter.batch_})
                             .error;
    meter.is_refused_ = meter.is_refused_ || error != CL_SUCCESS;
    if (error != CL_SUCCESS) return error;
    if (wanted != nullptr) *wanted = share(event.get()).disown();
    meter.events_.push_back(std::move(event));
    return CL_SUCCESS;
  }

  static inline std::mutex mutex;
  static inline std::map<cl_command_queue, JobMeter*> meters;

  const Job& job_;
  Fit fit_;
  Clock::time_point deadline_;
  Handle<cl_command_queue> queue_;
  std::vector<Handle<cl_event>> events_;
  std::optional<int32_t> batch_;
  bool is_refused_ = false;
};

}  // namespace

Tuning search_job(const TunerState& state, const Job& job, const Terms& terms,
                  const Request& request) {
  const Clock::time_point start = Clock::now();
  const Shape& shape = request.result.config.shape;
  Problem problem = job.kernel != nullptr
                        ? problem_of(state.device, job.kernel, shape)
                        : make_problem(state.device.facts, shape, state.info.max_group,
                                       state.info.preferred_multiple);
  set_candidates(problem, terms.fit, terms.candidates);
  problem.hints = request.hints;
  JobMeter meter(state, job, terms.fit, request.time_left);
  SearchResult found = search(problem, meter, request.level, request.seed);
  if (state.has_batch_modifier)
    found = search_batches(problem, meter, request.level, 0, std::move(found));
  meter.reset();

  Tuning tuning{request.result, std::move(found.landscape)};
  Result& result = tuning.result;
  result.comparison = found.comparison;
  result.level = found.is_complete ? request.level : Level::none;
  result.cost = Clock::now() - start;
  found.reason == Reason::none ? result.win(found.candidate) : result.keep_baseline(found.reason);
  if (result.outcome == Outcome::tuned && problem.type == DeviceType::cpu)
    result.stack = thread_stack_size();
  return tuning;
}

}  // namespace lwstune
