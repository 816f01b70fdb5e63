#pragma once

#include "tuner/library/sweeper.hpp"

namespace lwstune {

// Sizes by a scheduler's own ids, and the searches that its callbacks run.
class Jobs {
 public:
  Jobs(Cache& cache, Sweeper& sweeper) : cache_(cache), sweeper_(sweeper) { read_stores(); }

  Size tune(std::string_view id, const Job& job);
  std::optional<Size> lookup(std::string_view id) const;
  SizeTable table() const;
  void import(const SizeTable& sizes);
  void read_stores();

 private:
  std::optional<Size> imported(std::string_view id) const;
  std::optional<Size> known(std::string_view id, const Job& job, const Terms& terms,
                            bool must_be_settled) const;

  Cache& cache_;
  Sweeper& sweeper_;
  mutable std::mutex mutex_;
  std::map<std::string, Size, std::less<>> imported_;
  std::map<std::string, Result, std::less<>> tuned_;
};

}  // namespace lwstune
