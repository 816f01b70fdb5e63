#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/files.hpp"
#include "tuner/worker/protocol.hpp"

namespace lwstune {

// How a worker came to give no reply.
struct Loss {
  enum class Kind : uint8_t { crashed, hung, stopped };

  Kind kind = Kind::crashed;
  std::optional<Size> local;  // The size that was running, if one was.
  std::string detail;
};

// Keeps a worker process, started as the captured program was, and replaces it when it is lost.
class Supervisor {
 public:
  // `tick` is called several times a second while waiting.
  Supervisor(Duration launch_timeout, std::function<void()> tick);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  // The worker is stopped at the deadline, or when a signal asks this process to stop.
  std::variant<Reply, Loss> ask(const Order& order, const std::optional<Origin>& origin,
                                Clock::time_point deadline);

 private:
  void start(const std::optional<Origin>& origin);
  Loss lose(Loss::Kind kind);

  Duration launch_timeout_;
  std::function<void()> tick_;
  std::optional<Origin> origin_;
  pid_t worker_ = 0;
  Descriptor socket_;
  Descriptor errors_;
  std::shared_ptr<Pulse> pulse_;
};

}  // namespace lwstune
