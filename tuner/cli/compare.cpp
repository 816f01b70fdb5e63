

#include "store/database/filter.hpp"

#include <algorithm>

#include "store/database/layered_store.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/report/side_by_side.hpp"

namespace lwstune {
namespace {

void add_sides(const fs::path& file, const std::string& device, const Invocation& call,
               std::vector<Side>& sides) {
  const Store store = Store::read(file);
  const Filter filter(store.devices(), device, call.text("kernel"));
  const std::vector<Result> results = LayeredStore({store}).results();
  for (const DeviceFacts& facts : store.devices()) {
    Side side{file, store, facts, results};
    std::erase_if(side.results, [&](const Result& result) {
      return result.device != facts.id || !filter.picks(result);
    });
    if (!side.results.empty()) sides.push_back(std::move(side));
  }
}

// What a store held before the pass that last superseded any of its results; nothing if none has.
std::optional<Side> before_update(Side side, const Invocation& call) {
  std::vector<Result> replaced = side.store.superseded_results();
  const Filter filter({}, "", call.text("kernel"));
  std::erase_if(replaced, [&](const Result& result) {
    return result.device != side.device.id || !filter.picks(result);
  });
  if (replaced.empty()) return std::nullopt;
  const Date update = std::ranges::max(replaced, {}, &Result::superseded).superseded;
  std::erase_if(replaced, [&](const Result& result) { return result.superseded != update; });
  std::erase_if(side.results, [&](const Result& result) {
    return std::ranges::any_of(replaced, [&](const Result& old) {
      return old.config.kernel == result.config.kernel && old.command == result.command;
    });
  });
  side.results.insert(side.results.end(), replaced.begin(), replaced.end());
  side.source += ", before its last update";
  return side;
}

int compare(const Invocation& call) {
  const auto threshold =
      call.has("threshold") ? std::optional(call.parsed("threshold", parse_percent)) : std::nullopt;
  const ReportFormat format = report_format(call);
  const std::string device = stored_device_choice(call.settings);
  std::vector<Side> sides;
  if (call.operands.empty()) add_sides(call.settings.store, device, call, sides);
  for (const std::string& operand : call.operands) {
    const size_t before = sides.size();
    const bool is_file = fs::exists(operand);
    if (!is_file && (contains(operand, "/") || operand.ends_with(".db")))
      fail("there is no store at {}", operand);
    is_file ? add_sides(operand, device, call, sides)
            : add_sides(call.settings.store, operand, call, sides);
    if (sides.size() == before)
      fail("{} has no results{}", operand,
           call.has("kernel") || !device.empty() ? " that match" : "");
  }
  if (const auto earlier = sides.size() == 1 ? before_update(sides.front(), call) : std::nullopt)
    sides.insert(sides.begin(), *earlier);
  if (sides.size() < 2)
    fail(
        "there is nothing to compare with; name two stores, or import another device's into this "
        "one");
  const std::vector<Pairing> pairings = pair_sides(sides, threshold);
  const std::string text = format_comparison(pairings, threshold, format);
  call.has("output") ? write_output(call, "output", text) : print(text);
  size_t regressions = 0;
  for (const Pairing& pairing : pairings) regressions += pairing.regressions();
  if (threshold && std::ranges::all_of(pairings, &std::vector<Match>::empty, &Pairing::matches))
    fail("no launch was timed on both sides, so the threshold checks nothing");
  if (regressions == 0) return 0;
  say(fmt::format("{} of more than {:g}%", counted(regressions, "regression"), 100 * *threshold));
  return failed_check_status;
}

}  // namespace

Command compare_command() {
  return {"compare",
          "Show devices, drivers or stores side by side",
          Operands::sides,
          "store device",
          {{"threshold", "PERCENT", "Exit with 3 if a launch is slower by more than this"},
           output_option,
           format_option,
           kernel_option,
           json_option},
          compare};
}

}  // namespace lwstune
