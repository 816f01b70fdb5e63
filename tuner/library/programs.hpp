#pragma once

#include <future>

#include "tuner/library/cache.hpp"

namespace lwstune {

// Built programs by source and options, from the store's binaries where it has them.
class Programs {
 public:
  struct Built {
    ProgramId id;
    Handle<cl_program> program;
    Duration build_time{};
    bool is_unstored = false;
  };

  explicit Programs(Cache& cache) : cache_(cache) {}

  // Different programs are built side by side, and an equal one once. Throws BuildError.
  const Built& get(const ProgramSpec& spec);
  void store_binaries();

 private:
  struct Slot {
    std::mutex mutex;
    Built built;
  };

  Handle<cl_program> from_binary(const ProgramId& id, const std::string& options);
  void store_binary(Built& built);

  Cache& cache_;
  std::mutex mutex_;
  std::map<ProgramId, Slot> slots_;  // Entries never move or go.
};

}  // namespace lwstune
