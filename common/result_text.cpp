#include "common/result_text.hpp"

#include <fmt/format.h>

#include "common/lower.hpp"
#include "common/text.hpp"

namespace lwstune {

std::string size_text(const Size& local) {
  return local.is_null() ? "driver" : local.text();
}

std::string values_text(const Candidate& candidate) {
  std::string text;
  for (const auto& [name, value] : candidate.parameters())
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, candidate.variant->text_of(name));
  return text;
}

std::string defines_text(const Candidate& candidate) {
  return std::string(trimmed(lower({}, candidate).program({}).options));
}

std::string rewrites_text(const Candidate& candidate) {
  if (!candidate.specialization) return {};
  const Specialization& copy = *candidate.specialization;
  std::vector<std::string> rewrites;
  if (!copy.restricted.empty()) rewrites.emplace_back("restrict");
  if (!copy.constants.empty() || copy.has_constant_range) rewrites.emplace_back("constants");
  if (copy.has_virtual_ids && copy.items == 1) rewrites.emplace_back("virtual ids");
  if (copy.items > 1)
    rewrites.push_back(fmt::format("{} items in {}", copy.items, "xyz"[copy.axis % 3]));
  if (copy.unroll > 0) rewrites.push_back(fmt::format("unroll {}", copy.unroll));
  return fmt::format("{}", fmt::join(rewrites, ", "));
}

std::string candidate_text(const Candidate& candidate) {
  if (candidate.specialization)
    return size_text(candidate.local) + " + " + rewrites_text(candidate);
  return size_text(candidate.local) + (candidate.cover == Cover::split ? " split" : "") +
         (candidate.batch ? fmt::format(" batch {:+}", *candidate.batch) : "");
}

std::string global_text(const Config& config) {
  return (config.is_rule() ? config.span_start().text() + " to " : "") + config.shape.global.text();
}

std::string winner_text(const Result& result) {
  return result.outcome == Outcome::tuned ? candidate_text(result.candidate) : "";
}

std::string gain_text(const Comparison& comparison) {
  return fmt::format("{:.2f}x ({:.2f} to {:.2f})", comparison.gain(), comparison.gain_low,
                     comparison.gain_high);
}

std::string verdict_text(const Result& result, bool in_words) {
  constexpr size_t longest_detail = 40;
  if (result.outcome == Outcome::tuned)
    return gain_text(result.comparison) + (result.trusted ? ", trusted" : "");
  const bool is_short = !result.detail.empty() && result.detail.size() <= longest_detail &&
                        result.reason != Reason::no_source && !contains(result.detail, "\n");
  return fmt::format("{}{}{}", result.outcome == Outcome::pending ? "pending: " : "",
                     in_words ? explain(result.reason).words : name_of(result.reason),
                     is_short ? " (" + result.detail + ")" : "");
}

std::string decision_text(const Result& result) {
  std::string choice =
      result.candidate.variant ? values_text(result.candidate) : winner_text(result);
  const std::string verdict =
      is_fault(result.reason) ? fmt::format("{}: {:.200}", name_of(result.reason), result.detail)
                              : verdict_text(result, false);
  return printable(fmt::format("{} {}: {}{}{}", result.label(), global_text(result.config), choice,
                               choice.empty() ? "" : ", ", verdict));
}

std::string_view status_text(Status status) {
  constexpr std::array troubles{"",
                                "refused by the driver",
                                "does not compile",
                                "no timestamps",
                                "changes the output",
                                "crashed",
                                "hung"};
  return troubles.at(static_cast<size_t>(status));
}

std::string ranking_text(const Ranking& ranking) {
  std::vector<std::string> parts;
  for (const auto& [name, status, time, is_tuned] : ranking.alternatives)
    parts.push_back(
        fmt::format("{} ({}{})", name,
                    status == Status::ok ? format_duration(time) : std::string(status_text(status)),
                    status == Status::ok && !is_tuned ? ", dropped early" : ""));
  return printable(fmt::format("{}: chose {}{}{}", ranking.operation, parts.front(),
                               parts.size() > 1 ? " over " : "",
                               fmt::join(parts.begin() + 1, parts.end(), ", ")));
}

}  // namespace lwstune
