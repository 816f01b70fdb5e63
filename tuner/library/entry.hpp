#pragma once

#include <lwstune/kernel.hpp>
#include <mutex>

#include "core/plans.hpp"
#include "runtime/snapshot.hpp"

namespace lwstune {

class Cache;
struct Entry;

struct Kernel::State {
  std::shared_ptr<Entry> entry;  // Null while it lies in the pool.
  Handle<cl_kernel> handle;
  std::vector<LiveArgument> arguments;
  std::vector<bool> is_set;
  size_t unset = 0;

  void set(uint32_t index, LiveArgument argument);
};

// A configuration that has been met and is not settled yet.
struct Sighting {
  // The driver may still be writing to one whose copies are not over.
  struct LeakIfBusy {
    void operator()(Snapshot* snapshot) const {
      if (snapshot->is_over()) delete snapshot;
    }
  };

  std::unique_ptr<Snapshot, LeakIfBusy> snapshot;
  bool is_claimed = false;  // A thread is at work on it.
  bool is_handed_over = false;
  std::optional<Clock::time_point> next_look;  // For the service's answer, or for another try.
};

// The variant that serves one problem size.
struct Tiled {
  Values parameters;
  Launch launch;
  std::shared_ptr<Entry> entry;
};

// A registered kernel.
struct Entry {
  const Cache* owner = nullptr;
  Terms terms;
  Launch launch;  // Its program, kernel, terms and space; and the arguments that the space gives.
  ProgramId program_id;
  Handle<cl_program> program;  // With parameters, the reference variant's.

  Plans plans;  // Found without the lock.
  std::mutex mutex;
  uint32_t readings = 0;
  std::vector<std::unique_ptr<Kernel::State>> pool;
  std::map<Shape, Sighting> sightings;
  std::map<Size, Values> winners;  // By problem size.
  std::map<Size, std::shared_ptr<const Tiled>> tiled;

  bool is_given(size_t index) const {
    return index < launch.arguments.size() &&
           std::holds_alternative<LocalArgument>(launch.arguments[index]);
  }
  Config config(const Shape& shape) const {
    Config found = launch.config(program_id);
    found.shape = shape;
    return found;
  }
};

// From the pool, with only the arguments that the space gives.
std::unique_ptr<Kernel::State> borrow(const std::shared_ptr<Entry>& entry);

}  // namespace lwstune
