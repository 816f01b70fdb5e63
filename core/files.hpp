#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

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

// Throws "cannot ACTION PATH: " and errno's sentence.
[[noreturn]] void fail_on_file(std::string_view action, const fs::path& path);

// Refuses anything larger than `limit` without reading it.
std::string read_file(const fs::path& path, Bytes limit = {UINT64_MAX});

// What is written is private to the user. Writers check RLIMIT_FSIZE first, because passing it
// would kill the process, and hold no descriptor afterwards, because a host may close them all.

// Readers see the whole file or none of it.
void write_file(const fs::path& path, std::string_view bytes);
void append_file(const fs::path& path, std::string_view bytes);
void make_private_folders(const fs::path& path);

// Sorted; empty when there is no such folder.
std::vector<fs::path> list_folder(const fs::path& folder);

// Differs between processes and between calls.
std::string unique_name();

// A private folder that is removed with its owner.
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
