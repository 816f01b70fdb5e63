#pragma once

#include <deque>

#include "store/spool.hpp"

namespace lwstune {

// What a service says of itself, in a file of the spool.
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

// The one service of a store holds this for as long as it lives. Nothing if another does.
std::optional<Descriptor> lock_service(const Spool& spool);
bool is_service_running(const Spool& spool);

}  // namespace lwstune
