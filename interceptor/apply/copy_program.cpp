#include "interceptor/apply/copy_program.hpp"

#include "common/opencl/build.hpp"
#include "interceptor/apply/hidden_programs.hpp"

namespace lwstune {
namespace {

// A load takes under a millisecond, unless the driver has to compile the binary first, as NVIDIA's
// does when its cache is empty. So a process loads copies only while their savings cover the cost.
constinit std::atomic<int64_t> balance_ns = 20'000'000;
constinit std::atomic<int64_t> last_cost_ns = 0;

}  // namespace

CopyProgram::CopyProgram(Binary binary, std::string options, const Result& result)
    : binary_(std::move(binary)),
      options_(std::move(options)),
      saving_per_launch_(scaled(result.comparison.baseline, 1 / result.size_gain) -
                         result.comparison.tuned),
      saving_per_run_(saving_per_launch_ * static_cast<int64_t>(result.usage.launches)) {}

void CopyProgram::credit(Duration saved) {
  balance_ns += saved.count();
}

cl_program CopyProgram::get(cl_command_queue queue) {
  if (State state = State::unloaded; !state_.compare_exchange_strong(state, State::loading))
    return state == State::loaded ? program_.get() : nullptr;
  missed_saving_ += saving_per_launch_;
  const Duration saving = std::max(saving_per_run_, missed_saving_);
  if (last_cost_ns > std::max<int64_t>(balance_ns, 0) + saving.count()) {
    state_ = State::unloaded;
    return nullptr;
  }
  // If this throws, the state stays `loading` for good.
  if (binary_.bytes.empty()) fail("its binary is missing or damaged");
  const Clock::time_point start = Clock::now();
  auto* const context = info<cl_context>(api.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  program_ = build(context, info<cl_device_id>(api.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE),
                   {CodeKind::binary, std::move(binary_.bytes), options_});
  context_hold_ = count_hidden_program(context);
  last_cost_ns = (Clock::now() - start).count();
  balance_ns += saving.count() - last_cost_ns;
  state_ = State::loaded;
  return program_.get();
}

}  // namespace lwstune
