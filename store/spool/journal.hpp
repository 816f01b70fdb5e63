// Journals: the files in which each host process reports its launches to the lwstune command.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <set>
#include <vector>

#include "common/counts.hpp"
#include "common/device.hpp"
#include "common/files.hpp"
#include "common/result.hpp"

namespace lwstune {

// One launch of a profiled program.
struct TracedLaunch {
  uint32_t launch =
      0;  // A slot while it is written, and an index into `Journal::launches` once read.
  uint32_t process = 0;
  uint64_t queue = 0;
  Size local;
  Stamps stamps;
  Duration enqueued{};  // On the host's steady clock, which all devices and processes share.
};

// Writes one host process's journal. Nothing is buffered and no file stays open, so the journal is
// complete however the host ends.
class JournalWriter {
 public:
  // The most configurations that one process can list. Each takes a slot, and so does each captured
  // launch.
  static constexpr size_t most_configurations = 16384;
  static constexpr size_t slots = 4 * most_configurations;

  explicit JournalWriter(const fs::path& folder);
  // Records only that a process loaded the interceptor, which is cheaper than creating a journal.
  static void announce(const fs::path& folder);
  // Says that a process has no journal. It needs no room on the disk.
  static void announce_failure(const fs::path& folder);

  // These counters are lock-free and live in a mapped file. It is never unmapped, since hosts may
  // call OpenCL from exit handlers.
  void count(Counter counter, uint64_t amount = 1) {
    add(file_->counts.totals[static_cast<size_t>(counter)], amount);
  }
  void count(Counter counter, Duration time) {
    count(counter, static_cast<uint64_t>(time.count()));
  }
  void count_launch(Reason why) { add(file_->counts.launches[static_cast<size_t>(why)], 1); }
  void count_build(Reason why) { add(file_->counts.builds[static_cast<size_t>(why)], 1); }
  void add_launch(size_t slot) {
    if (reserve(slot)) add(file_->usage[slot].launches, 1);
  }
  void add_time(size_t slot, Duration time);
  // These two touch no file, and do nothing for a slot that has not been noted.
  void set_sweep_launches(size_t slot, uint64_t launches);
  void set(size_t slot, const SampleUsage& usage);

  void note(const DeviceFacts& device) const;
  void note_own_cache(std::string_view name) const;
  // A later note on a slot replaces an earlier one.
  void note(size_t slot, const Result& result);
  // For the workload of this name in the capture of the configuration at `parent`.
  void note_sample(size_t slot, size_t parent, const std::string& name);
  void trace(const std::vector<TracedLaunch>& launches) const;

 private:
  friend struct Journal;
  // Times are in nanoseconds.
  struct Slot {
    uint64_t launches;
    uint64_t time;
    uint64_t first_time;          // For a sample, its typical time.
    uint64_t longest_later_time;  // For a sample, its launches after a pause.
    uint64_t subset;  // The launches in the program's own sweep; for a sample, the exact ones.
  };
  struct File {
    Counts counts;
    std::array<Slot, slots> usage;
  };

  static void add(uint64_t& total, uint64_t amount) {
    std::atomic_ref(total).fetch_add(amount, std::memory_order_relaxed);
  }

  // The file grows with the slots in use. False if it cannot.
  bool reserve(size_t slot) noexcept { return slot < reserved_ || grow(slot); }
  bool grow(size_t slot) noexcept;

  fs::path notes_;
  std::atomic<size_t> reserved_ = 0;
  File* file_ = nullptr;
};

// The journals of all the processes of one run, added up.
struct Journal {
  bool saw_opencl = false;
  bool is_incomplete = false;  // A process could not write its journal.
  Counts counts;
  std::vector<DeviceFacts> devices;
  std::set<std::string> own_caches;  // See `OwnCache`.
  std::vector<Result> launches;      // One per configuration, with its usage.

  std::vector<TracedLaunch> trace;
  std::map<fs::path, SampleUsage> samples;  // By the capture's key and the workload's name.
  Duration stalled{};  // What first launches took beyond their later ones. It is in no other time.

  static Journal read(const fs::path& folder);
  // Removes the journals of processes that have ended, except the `spared` most recent.
  static void drop_ended(const fs::path& folder, size_t spared);
};

// How many journals of exited hosts to keep. With no service running, only the start of a host
// deletes the rest.
constexpr size_t spared_journals = 32;

}  // namespace lwstune
