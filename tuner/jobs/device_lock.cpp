#include "tuner/jobs/device_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <thread>

namespace lwstune {

std::optional<Descriptor> lock_device(const fs::path& lock_folder, const DeviceId& device,
                                      const std::function<bool()>& keep_waiting) {
  const fs::path path = lock_folder / ("lwstune-" + device.text + ".lock");
  std::error_code ignored;
  fs::create_directories(lock_folder, ignored);
  // Created before it is opened, since O_CREAT fails on another user's file in a sticky folder.
  if (mknod(path.c_str(), S_IFREG | 0666, 0) == 0) chmod(path.c_str(), 0666);
  // NFS gives an exclusive lock only to a writer, but the file of an earlier release is read-only.
  const int access_mode = access(path.c_str(), W_OK) == 0 ? O_RDWR : O_RDONLY;
  Descriptor file(open(path.c_str(), access_mode | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  // If the file cannot be opened or locked, as without a writable disk, go on without the lock.
  while (file.get() >= 0 && flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (!keep_waiting()) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return file;
}

}  // namespace lwstune
