#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/device.hpp"
#include "core/program.hpp"
#include "tuner/request.hpp"

namespace lwstune {

// A supervisor sends its worker one order at a time over a socket, and gets one reply.

constexpr int socket_descriptor = 3;
constexpr int pulse_descriptor = 4;

// Memory that both share, so that telling what runs costs a launch nothing.
struct Pulse {
  std::atomic<uint64_t> beats;
  std::atomic<bool> is_launching;  // Otherwise it builds or loads, which may take any time.
  Size local;                      // Read only once the worker is dead.
};

struct WorkloadRef {
  std::string file;
  size_t index = 0;
};

// What every order starts with.
struct Subject {
  std::vector<WorkloadRef> workloads;
  std::string device;      // As the user chose it, if they did.
  bool is_strict = false;  // The capture's own device and program, or none.
};

struct Resolve {};
struct Resolved {
  DeviceFacts device;
  ProgramId program;
};

struct TakeBinary {
  std::vector<Size> winners;  // For the workloads after the first, which gives the program.
};

struct Failure {
  Reason reason = Reason::none;
  std::string detail;
};

struct Order {
  Subject subject;
  std::variant<Resolve, Request, TakeBinary> what;
};
using Reply = std::variant<Resolved, Tuning, Binary, Failure>;

std::string encode(const Order& order);
std::string encode(const Reply& reply);
// Each removes one message from the front, if it has all arrived.
std::optional<Order> take_order(std::string& stream);
std::optional<Reply> take_reply(std::string& stream);

// False once the other side has gone.
bool send_all(int socket, std::string_view bytes);
bool receive_some(int socket, std::string& stream);

}  // namespace lwstune
