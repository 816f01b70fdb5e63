#pragma once

#include <map>
#include <optional>
#include <vector>

#include "common/workload.hpp"
#include "store/database/store.hpp"

namespace lwstune {

// The folder STORE.spool. Hosts never write to the store; they leave files here for the tuner.
//
//   aliases/DIGEST           what a binary that a host read back was built from
//   blobs/DIGEST             a hard link to each captured file, so that equal bytes are kept once
//   passes/NAME/journal/     what the hosts of one pass launched
//   passes/NAME/captures/KEY/   the workloads of one configuration or build, with their files
//   inbox/                   the same two folders, shared by the hosts that the service tunes for
//   damaged/KEY/             captures that the service could not read
//   service.json             the service's status
//
// The service's lock is STORE.lock, so that deleting the spool does not let a second one start.
class Spool {
 public:
  explicit Spool(const fs::path& store)
      : root_((store.empty() ? store : fs::absolute(store)).native() + ".spool") {}

  fs::path passes() const { return root_ / "passes"; }

  fs::path inbox() const { return root_ / "inbox"; }
  fs::path damaged() const { return root_ / "damaged"; }
  fs::path service_lock() const { return fs::path(root_).replace_extension(".lock"); }
  fs::path service_status() const { return root_ / "service.json"; }

  // Of all its files. One that has several names counts once.
  Bytes size() const;

  // What a capture of this program adds, besides its launch's memory.
  Bytes room_for(const ProgramSpec& program) const;

  // Writes a capture. The workload file goes last, so its presence means the capture is complete.
  // Returns the bytes that it wrote, as `add` does.
  Bytes publish(const fs::path& capture, std::string_view name, Launch launch) const;
  // Removes one workload of a capture, or with an empty name all, and the memory that no other
  // needs.
  void withdraw(const fs::path& capture, std::string_view name) const;
  // Deletes the blobs that no capture links to.
  void sweep() const;
  // Removes a capture's file from blobs/, so that no later capture shares it if it is damaged.
  void forget_blob(const fs::path& file) const;

  Bytes add(const Alias& alias) const;
  std::optional<Source> source_of(const std::string& digest) const;
  void move_aliases_to(const Store& store) const;

 private:
  Bytes add_blob(const fs::path& file, const std::string& name, std::string_view bytes) const;

  fs::path root_;
};

// The folder of one tuning pass: its hosts' journals and captures.
struct PassFolder {
  fs::path path;

  fs::path journal() const { return path / "journal"; }
  fs::path captures() const { return path / "captures"; }
  void make() const;
  // The name of a capture's folder. `what` is a config id, or a program id for a build.
  static std::string key(const DeviceId& device, const std::string& what) {
    return device.text + '-' + what;
  }

  // Keys that hosts must not capture, to leave room for configurations that take more time, each
  // with the limit that excluded it.
  using Deferred = std::map<std::string, Reason>;
  void defer(const Deferred& keys) const;
  Deferred deferred() const;
};

// Holds a flock on a pass's folder. The lock ends with its process, so an unlocked folder is work
// that an earlier pass left unfinished.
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
