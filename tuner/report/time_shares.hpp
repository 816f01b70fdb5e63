#pragma once

#include <nlohmann/json_fwd.hpp>

#include "store/spool/journal.hpp"

namespace lwstune {

// Where one run of a program spent its wall time. The parts may overlap, as on several queues.
struct TimeShares {
  Duration wall{};  // Without what capturing cost.
  Duration kernels{};
  Duration builds{};
  Duration transfers{};
  Duration stalled{};

  static TimeShares of(const Journal& journal, const std::vector<Result>& launches, Duration wall);
};

std::string time_shares_text(const TimeShares& shares);
nlohmann::ordered_json time_shares_json(const TimeShares& shares);

}  // namespace lwstune
