#include "tuner/transform/copy_choices.hpp"

#include <algorithm>

namespace lwstune {
namespace {

// A GPU needs about this many work-items for each compute unit to hide its memory's latency.
constexpr size_t items_to_fill = 512;

Specialization with_items(Specialization copy, uint32_t axis, uint32_t items,
                          bool is_interleaved = false) {
  copy.axis = axis;
  copy.items = items;
  copy.is_interleaved = is_interleaved;
  return copy;
}

Specialization with_unroll(Specialization copy, uint32_t unroll) {
  copy.unroll = unroll;
  return copy;
}

}  // namespace

std::vector<Specialization> first_copies(const PossibleRewrites& possible,
                                         const DeviceFacts& device, Level level) {
  const Specialization& all = possible.all;
  const bool is_cpu = device.type == DeviceType::cpu;
  // A CPU driver compiles again for each size, and vectorizes across work-items by itself.
  const bool is_brief = level <= Level::fast || (is_cpu && level == Level::normal);

  std::vector<Specialization> copies;
  if (!all.restricted.empty())
    copies.push_back({.restricted = all.restricted, .memory = all.memory});
  if (is_cpu && all.has_virtual_ids && level > Level::fast)
    copies.emplace_back(all).has_virtual_ids = false;
  copies.push_back(all);
  if (possible.may_unroll && !(is_cpu && is_brief)) copies.push_back(with_unroll(all, 16));
  if (possible.may_unroll && !is_brief) copies.push_back(with_unroll(all, 64));

  const size_t spare =
      !possible.may_merge_items
          ? 0
          : possible.global.items() / (device.compute_units * (is_cpu ? 1 : items_to_fill));
  for (uint32_t axis = 0; all.has_virtual_ids && axis < possible.global.dims(); ++axis) {
    for (const uint32_t items : {2U, 4U}) {
      const bool is_wanted = is_brief ? items == 4 && axis + 1 == possible.global.dims() : true;
      // Neighbours along the first axis belong in neighbouring lanes of a GPU.
      if (is_wanted && items <= possible.global[axis] && items <= spare)
        copies.push_back(with_items(all, axis, items, axis == 0 && !is_cpu));
    }
  }
  if (all.has_virtual_ids && !is_brief && spare >= 4 && possible.global[0] >= 4)
    copies.push_back(with_items(all, 0, 4, is_cpu));
  copies.erase(std::unique(copies.begin(), copies.end()), copies.end());
  return copies;
}

std::vector<Specialization> further_copies(const PossibleRewrites& possible,
                                           const Specialization& leader) {
  std::vector<Specialization> copies;
  if (leader.items == 4 && possible.global[leader.axis] >= 8)
    copies.push_back(with_items(leader, leader.axis, 8, leader.is_interleaved));
  if (leader.items > 1 && possible.may_unroll) copies.push_back(with_unroll(leader, 16));
  if (leader.unroll == 16) copies.push_back(with_unroll(leader, 8));
  if (leader.unroll != 0) copies.push_back(with_unroll(leader, 32));
  return copies;
}

}  // namespace lwstune
