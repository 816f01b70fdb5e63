#include "tuner/report/summary.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/report/listing.hpp"

namespace lwstune {
namespace {

std::string device_section(const std::vector<Result>& results, Duration total, size_t most_rows) {
  // Do not replace a single row with an "and 1 more" line.
  if (results.size() - 1 <= most_rows) return results_text(results, total);
  const auto fold = results.begin() + static_cast<ptrdiff_t>(most_rows);
  const std::vector<Result> rest(fold, results.end());
  const double share = total > Duration{} ? ratio(Payoff::of(rest).before, total) : 0;
  return results_text({results.begin(), fold}, total) +
         fmt::format(
             "and {} more with {:.1f}% of the time, {} of them tuned; lwstune list shows all\n",
             rest.size(), 100 * share, std::ranges::count(rest, Outcome::tuned, &Result::outcome));
}

}  // namespace

std::string payoff_text(const std::vector<Result>& results) {
  const Payoff payoff = Payoff::of(results);
  if (const std::optional<uint64_t> runs = payoff.runs_to_repay()) {
    return fmt::format(
        "Device time of one run, from replays: {} -> {}, {:.2f}x{}. The {} of tuning is repaid "
        "after "
        "{}.",
        format_duration(payoff.before), format_duration(payoff.after), payoff.gain(),
        payoff.after_sizes != payoff.after
            ? fmt::format(" ({:.2f}x from sizes alone)", ratio(payoff.before, payoff.after_sizes))
            : "",
        format_duration(payoff.cost), counted(*runs, "run"));
  }
  const auto unmeasured = static_cast<size_t>(std::ranges::count_if(
      results, [](const Result& result) { return result.outcome < Outcome::baseline_best; }));
  // A winner can save nothing here only because the program's own times are missing.
  if (std::ranges::count(results, Outcome::tuned, &Result::outcome) > 0)
    return "The gain for one run is not known, since the program's launches were not timed.";
  if (unmeasured == 0) return "Nothing to gain: every launch was measured, and keeps its own size.";
  return fmt::format(
      "No gain so far: {} of {} could not be tuned, and every launch keeps its own size.",
      unmeasured, counted(results.size(), "launch"));
}

std::string trial_text(const Trial& trial) {
  return fmt::format(
      "In {} itself, over {} pairs of runs: {} in device time, {} in wall time{}.", trial.program,
      trial.wall_time.pairs, gain_text(trial.device_time), gain_text(trial.wall_time),
      trial.withdrawn > 0
          ? fmt::format("; {} lost there and withdrawn", counted(trial.withdrawn, "size"))
          : "");
}

Payoff Payoff::of(const std::vector<Result>& results) {
  Payoff payoff;
  for (const Result& result : results) {
    payoff.before += result.usage.time;
    payoff.after += scaled(result.usage.time, 1 / result.comparison.gain());
    payoff.after_sizes +=
        scaled(result.usage.time,
               1 / (result.candidate.specialization ? result.size_gain : result.comparison.gain()));
    payoff.cost += result.cost;
  }
  return payoff;
}

std::optional<uint64_t> Payoff::runs_to_repay() const {
  if (after >= before) return std::nullopt;
  return static_cast<uint64_t>(std::max(1.0, std::ceil(ratio(cost, before - after))));
}

std::string closing_table(std::vector<Result> results, const std::vector<DeviceFacts>& devices,
                          size_t most_rows) {
  sort_heaviest_first(results);
  const Payoff payoff = Payoff::of(results);
  std::string text;
  for (const DeviceFacts& device : devices) {
    std::vector<Result> own = results;
    std::erase_if(own, [&](const Result& result) { return result.device != device.id; });
    if (own.empty()) continue;
    text += fmt::format("\n{}, driver {}\n", printable(device.name), printable(device.driver));
    text += device_section(own, payoff.before, most_rows);
  }
  return text + '\n' + reasons_text(results) + payoff_text(results) + '\n';
}

}  // namespace lwstune
