#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "common/names.hpp"

namespace lwstune {

// Why a launch or a build was left as its caller made it. The names are stored and printed.
enum class Reason : uint8_t {
  none,
  // The analysis could not show that another local work size is safe. --trust waives these.
  not_shape_free,
  no_source,
  unpinned_include,
  // The kernel or an argument cannot be captured or tuned.
  required_size,
  linked_program,
  special_program,
  svm_argument,
  pipe_argument,
  interop_argument,
  unknown_pointer,
  shared_image,
  own_tuning,
  recorded,
  // Found by replaying and timing the launch.
  build_failed,
  baseline_failed,
  not_repeatable,
  no_timer,
  output_differs,
  nothing_changed,
  cannot_vary,
  no_gain,
  loses_elsewhere,
  loses_in_program,
  // Work that is left for a later pass.
  out_of_time,
  too_noisy,
  out_of_memory,
  worker_killed,
  not_tuned_yet,
  capture_limit,
  shape_limit,
  not_captured,
  not_chosen,
  no_device,
  bad_workload,
  // Builds that were not served from the store.
  no_binary,
  several_devices,
  time_macro,
  binary_rejected,
  count_
};

constexpr size_t reason_count = static_cast<size_t>(Reason::count_);

struct Explanation {
  std::string_view name;
  std::string_view words;  // For a table's cell.
  std::string_view sentence;
  std::string_view remedy;  // Empty where there is none.
};

const Explanation& explain(Reason reason);
const std::array<std::string_view, reason_count>& names(Reason);

inline bool waived_by_trust(Reason reason) {
  return reason >= Reason::not_shape_free && reason <= Reason::unpinned_include;
}

// Whether the launch or its workload file is broken, as opposed to just not tunable.
inline bool is_fault(Reason reason) {
  return reason == Reason::build_failed || reason == Reason::baseline_failed ||
         reason == Reason::bad_workload;
}

// Whether other work was using the device, so that a retry may succeed.
inline bool is_temporary(Reason reason) {
  return reason == Reason::too_noisy || reason == Reason::out_of_memory ||
         reason == Reason::worker_killed;
}

inline bool leaves_pending(Reason reason) {
  return reason >= Reason::out_of_time && reason <= Reason::bad_workload;
}

// Whether a specialized copy may still gain where a local work size alone ended with this reason.
inline bool leaves_room_for_copy(Reason reason) {
  return reason == Reason::none || reason == Reason::not_shape_free ||
         reason == Reason::required_size || reason == Reason::no_gain ||
         reason == Reason::loses_elsewhere;
}

}  // namespace lwstune
