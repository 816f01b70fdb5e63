#include "tuner/report/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/element.hpp"
#include "common/lower.hpp"
#include "common/result_text.hpp"
#include "common/text.hpp"
#include "store/database/records.hpp"
#include "store/formats/json.hpp"
#include "tuner/report/listing.hpp"
#include "tuner/report/table.hpp"

namespace lwstune {
namespace {

// "a, b and c".
std::string listed(const std::vector<std::string>& parts) {
  if (parts.size() < 2) return parts.empty() ? "" : parts.front();
  return fmt::format("{} and {}", fmt::join(parts.begin(), parts.end() - 1, ", "), parts.back());
}

// Names a kernel's arguments by its stored signature, where there is one.
class ArgumentNames {
 public:
  ArgumentNames(const Result& result, const LayeredStore& stores) {
    const auto analysis = stores.first(
        [&](const Store& store) { return find_analysis(store, result.device, result.config); });
    if (analysis) parameters_ = analysis->parameters;
  }

  std::string name(uint32_t index) const {
    return index < parameters_.size() && !parameters_[index].name.empty()
               ? parameters_[index].name
               : fmt::format("argument {}", index);
  }

  std::string values(const std::map<uint32_t, std::string>& scalars) const {
    std::vector<std::string> parts;
    for (const auto& [index, bytes] : scalars) {
      const auto type =
          index < parameters_.size() ? vector_type(parameters_[index].type) : std::nullopt;
      const Element by_size = bytes.size() == 8       ? Element::i64
                              : bytes.size() % 4 == 0 ? Element::i32
                              : bytes.size() == 2     ? Element::i16
                                                      : Element::i8;
      const Element element = type ? type->first : by_size;
      std::vector<long double> numbers;
      for (size_t at = 0;
           at + size_of(element) <= bytes.size() && (!type || numbers.size() < type->second);
           at += size_of(element))
        numbers.push_back(decode(element, &bytes[at]));
      const std::string text = fmt::format("{:.0f}", fmt::join(numbers, ", "));
      parts.push_back(
          fmt::format("{} = {}", name(index), numbers.size() > 1 ? '(' + text + ')' : text));
    }
    return listed(parts);
  }

 private:
  std::vector<Parameter> parameters_;
};

std::vector<std::string> source_edits(const Specialization& copy, const Result& result,
                                      const ArgumentNames& names) {
  std::vector<std::string> edits;
  std::vector<std::string> pointers;
  for (const uint32_t index : copy.restricted) pointers.push_back(names.name(index));
  if (!pointers.empty()) edits.push_back("add `restrict` to " + listed(pointers));
  if (!copy.constants.empty())
    edits.push_back("compile with " + names.values(copy.constants) + " as constants");
  if (copy.constants.empty() && copy.has_constant_range)
    edits.emplace_back("compile with the global work size as a constant");
  if (copy.unroll > 0)
    edits.push_back(fmt::format("put `#pragma unroll {}` before the innermost loops", copy.unroll));
  if (copy.items > 1)
    edits.push_back(fmt::format(
        "let each work-item do {} {} along axis {}", copy.items,
        copy.is_interleaved ? "items, a work-group apart," : "neighbouring items", copy.axis));
  if (copy.has_virtual_ids && !result.config.shape.baseline.is_null() &&
      result.candidate.local != result.config.shape.baseline)
    edits.emplace_back("index by global id alone");
  const Size range =
      lower({.global = result.config.shape.global}, result.candidate).range(0).global;
  if (range != result.config.shape.global)
    edits.push_back(fmt::format("launch {} work-items, with a bounds check", range.text()));
  return edits;
}

// Empty if nothing won.
std::string edit_text(const Result& result, const ArgumentNames& names) {
  if (result.outcome != Outcome::tuned) return {};
  const Candidate& winner = result.candidate;
  std::vector<std::string> edits = winner.specialization
                                       ? source_edits(*winner.specialization, result, names)
                                       : std::vector<std::string>{};
  if (winner.variant) edits.push_back("build with " + defines_text(winner));
  if (winner.batch)
    edits.push_back(fmt::format("set Arm's batch-size modifier to {}", *winner.batch));
  if (winner.local != result.config.shape.baseline) {
    edits.push_back(
        fmt::format("launch with a local work size of {}{}",
                    winner.local.is_null() ? "NULL" : winner.local.text(),
                    result.is_split() ? ", and the edges that are left over apart" : ""));
  }
  std::string text = fmt::format("{}", fmt::join(edits, "; "));
  return fmt::format("{}: {:.2f}x", text, result.comparison.gain());
}

std::vector<Timing> timings_of(const Result& result, const LayeredStore& stores) {
  std::vector<Timing> timings = stores.landscape(result.device, result.config_id, result.guards)
                                    .value_or(Landscape{})
                                    .timings;
  std::ranges::stable_sort(timings, {}, [](const Timing& timing) {
    return std::pair(timing.status != Status::ok || timing.samples.empty(), median(timing.samples));
  });
  return timings;
}

std::string remark(const Timing& timing, const Result& result) {
  if (timing.status != Status::ok) return std::string(status_text(timing.status));
  if (result.outcome == Outcome::tuned && timing.candidate == result.candidate) return "winner";
  return !timing.candidate.batch && !timing.candidate.specialization && !timing.candidate.variant &&
                 timing.candidate.local == result.config.shape.baseline
             ? "baseline"
             : "";
}

}  // namespace

std::string candidates_text(const std::vector<Result>& results, const LayeredStore& stores) {
  const std::vector<DeviceFacts> devices = stores.devices();
  std::string text;
  for (const Result& result : results) {
    const ArgumentNames names(result, stores);
    const auto device = std::ranges::find(devices, result.device, &DeviceFacts::id);
    text += printable(fmt::format("{}, global work size {}, on {}", result.label(),
                                  global_text(result.config),
                                  device != devices.end() ? device->name : result.device.text)) +
            '\n';
    if (!result.guards.scalars.empty())
      text += printable("Where " + names.values(result.guards.scalars)) + ".\n";
    const std::string edit = edit_text(result, names);
    text += printable(edit.empty()
                          ? fmt::format("Left alone: {}{}", explain(result.reason).sentence,
                                        result.detail.empty() ? "" : " (" + result.detail + ")")
                          : "To get this without lwstune, " + edit) +
            ".\n";
    if (result.candidate.specialization)
      text += fmt::format("A local work size alone gains {:.2f}x, and the rewrites {:.2f}x more.\n",
                          result.size_gain, result.comparison.gain() / result.size_gain);

    const std::vector<Timing> timings = timings_of(result, stores);
    Table table({"local work size", result.candidate.variant ? "parameters" : "rewrites", ">time",
                 ">speed", ">samples", ""});
    for (const Timing& timing : timings) {
      const Duration time = median(timing.samples);
      const Candidate& candidate = timing.candidate;
      table.add({timing.status == Status::unbuilt && candidate.specialization
                     ? ""
                     : candidate_text({.local = candidate.local,
                                       .cover = candidate.cover,
                                       .batch = candidate.batch}),
                 rewrites_text(candidate) + values_text(candidate), time_text(time),
                 time > Duration{} && result.baseline_time() > Duration{}
                     ? fmt::format("{:.2f}x", ratio(result.baseline_time(), time))
                     : "",
                 std::to_string(timing.samples.size()), remark(timing, result)});
    }
    text += timings.empty() ? "\n" : '\n' + table.text() + '\n';
  }
  return std::string(trimmed(text)) + '\n';
}

Json timings_json(const Result& result, const LayeredStore& stores) {
  Json list = Json::array();
  for (const auto& [candidate, status, samples] : timings_of(result, stores)) {
    list.push_back({{"local", candidate.local},
                    {"split", candidate.cover == Cover::split},
                    {"batch", candidate.batch ? Json(*candidate.batch) : Json()},
                    {"parameters", parameters_json(candidate)},
                    {"specialization", specialization_json(candidate)},
                    {"status", status},
                    {"median_ns", samples.empty() ? Json() : Json(median(samples).count())},
                    {"samples", samples.size()}});
  }
  return list;
}

std::string candidates_json(const std::vector<Result>& results, const LayeredStore& stores) {
  Json list = results_json(results, stores.devices());
  for (size_t at = 0; at < results.size(); ++at) {
    const std::string edit = edit_text(results[at], {results[at], stores});
    list[at]["edit"] = edit.empty() ? Json() : Json(edit);
    list[at]["candidates"] = timings_json(results[at], stores);
  }
  return dump(list, 2) + '\n';
}

}  // namespace lwstune
