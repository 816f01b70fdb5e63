#include "tuner/report/time_shares.hpp"

#include <algorithm>

#include "store/formats/json.hpp"

namespace lwstune {

TimeShares TimeShares::of(const Journal& journal, const std::vector<Result>& launches,
                          Duration wall) {
  const auto counted = [&](Counter counter) { return Duration(journal.counts[counter]); };
  TimeShares shares{.builds = counted(Counter::build_ns),
                    .transfers = counted(Counter::transfer_ns),
                    .stalled = journal.stalled};
  for (const Result& launch : launches) shares.kernels += launch.usage.time;
  // Several processes may have captured at once.
  const Duration longest_part = std::max({shares.kernels, shares.builds, shares.transfers});
  shares.wall =
      std::max({wall - counted(Counter::capture_ns), wall / 10, std::min(wall, longest_part)});
  return shares;
}

std::string time_shares_text(const TimeShares& shares) {
  const auto percent = [&](Duration part) {
    return fmt::format("{:.1f}%", 100 * std::min(1.0, ratio(part, shares.wall)));
  };
  const std::string stalls =
      shares.stalled > Duration{}
          ? fmt::format(" Stalled first launches took another {}.", format_duration(shares.stalled))
          : "";
  return fmt::format(
      "Of {} of wall time, kernels took {}, builds {} and transfers {}.{}\nFaster kernels can save "
      "at most the first; stored binaries shorten the second.\n",
      format_duration(shares.wall), percent(shares.kernels), percent(shares.builds),
      percent(shares.transfers), stalls);
}

Json time_shares_json(const TimeShares& shares) {
  return {{"wall_ns", shares.wall.count()},
          {"kernel_ns", shares.kernels.count()},
          {"build_ns", shares.builds.count()},
          {"transfer_ns", shares.transfers.count()},
          {"stalled_ns", shares.stalled.count()}};
}

}  // namespace lwstune
