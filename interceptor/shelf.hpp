#pragma once

#include <optional>
#include <vector>

#include "interceptor/records.hpp"
#include "store/store.hpp"

namespace lwstune {

// The stores as a host sees them: opened for one build and closed again. A store that cannot be
// read costs one warning and counts as empty.
class Shelf {
 public:
  Shelf();

  void load_plans(PlanBook& book) const;
  std::optional<Source> source_of(const std::string& digest) const;
  // Each store's binary in turn, until `accept` takes one. Returns why none was taken.
  Reason offer_binaries(const DeviceId& device, const ProgramId& program,
                        const std::function<bool(Binary&)>& accept) const;

 private:
  std::vector<Store> stores_;  // Top first.
};

}  // namespace lwstune
