#include "store/spool/service_status.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <thread>

#include "store/formats/json.hpp"

namespace lwstune {

void ServiceStatus::write(const Spool& spool) const {
  write_file(spool.service_status(), dump({{"pid", pid},
                                           {"started", started.time_since_epoch().count()},
                                           {"activity", activity},
                                           {"totals", totals},
                                           {"busy_ns", busy.count()},
                                           {"errors", errors}}));
}

std::optional<ServiceStatus> ServiceStatus::read(const Spool& spool) {
  try {
    const Json json = Json::parse(read_file(spool.service_status()));
    return ServiceStatus{json.at("pid"),
                         Date(std::chrono::seconds(json.at("started").get<int64_t>())),
                         json.at("activity"),
                         json.at("totals"),
                         Duration(json.at("busy_ns").get<int64_t>()),
                         json.at("errors")};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::optional<Descriptor> lock_service(const Spool& spool) {
  make_private_folders(spool.service_lock().parent_path());
  Descriptor file(
      open(spool.service_lock().c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (file.get() < 0) fail_on_file("create", spool.service_lock());
  // Retry, since `is_service_running` holds the lock for a moment when it checks.
  for (int tries = 0; tries < 20; ++tries) {
    if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return std::nullopt;
}

bool is_service_running(const Spool& spool) {
  const Descriptor file(open(spool.service_lock().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return file.get() >= 0 && flock(file.get(), LOCK_SH | LOCK_NB) != 0;
}

}  // namespace lwstune
