#pragma once

#include "store/formats/acl_file.hpp"
#include "tuner/library/search_runner.hpp"

namespace lwstune {

// Implements `Tuner::tune`: local work sizes keyed by the caller's own ids, imported or searched.
class Jobs {
 public:
  Jobs(TunerState& state, SearchRunner& searches) : state_(state), searches_(searches) {
    read_stores();
  }

  Size tune(std::string_view id, const Job& job);
  std::optional<Size> lookup(std::string_view id) const;
  std::optional<int32_t> batch_modifier(std::string_view id) const;
  SizeTable table() const;
  void import(const SizeTable& sizes);
  void read_stores();

 private:
  const AclRow* imported(std::string_view id) const;
  std::optional<Size> known(std::string_view id, const Job& job, const Terms& terms,
                            bool must_be_settled) const;

  TunerState& state_;
  SearchRunner& searches_;
  mutable std::mutex mutex_;
  std::map<std::string, AclRow, std::less<>> imported_;
  std::map<std::string, Result, std::less<>> tuned_;
};

}  // namespace lwstune
