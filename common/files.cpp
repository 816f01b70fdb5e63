#include "common/files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "common/error.hpp"

namespace lwstune {
namespace {

void check_size_limit(const fs::path& path, size_t size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur) return;
  errno = EFBIG;
  fail_on_file("write", path);
}

void write_at_end(const fs::path& path, std::string_view bytes) {
  const Descriptor file(open(
      path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600));
  struct stat status {};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) fail_on_file("write", path);
  check_size_limit(path, static_cast<size_t>(status.st_size) + bytes.size());
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file.get(), bytes.data(), bytes.size()));
    if (written < 0) fail_on_file("write", path);
    bytes.remove_prefix(static_cast<size_t>(written));
  }
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(fd_, other.fd_);
  return *this;
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

StandardStreamsGuard::StandardStreamsGuard() {
  for (int stream = 0; stream < 3; ++stream) {
    if (fcntl(stream, F_GETFD) < 0)
      placeholders_[stream] = Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC));
  }
}

std::string identity_of(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 ? fmt::format("{}:{}", status.st_dev, status.st_ino) : "";
}

void fail_on_file(std::string_view action, const fs::path& path) {
  fail("cannot {} {}: {}", action, path.string(), std::generic_category().message(errno));
}

std::string read_file(const fs::path& path, Bytes limit) {
  // Without O_NONBLOCK, opening a named pipe that has no writer would wait for ever.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  struct stat status {};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) fail_on_file("read", path);
  fcntl(file.get(), F_SETFL, 0);
  const auto check_size = [&](size_t size) {
    if (size > limit.count) fail("{} is over the limit of {}", path.string(), format_bytes(limit));
  };
  check_size(static_cast<size_t>(status.st_size));
  // One byte spare, so that a regular file ends without growing; a pipe has no size and grows.
  std::string bytes(static_cast<size_t>(status.st_size) + 1, '\0');
  for (size_t used = 0;;) {
    if (used == bytes.size()) bytes.resize(2 * used);
    const ssize_t got = TEMP_FAILURE_RETRY(read(file.get(), &bytes[used], bytes.size() - used));
    if (got < 0) fail_on_file("read", path);
    check_size(used += static_cast<size_t>(got));
    if (got == 0) {
      bytes.resize(used);
      return bytes;
    }
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  const fs::path draft = path.parent_path() / (".draft-" + unique_name());
  try {
    write_at_end(draft, bytes);
    if (rename(draft.c_str(), path.c_str()) != 0) fail_on_file("write", path);
  } catch (const Error&) {
    const int cause = errno;
    unlink(draft.c_str());
    errno = cause;
    fail_on_file("write", path);
  }
}

void append_file(const fs::path& path, std::string_view bytes) {
  write_at_end(path, bytes);
}

void share_file(const fs::path& path) {
  const mode_t mask = umask(0);
  umask(mask);
  if (chmod(path.c_str(), 0666 & ~mask) != 0) fail_on_file("write", path);
}

void grow_file(const fs::path& path, size_t size) {
  check_size_limit(path, size);
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW));
  if (file.get() < 0 || (errno = posix_fallocate(file.get(), 0, static_cast<off_t>(size))) != 0)
    fail_on_file("write", path);
}

void make_private_folders(const fs::path& path) {
  fs::path folder;
  for (const fs::path& part : path) {
    folder /= part;
    if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) fail_on_file("create", folder);
  }
  std::error_code unreadable;
  if (!path.empty() && !fs::is_directory(path, unreadable))
    fail("{} is not a folder", path.string());
}

void remove_folder(const fs::path& folder) noexcept {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code absent;
  if (fs::is_symlink(folder, absent)) return paths;
  for (fs::directory_iterator entry(folder, absent), end; entry != end; entry.increment(absent)) {
    if (std::error_code gone; !entry->is_symlink(gone)) paths.push_back(entry->path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::string unique_name() {
  static std::atomic<unsigned> calls;
  return fmt::format("{}-{:x}-{}", getpid(),
                     std::chrono::system_clock::now().time_since_epoch().count(), calls++);
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::string pattern = fs::absolute(parent) / "lwstune-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail_on_file("create a folder in", parent);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  remove_folder(path_);
}

}  // namespace lwstune
