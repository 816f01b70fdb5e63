#pragma once

#include <shared_mutex>

#include "tuner/library/entry.hpp"
#include "tuner/library/programs.hpp"

namespace lwstune {

// Kernels by name, each with what the stores know of it.
class Registry {
 public:
  Registry(Cache& cache, Programs& programs) : cache_(cache), programs_(programs) {}

  void add(const KernelSpec& spec);
  // Throws for an unknown name.
  std::shared_ptr<Entry> find(std::string_view name) const;
  std::vector<std::shared_ptr<Entry>> all() const;

  // Takes up every result that needs no more tuning.
  void read_stores(Entry& entry);
  // Makes a result the plan of its configuration.
  const Plan* learn(Entry& entry, const Result& result) const;

  // The tuned parameters, or with `nearest` those of the nearest problem that are valid here.
  std::optional<Values> parameters(Entry& entry, const Size& problem) const;
  std::shared_ptr<const Tiled> tiled(Entry& entry, const Size& problem);

 private:
  std::shared_ptr<Entry> make_entry(Launch launch, const ProgramSpec& to_build, const Terms& terms);

  Cache& cache_;
  Programs& programs_;
  mutable std::shared_mutex mutex_;
  std::map<std::string, std::shared_ptr<Entry>, std::less<>> entries_;
};

}  // namespace lwstune
