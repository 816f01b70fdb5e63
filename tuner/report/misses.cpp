#include "tuner/report/misses.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace lwstune {
namespace {

// What the stores have of the kernels of one name.
class StoredKernel {
 public:
  StoredKernel(const std::string& name, const LayeredStore& stores) {
    stores.each([&](const Store& store) {
      for (const Result& result : store.results_of_kernel(name)) {
        if (result.config.terms.empty() || result.config.is_rule())
          codes_[{result.device, result.config.code()}][result.config.shape] =
              result.outcome != Outcome::pending;
      }
    });
    for (const DeviceFacts& device : stores.devices()) device_names_[device.id] = device.name;
  }

  Difference difference(const Result& launch, const std::string& device_name) {
    const Config& config = launch.config;
    Difference closest = Difference::not_tuned;
    for (const auto& [key, shapes] : codes_) {
      const auto& [device, code] = key;
      const bool is_same_code = code == config.code() || code == config.old_program.text;
      if (device == launch.device && is_same_code) return in_shape(config.shape, shapes);
      if (device != launch.device && !has_device(launch.device))
        closest = std::min(closest, device_names_[device] == device_name ? Difference::driver
                                                                         : Difference::device);
      if (device == launch.device)
        closest =
            std::min(closest, source_part(code) == source_part(config.code()) ? Difference::options
                                                                              : Difference::source);
    }
    return closest;
  }

 private:
  using Shapes = std::map<Shape, bool>;  // Whether each has a verdict.

  bool has_device(const DeviceId& device) const {
    const auto found = codes_.lower_bound({device, ""});
    return found != codes_.end() && found->first.first == device;
  }

  static Difference in_shape(const Shape& shape, const Shapes& shapes) {
    if (const auto found = shapes.find(shape); found != shapes.end())
      return found->second ? Difference::settings : Difference::not_tuned;
    const auto next = shapes.lower_bound({shape.global});
    return next != shapes.end() && next->first.global == shape.global &&
                   next->first.baseline != shape.baseline
               ? Difference::local_size
               : Difference::global_size;
  }

  std::map<std::pair<DeviceId, std::string>, Shapes> codes_;
  std::map<DeviceId, std::string> device_names_;
};

}  // namespace

std::vector<Miss> explain_misses(const Journal& journal, const LayeredStore& stores) {
  std::map<std::string, StoredKernel> kernels;
  std::vector<Miss> misses;
  for (const Result& launch : journal.launches) {
    const auto device = std::ranges::find(journal.devices, launch.device, &DeviceFacts::id);
    StoredKernel& stored =
        kernels.try_emplace(launch.config.kernel, launch.config.kernel, stores).first->second;
    misses.push_back(
        {launch, stored.difference(launch, device != journal.devices.end() ? device->name : "")});
  }
  std::ranges::stable_sort(misses, std::greater(),
                           [](const Miss& miss) { return miss.launch.usage.launches; });
  return misses;
}

}  // namespace lwstune
