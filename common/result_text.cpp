#include "common/result_text.hpp"

#include "common/text.hpp"

namespace lwstune {

std::string size_text(const Size& local) {
  return local.is_null() ? "driver" : local.text();
}

std::string values_text(const Values& values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

std::string winner_text(const Result& result) {
  if (result.outcome != Outcome::tuned) return {};
  return size_text(result.candidate.local) + (result.is_split() ? " split" : "");
}

std::string gain_text(const Comparison& comparison) {
  return fmt::format("{:.2f}x ({:.2f} to {:.2f})", comparison.gain(), comparison.gain_low,
                     comparison.gain_high);
}

std::string verdict_text(const Result& result) {
  constexpr size_t longest_detail = 40;
  if (result.outcome == Outcome::tuned)
    return gain_text(result.comparison) + (result.trusted ? ", trusted" : "");
  const bool is_short = !result.detail.empty() && result.detail.size() <= longest_detail &&
                        !contains(result.detail, "\n");
  return fmt::format("{}{}{}", result.outcome == Outcome::pending ? "pending: " : "",
                     name_of(result.reason), is_short ? " (" + result.detail + ")" : "");
}

std::string decision_text(const Result& result) {
  std::string choice =
      result.candidate.variant ? values_text(result.candidate.parameters()) : winner_text(result);
  const std::string verdict =
      is_fault(result.reason) ? fmt::format("{}: {:.200}", name_of(result.reason), result.detail)
                              : verdict_text(result);
  return printable(fmt::format("{} {}: {}{}{}", result.label(), result.config.shape.global.text(),
                               choice, choice.empty() ? "" : ", ", verdict));
}

}  // namespace lwstune
