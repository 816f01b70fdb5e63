#pragma once

#include "interceptor/records.hpp"
#include "runtime/snapshot.hpp"

namespace lwstune {

// One launch on its way to the spool.
class Capture {
 public:
  // Describes the launch. Throws Obstacle for an argument that cannot be captured.
  Capture(const LaunchCall& call, const KernelRecord& kernel, const KnownDevice& device);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  Snapshot& snapshot() { return snapshot_; }
  // Claims room under the capture limit, or throws Obstacle. False if the folder has its fill.
  bool reserve(const fs::path& folder, const std::string& name);
  // Writes it to the spool if every copy worked.
  void publish() const;

 private:
  Snapshot snapshot_;
  fs::path folder_;
  std::string name_;
  Bytes reserved_;
};

}  // namespace lwstune
