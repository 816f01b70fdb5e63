#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/workload.hpp"
#include "store/store.hpp"

namespace lwstune {

// The folder beside a store through which hosts, which never write the store, hand things in.
//
//   aliases/DIGEST           what a binary that a host read back was built from
//   blobs/DIGEST             a hard link to each captured file, so that equal bytes are kept once
//   passes/NAME/journal/     what the hosts of one pass launched
//   passes/NAME/captures/KEY/   the workloads of one configuration or build, with their files
class Spool {
 public:
  explicit Spool(const fs::path& store) : root_(fs::absolute(store).native() + ".spool") {}

  fs::path passes() const { return root_ / "passes"; }

  // All captured bytes, of every pass.
  Bytes size() const;
  // Puts bytes into a capture's folder.
  FileFill add_blob(const fs::path& capture, std::string_view bytes,
                    std::string_view extension = ".bin") const;
  // Adds the program and then the workload file, whose presence says that the capture is whole.
  void publish(const fs::path& capture, std::string_view name, const Launch& launch) const;
  // Forgets the blobs that no capture links to.
  void sweep() const;

  void add(const Alias& alias) const;
  std::optional<Source> source_of(const std::string& digest) const;
  void move_aliases_to(const Store& store) const;

 private:
  fs::path root_;
};

// The layout of one pass's folder.
struct PassFolder {
  fs::path path;

  fs::path journal() const { return path / "journal"; }
  fs::path captures() const { return path / "captures"; }
  // `what` is a config id, or a program id for a build.
  static std::string key(const DeviceId& device, const std::string& what) {
    return device.text + '-' + what;
  }

  // The keys that hosts are not to capture, so that heavier ones fit, and the limit behind each.
  using Deferred = std::map<std::string, Reason>;
  void defer(const Deferred& keys) const;
  Deferred deferred() const;
};

// Owns a pass's folder through a lock that dies with its process, so that a folder nobody has
// locked is work that an earlier pass left.
class PassLock {
 public:
  static PassLock create(const Spool& spool);
  static std::vector<PassLock> abandoned(const Spool& spool);

  const PassFolder& folder() const { return folder_; }

 private:
  explicit PassLock(const fs::path& path);

  PassFolder folder_;
  Descriptor lock_;
};

}  // namespace lwstune
