#include "tuner/report/side_by_side.hpp"

#include <cmath>

#include <algorithm>

#include "common/text.hpp"
#include "store/formats/json.hpp"
#include "tuner/report/listing.hpp"

namespace lwstune {
namespace {

bool is_same_choice(const Result& a, const Result& b) {
  return a.candidate.local == b.candidate.local &&
         (!a.candidate.variant || !b.candidate.variant ||
          a.candidate.parameters() == b.candidate.parameters());
}

// The time of `other`'s candidate on this side, divided by that of the side's own winner. Both
// times come from one search, so they are comparable.
std::optional<double> cost_of(const Result& other, const Side& side, const Result& own) {
  if (is_same_choice(other, own)) return 1;
  const std::optional<Landscape> landscape =
      own.candidate.variant ? std::nullopt : side.store.landscape(own.device, own.config_id);
  const auto time = [&](const Candidate& candidate) {
    const Timing* timing = landscape ? landscape->find(candidate) : nullptr;
    return timing != nullptr && timing->status == Status::ok ? median(timing->samples) : Duration{};
  };
  if (time(other.candidate) == Duration{} || time(own.candidate) == Duration{}) return std::nullopt;
  return ratio(time(other.candidate), time(own.candidate));
}

std::string change_text(std::optional<double> factor) {
  return factor ? fmt::format("{:+.1f}%", 100 * (*factor - 1)) : "";
}

}  // namespace

SideBySide::Pairing SideBySide::pair(const Side& before, const Side& after,
                                     std::optional<double> threshold) {
  const auto timed = [](const Side& side) {
    std::map<ConfigId, const Result*> found;
    for (const Result& result : side.results) {
      if (result.best_time() > Duration{}) found[result.config_id] = &result;
    }
    return found;
  };
  const auto earlier = timed(before);
  const auto later = timed(after);
  Pairing pairing{&before, &after};
  for (const auto& [id, result] : later) {
    if (!earlier.contains(id)) continue;
    const Result& old = *earlier.at(id);
    Row row{&old, result, cost_of(old, after, *result), cost_of(*result, before, old)};
    row.is_regression = threshold && row.change() > 1 + *threshold;
    pairing.rows.push_back(row);
  }
  pairing.unmatched = earlier.size() + later.size() - 2 * pairing.rows.size();
  std::ranges::stable_sort(pairing.rows, std::greater(), &Row::change);
  return pairing;
}

SideBySide::SideBySide(std::vector<Side> sides, std::optional<double> threshold)
    : sides_(std::move(sides)) {
  const auto first_like = [&](const Side& side) {
    return &*std::ranges::find(sides_, side.device.name,
                               [](const Side& other) { return other.device.name; });
  };
  const auto has_twin = [&](const Side& side) {
    return std::ranges::count(sides_, &side, first_like) > 1;
  };
  for (const Side& side : sides_) {
    const Side* before = first_like(side);
    if (before == &side && !has_twin(side)) before = &sides_.front();
    if (before != &side) pairings_.push_back(pair(*before, side, threshold));
  }
}

size_t SideBySide::regressions() const {
  size_t count = 0;
  for (const Pairing& pairing : pairings_)
    count += static_cast<size_t>(std::ranges::count(pairing.rows, true, &Row::is_regression));
  return count;
}

size_t SideBySide::common() const {
  size_t count = 0;
  for (const Pairing& pairing : pairings_) count += pairing.rows.size();
  return count;
}

std::string SideBySide::text() const {
  std::string text;
  for (const Pairing& pairing : pairings_) {
    Table table({"kernel", "global", "A's size", ">time", "B's size", ">time", ">change",
                 ">A's size on B", ">B's size on A", ""});
    double logs = 0;
    size_t resized = 0;
    for (const Row& row : pairing.rows) {
      logs += std::log(row.change());
      resized += is_same_choice(*row.before, *row.after) ? 0 : 1;
      table.add({row.before->label(), row.before->config.shape.global.text(),
                 size_text(row.before->candidate.local), time_text(row.before->best_time()),
                 size_text(row.after->candidate.local), time_text(row.after->best_time()),
                 change_text(row.change()), change_text(row.cost_after),
                 change_text(row.cost_before), row.is_regression ? "regression" : ""});
    }
    const auto heading = [](const Side* side) {
      return printable(device_text(side->device) + " in " + side->source);
    };
    text += fmt::format("A: {}\nB: {}\n\n", heading(pairing.before), heading(pairing.after));
    if (!pairing.rows.empty()) {
      text += fmt::format("{}\nB takes {:.2f}x A's time, as a geometric mean; {} changed size. ",
                          table.text(), std::exp(logs / static_cast<double>(pairing.rows.size())),
                          resized);
    }
    text += fmt::format("{} in common, {} on one side only.\n\n",
                        counted(pairing.rows.size(), "launch"), pairing.unmatched);
  }
  return std::string(trimmed(text)) + '\n';
}

std::string SideBySide::json() const {
  const auto optional = [](std::optional<double> number) {
    return number ? Json(*number) : Json();
  };
  const auto describe = [](const Side* side) {
    return Json{{"store", side->source}, {"device", side->device}};
  };
  Json list = Json::array();
  for (const Pairing& pairing : pairings_) {
    Json rows = Json::array();
    for (const Row& row : pairing.rows) {
      rows.push_back({{"config_id", row.before->config_id},
                      {"kernel", row.before->config.kernel},
                      {"global", row.before->config.shape.global},
                      {"a_local", row.before->candidate.local},
                      {"a_ns", row.before->best_time().count()},
                      {"b_local", row.after->candidate.local},
                      {"b_ns", row.after->best_time().count()},
                      {"ratio", row.change()},
                      {"a_size_on_b", optional(row.cost_after)},
                      {"b_size_on_a", optional(row.cost_before)},
                      {"regression", row.is_regression}});
    }
    list.push_back({{"a", describe(pairing.before)},
                    {"b", describe(pairing.after)},
                    {"launches", rows},
                    {"unmatched", pairing.unmatched}});
  }
  return dump(list, 2) + '\n';
}

}  // namespace lwstune
