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
//   inbox/                   the same two folders, shared by the hosts that the service tunes for
//   damaged/KEY/             captures that the service could not read
//   service.lock, service.json   whether a service runs, and its status
class Spool {
 public:
  explicit Spool(const fs::path& store) : root_(fs::absolute(store).native() + ".spool") {}

  fs::path passes() const { return root_ / "passes"; }

  fs::path inbox() const { return root_ / "inbox"; }
  fs::path damaged() const { return root_ / "damaged"; }
  fs::path service_lock() const { return root_ / "service.lock"; }
  fs::path service_status() const { return root_ / "service.json"; }

  // All captured bytes, wherever they are.
  Bytes size() const;

  // Adds the memory, the program and last the workload file, which says that the capture is whole.
  void publish(const fs::path& capture, std::string_view name, Launch launch) const;
  // Forgets the blobs that no capture links to.
  void sweep() const;
  // Sees to it that no later capture links to this file of a capture.
  void forget_blob(const fs::path& file) const;

  void add(const Alias& alias) const;
  std::optional<Source> source_of(const std::string& digest) const;
  void move_aliases_to(const Store& store) const;

 private:
  FileFill add_blob(const fs::path& capture, std::string_view bytes,
                    std::string_view extension) const;

  fs::path root_;
};

// The layout of one pass's folder.
struct PassFolder {
  fs::path path;

  fs::path journal() const { return path / "journal"; }
  fs::path captures() const { return path / "captures"; }
  void make() const;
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
