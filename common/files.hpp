#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/units.hpp"

namespace lwstune {

namespace fs = std::filesystem;

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return fd_; }

 private:
  int fd_;
};

// While it lives, nothing that is opened can take the number of a closed standard stream. A program
// that is started meanwhile still finds that stream closed.
class StandardStreamsGuard {
 public:
  StandardStreamsGuard();

 private:
  std::array<Descriptor, 3> placeholders_;
};

// The same for all descriptors of one file, pipe or terminal; empty for one that is closed.
std::string identity_of(int descriptor);

// Throws "cannot ACTION PATH: " and errno's sentence.
[[noreturn]] void fail_on_file(std::string_view action, const fs::path& path);

// Throws if the file is larger than `limit`.
std::string read_file(const fs::path& path, Bytes limit = {UINT64_MAX});

// New files and folders are private to the user. Writers check RLIMIT_FSIZE first, since exceeding
// it kills the process, and keep no descriptor open, since a host may close them all.

// Replaces the file atomically: readers never see part of it.
void write_file(const fs::path& path, std::string_view bytes);
void append_file(const fs::path& path, std::string_view bytes);

// For a file that is meant for others: gives it the permissions that the umask allows.
void share_file(const fs::path& path);
// Adds zeros up to that size, and reserves the disk space for them.
void grow_file(const fs::path& path, size_t size);
void make_private_folders(const fs::path& path);

// Removes the folder and its contents, ignoring errors.
void remove_folder(const fs::path& folder) noexcept;

// Sorted; empty when there is no such folder. Symbolic links are left out, and so is all of a
// folder that is one: callers delete what they find, and a spool may have come from someone else.
std::vector<fs::path> list_folder(const fs::path& folder);

// A file name that differs between processes and between calls.
std::string unique_name();

// A private temporary folder, which the destructor removes.
class ScratchFolder {
 public:
  explicit ScratchFolder(const fs::path& parent = fs::temp_directory_path());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace lwstune
