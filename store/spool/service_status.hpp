#pragma once

#include <deque>

#include "store/spool/spool.hpp"

namespace lwstune {

// The status that the background tuning service publishes in the spool's service.json.
struct ServiceStatus {
  int pid = 0;
  Date started{};
  std::string activity = "idle";
  std::map<std::string, uint64_t> totals;  // By outcome; and binaries, retries and damaged.
  Duration busy{};
  std::deque<std::string> errors;  // The last few, oldest first.

  void write(const Spool& spool) const;
  // Nothing if no service has run.
  static std::optional<ServiceStatus> read(const Spool& spool);
};

// Takes the lock that allows one service per store; nullopt if another service holds it.
std::optional<Descriptor> lock_service(const Spool& spool);
bool is_service_running(const Spool& spool);

}  // namespace lwstune
