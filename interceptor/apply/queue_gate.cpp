#include "interceptor/apply/queue_gate.hpp"

#include <array>
#include <thread>

#include "common/units.hpp"

namespace lwstune {
namespace {

// A state is the number of threads inside an enqueue, plus this while one is splitting.
constexpr uint32_t splitting = 1U << 31;
// Enough for another thread's enqueue that does not block.
constexpr Duration split_wait = std::chrono::microseconds(50);
// A split takes microseconds. One that takes this long may be waiting for a driver's lock that the
// other thread holds in a callback.
constexpr Duration command_wait = std::chrono::seconds(2);

// Queues share states by address. A collision costs only a split.
std::atomic<uint32_t>& state_of(cl_command_queue queue) {
  struct alignas(64) Line {
    std::atomic<uint32_t> state;
  };
  static constinit std::array<Line, 256> lines{};
  return lines[reinterpret_cast<uintptr_t>(queue) * uint64_t{0x9e3779b97f4a7c15} >> 56].state;
}

// A driver may run the host's callbacks inside our enqueue of a piece.
thread_local bool is_splitting = false;

}  // namespace

std::atomic<uint32_t>* QueueGate::enter(cl_command_queue queue) {
  std::atomic<uint32_t>& state = state_of(queue);
  if (++state < splitting || is_splitting) return &state;
  for (const Clock::time_point end = Clock::now() + command_wait;
       state >= splitting && Clock::now() < end;)
    std::this_thread::yield();
  return &state;
}

QueueGate::Split::Split(cl_command_queue queue) {
  if (is_splitting) return;
  std::atomic<uint32_t>& state = state_of(queue);
  const Clock::time_point end = Clock::now() + split_wait;
  for (uint32_t idle = 0; !state.compare_exchange_strong(idle, splitting); idle = 0) {
    if (Clock::now() >= end) return;
  }
  state_ = &state;
  is_splitting = true;
}

QueueGate::Split::~Split() {
  if (state_ == nullptr) return;
  *state_ -= splitting;
  is_splitting = false;
}

}  // namespace lwstune
