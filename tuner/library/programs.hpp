#pragma once

#include <future>

#include "common/opencl/program_id.hpp"
#include "tuner/library/tuner_state.hpp"

namespace lwstune {

// A cache of built programs, keyed by source and options. Uses stored binaries where it can.
class Programs {
 public:
  struct Built {
    ProgramId id;
    Handle<cl_program> program;
    Duration build_time{};
    bool is_unstored = false;
  };

  explicit Programs(TunerState& state) : state_(state) {}

  // Builds each program once; different ones can build concurrently. Throws BuildError.
  const Built& get(const ProgramSpec& spec, const ProgramId& old_id);
  // Null unless `get` has built it.
  cl_program find(const ProgramId& id);
  void store_binaries();

 private:
  struct Slot {
    std::mutex mutex;
    Built built;
  };

  Handle<cl_program> from_binary(const std::set<ProgramId>& ids, const std::string& options);
  void store_binary(Built& built);

  TunerState& state_;
  std::mutex mutex_;
  std::map<ProgramId, Slot> slots_;  // Entries are never moved or erased.
};

}  // namespace lwstune
