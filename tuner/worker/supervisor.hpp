#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "common/files.hpp"
#include "tuner/worker/installation.hpp"
#include "tuner/worker/protocol.hpp"

namespace lwstune {

// Why a worker gave no reply.
struct WorkerFailure {
  enum class Kind : uint8_t {
    crashed,
    hung,
    killed,   // By someone else, each time that it was started.
    stopped,  // By us.
  };

  Kind kind = Kind::crashed;
  Step step = Step::other;
  std::optional<Candidate> candidate;  // The one that was running, if one was.
  std::optional<VariedRun> varied;
  std::string detail;
};

// Runs a worker process with the captured host's driver environment and stack size, and starts a
// new one after a crash or a hang.
class Supervisor {
 public:
  // `tick` is called once an order is on its way, and then several times a second.
  Supervisor(Duration launch_timeout, std::function<void()> tick,
             fs::path program = Installation::own().worker);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  uint32_t variants_tried() const { return worker_ != 0 ? heartbeat_->variants.load() : 0; }

  // Starts the worker now. It dies with the thread that starts it.
  void start_early() {
    if (worker_ == 0) start(std::nullopt);
  }

  // Sends an order and waits for the reply. The worker is killed at the deadline, when a launch
  // hangs, or when a signal asks this process to stop.
  std::variant<Reply, WorkerFailure> ask(const Order& order, const std::optional<Origin>& origin,
                                         Clock::time_point deadline) {
    return ask(order, origin, [deadline] { return deadline; });
  }
  // With a deadline that may move.
  using Deadline = std::function<Clock::time_point()>;
  std::variant<Reply, WorkerFailure> ask(const Order& order, const std::optional<Origin>& origin,
                                         const Deadline& deadline);

 private:
  std::variant<Reply, WorkerFailure> ask_once(const Order& order,
                                              const std::optional<Origin>& origin,
                                              const Deadline& deadline);
  void start(const std::optional<Origin>& origin);
  // Kills the worker and its children, and reports what it was doing.
  WorkerFailure kill_worker(WorkerFailure::Kind kind);

  Duration launch_timeout_;
  std::function<void()> tick_;
  fs::path program_;
  std::optional<Origin> origin_;
  pid_t worker_ = 0;
  Descriptor socket_;
  Descriptor errors_;
  std::shared_ptr<Heartbeat> heartbeat_;
};

}  // namespace lwstune
