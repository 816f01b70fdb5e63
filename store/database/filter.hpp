#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/device.hpp"
#include "common/result.hpp"

namespace lwstune {

// The results that a user asked for by --device and --kernel. Empty text picks everything.
class Filter {
 public:
  // Throws if `device` is given and matches none of `known`.
  Filter(const std::vector<DeviceFacts>& known, std::string_view device, std::string kernel = {})
      : any_device_(device.empty()), kernel_(std::move(kernel)) {
    std::string names;
    for (const DeviceFacts& facts : known) {
      if (matches_device(facts, device)) devices_.insert(facts.id);
      names += fmt::format("\n  {}  {}", facts.id.text, facts.name);
    }
    if (!any_device_ && devices_.empty()) {
      fail("the store has no device that matches '{}'; it has:{}", device,
           names.empty() ? " none" : names);
    }
  }

  bool any_kernel() const { return kernel_.empty(); }
  bool picks(const DeviceId& device) const { return any_device_ || devices_.contains(device); }
  bool picks_id(std::string_view id) const { return contains(id, kernel_); }
  bool picks(const Result& result) const {
    return picks(result.device) &&
           (contains(result.config.kernel, kernel_) || contains(result.label(), kernel_));
  }

 private:
  bool any_device_;
  std::set<DeviceId> devices_;
  std::string kernel_;
};

}  // namespace lwstune
