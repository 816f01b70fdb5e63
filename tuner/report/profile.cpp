#include "tuner/report/profile.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "common/result_text.hpp"
#include "common/text.hpp"
#include "store/formats/json.hpp"
#include "tuner/report/table.hpp"

namespace lwstune {
namespace {

constexpr size_t most_rows = 25;
constexpr double heavy_share = 0.02;

Duration median_of(const std::vector<Stamps>& all, Duration (Stamps::*part)() const) {
  std::vector<Duration> times;
  for (const Stamps& stamps : all) times.push_back((stamps.*part)());
  return median(std::move(times));
}

std::string state_text(const Result& result) {
  if (result.outcome == Outcome::pending) return "not tuned";
  return std::string(result.outcome == Outcome::tuned ? "tuned" : explain(result.reason).words);
}

using Rules = std::map<std::tuple<DeviceId, std::string, std::string>, std::vector<Result>>;

// `rules` keeps those that have been read.
Result stored_for(const Result& seen, const LayeredStore& stores, Rules& rules) {
  Result result = stores.result_for(seen.device, seen.config).value_or(seen);
  for (const Result& guarded : stores.guarded_results(seen.device, seen.config_id)) {
    if (guarded.outcome == Outcome::tuned) return guarded;
  }
  if (result.outcome != Outcome::pending) return result;
  const auto [place, is_new] =
      rules.try_emplace({seen.device, seen.config.code(), seen.config.kernel});
  if (is_new) place->second = stores.rules_for(seen.device, seen.config);
  for (const Result& rule : place->second) {
    if (rule.config.spans(seen.config.shape)) static_cast<Verdict&>(result) = rule;
  }
  return result;
}

}  // namespace

ProgramProfile::ProgramProfile(const Journal& journal, const LayeredStore& stores, Duration wall)
    : journal_(journal), shares_(TimeShares::of(journal, journal.launches, wall)) {
  std::map<std::pair<size_t, Size>, std::vector<Stamps>> groups;
  for (const TracedLaunch& traced : journal.trace)
    groups[{traced.launch, traced.local}].push_back(traced.stamps);
  Rules rules;
  for (const auto& [key, all] : groups) {
    const Result& seen = journal.launches[key.first];
    Row row{stored_for(seen, stores, rules),
            key.second,
            all.size(),
            {},
            median_of(all, &Stamps::run),
            median_of(all, &Stamps::in_queue),
            median_of(all, &Stamps::in_submission)};
    for (const Stamps& stamps : all) row.total += stamps.run();
    total_ += row.total;
    rows_.push_back(std::move(row));
  }
  for (size_t at = 0; at < journal.launches.size(); ++at) {
    const Result& seen = journal.launches[at];
    const auto group = groups.lower_bound({at, Size()});
    if (seen.usage.launches > 0 && (group == groups.end() || group->first.first != at))
      untimed_.emplace_back(stored_for(seen, stores, rules)).usage = seen.usage;
  }
  std::ranges::stable_sort(rows_, std::greater(), &Row::total);
  for (const Row& row : rows_)
    untuned_shares_[row.result.config.kernel] +=
        row.result.outcome == Outcome::pending ? share(row) : 0;
}

// Judged by kernel, since many configurations that each take little time can add up.
bool ProgramProfile::wants_tuning(const Row& row) const {
  return row.result.outcome == Outcome::pending &&
         untuned_shares_.at(row.result.config.kernel) >= heavy_share;
}

std::string ProgramProfile::text() const {
  Table table({"kernel", "global", "local", ">launches", ">total", ">share", ">median", ">queued",
               ">submit", "store"});
  double folded = 0;
  std::string untuned;
  std::set<std::string> named;
  for (const Row& row : rows_) {
    const Result& result = row.result;
    const std::string& kernel = result.config.kernel;
    if (wants_tuning(row) && named.insert(kernel).second)
      untuned += fmt::format("{}{} ({:.0f}%)", untuned.empty() ? "" : ", ", printable(kernel),
                             100 * untuned_shares_.at(kernel));
    if (static_cast<size_t>(&row - rows_.data()) >= most_rows) {
      folded += share(row);
      continue;
    }

    table.add({kernel, result.config.shape.global.text(), size_text(row.local),
               std::to_string(row.launches), format_duration(row.total),
               fmt::format("{:.1f}%", 100 * share(row)), format_duration(row.median),
               format_duration(row.queued), format_duration(row.submitted), state_text(result)});
  }
  for (const Result& result : std::span(untimed_).first(std::min(untimed_.size(), most_rows))) {
    table.add({result.config.kernel, result.config.shape.global.text(), "",
               std::to_string(result.usage.launches), "not timed", "", "", "", "",
               state_text(result)});
  }
  std::string text = table.text();
  if (rows_.size() > most_rows)
    text += fmt::format("and {} more with {:.1f}% of the time; --json shows all\n",
                        rows_.size() - most_rows, 100 * folded);
  text += fmt::format("\n{} took {} on the device. Queued and submit are median delays.\n",
                      counted(journal_.trace.size(), "launch"), format_duration(total_));
  text += time_shares_text(shares_);
  return untuned.empty()
             ? text
             : text + fmt::format("Heavy and not tuned: {}. Run lwstune tune.\n", untuned);
}

std::string ProgramProfile::json() const {
  Json list = Json::array();
  for (const Row& row : rows_) {
    const Result& result = row.result;
    list.push_back({{"device", result.device},
                    {"config_id", result.config_id},
                    {"kernel", result.config.kernel},
                    {"global", result.config.shape.global},
                    {"local", row.local},
                    {"launches", row.launches},
                    {"total_ns", row.total.count()},
                    {"share", share(row)},
                    {"median_ns", row.median.count()},
                    {"queued_ns", row.queued.count()},
                    {"submit_ns", row.submitted.count()},
                    {"outcome", result.outcome},
                    {"wants_tuning", wants_tuning(row)}});
  }
  Json untimed = Json::array();
  for (const Result& result : untimed_) {
    untimed.push_back({{"device", result.device},
                       {"config_id", result.config_id},
                       {"kernel", result.config.kernel},
                       {"global", result.config.shape.global},
                       {"launches", result.usage.launches},
                       {"outcome", result.outcome}});
  }
  return dump({{"launches", journal_.trace.size()},
               {"total_ns", total_.count()},
               {"program", time_shares_json(shares_)},
               {"kernels", list},
               {"untimed", untimed}}) +
         '\n';
}

}  // namespace lwstune
