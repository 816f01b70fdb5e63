#include "tuner/library/job_meter.hpp"

#include "runtime/events.hpp"
#include "runtime/launch_call.hpp"
#include "runtime/origin.hpp"
#include "tuner/measure/replay.hpp"
#include "tuner/search/search.hpp"

namespace lwstune {
namespace {

class JobMeter : public Meter {
 public:
  JobMeter(const Cache& cache, const Job& job, Fit fit, Duration time_left)
      : job_(job),
        fit_(fit),
        deadline_(Clock::now() + time_left),
        queue_(make_queue(cache.context.get(), cache.device.handle, {.profiling = true})) {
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

  Sample run(const Size& local) override {
    reset();
    events_.clear();
    is_refused_ = false;
    try {
      job_.run({queue_.get(), local, enqueue});
    } catch (...) {
      // A scheduler's usual answer to a refused launch.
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

  Status verify(const Size& local) override {
    if (!job_.check) return Status::ok;
    const Status status = run(local).status;
    return status != Status::ok || job_.check(queue_.get()) ? status : Status::wrong;
  }

  bool is_out_of_time() const override { return Clock::now() >= deadline_; }

 private:
  // A plain function has no state, so the queue leads to its meter.
  template <class... Args>
  static cl_int enqueue(Args... args) {
    LaunchCall call{args...};
    const std::lock_guard lock(mutex);
    const auto found = meters.find(call.queue);
    if (found == meters.end()) return CL_INVALID_COMMAND_QUEUE;
    JobMeter& meter = *found->second;
    Handle<cl_event> event;
    cl_event* const wanted = std::exchange(call.event, event.out());
    const cl_int error = call.send_at({call.dims, call.local}, meter.fit_).error;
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
  bool is_refused_ = false;
};

}  // namespace

Tuning search_job(const Cache& cache, const Job& job, const Terms& terms, const Request& request) {
  const Clock::time_point start = Clock::now();
  const Shape& shape = request.result.config.shape;
  Problem problem = job.kernel != nullptr
                        ? problem_of(cache.device, job.kernel, shape)
                        : make_problem(cache.device.facts, shape, cache.info.max_group,
                                       cache.info.preferred_multiple);
  allow(problem, terms.fit, terms.candidates);
  problem.hints = request.hints;
  JobMeter meter(cache, job, terms.fit, request.time_left);
  Finding finding = search(problem, meter, request.level, request.seed);
  meter.reset();

  Tuning tuning{request.result, std::move(finding.landscape)};
  Result& result = tuning.result;
  result.comparison = finding.comparison;
  result.level = finding.is_complete ? request.level : Level::none;
  result.cost = Clock::now() - start;
  finding.reason == Reason::none ? result.win(finding.local) : result.leave_alone(finding.reason);
  if (result.outcome == Outcome::tuned && problem.type == DeviceType::cpu)
    result.stack = thread_stack_size();
  return tuning;
}

}  // namespace lwstune
