#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/device.hpp"
#include "common/program.hpp"
#include "tuner/measure/measurement_context.hpp"
#include "tuner/worker/request.hpp"

namespace lwstune {

// A supervisor sends its worker one order at a time over a socket, and gets one reply.

constexpr int socket_descriptor = 3;
constexpr int heartbeat_descriptor = 4;

// The worker's current step, in memory shared with the supervisor: a report needs no system call.
class Heartbeat {
 public:
  // Called by the worker as it starts each step.
  void enter(Step step, const Candidate* candidate = nullptr,
             const std::optional<VariedRun>& varied = {});

  // Grows with each step, so a count that stands still during a launch shows a hang.
  uint64_t beats() const { return beats_; }
  Step step() const { return step_; }

  // How many variants of a kernel with parameters have been built and run for this order.
  std::atomic<uint32_t> variants;
  std::optional<VariedRun> varied() const {
    const Duration timeout = varied_timeout_;
    return timeout > Duration{} ? std::optional(VariedRun{variation_, timeout}) : std::nullopt;
  }
  // The candidate that was being launched. Not synchronized: call it only once the worker is dead.
  std::optional<Candidate> candidate() const;

 private:
  std::atomic<uint64_t> beats_;
  std::atomic<Step> step_;
  std::atomic<Variation> variation_;
  std::atomic<Duration> varied_timeout_;  // Zero on the captured inputs.
  size_t length_ = 0;
  std::array<char, 1 << 16> packed_candidate_;
};

struct WorkloadRef {
  std::string file;
  size_t index = 0;
  SampleUsage usage{};
};

// The workloads and the device that an order is about.
struct Subject {
  std::vector<WorkloadRef> workloads;
  std::string device;      // As the user chose it, if they did.
  bool is_strict = false;  // Fail if the captured device is missing or the program has changed.
};

// Asks for the device and the program id, which depend on the worker's environment.
struct Resolve {};
struct Resolved {
  DeviceFacts device;
  CodeIds ids;
};

struct MeasurePeaks {};

// Asks for a program's binary, to be stored.
struct TakeBinary {
  ProgramId program;
  std::vector<Candidate> winners;  // For the workloads after the first, which gives the program.
};

// Asks a helper of the worker for the binary of a variant or a copy.
struct BuildProgram {
  ProgramSpec spec;
};

struct Failure {
  Reason reason = Reason::none;
  std::string detail;
};

struct Order {
  Subject subject;
  std::variant<Resolve, Request, TakeBinary, MeasurePeaks, BuildProgram, Choose> what;
};
using Reply = std::variant<Resolved, Tuning, Binary, Peaks, Failure, Chosen>;

std::string encode(const Order& order);
std::string encode(const Reply& reply);
// Each removes one message from the front of `stream`; nothing if it has not all arrived yet.
std::optional<Order> take_order(std::string& stream);
std::optional<Reply> take_reply(std::string& stream);

// False once the other side has gone.
bool send_all(int socket, std::string_view bytes);
bool receive_some(int socket, std::string& stream);

}  // namespace lwstune
