

#include "store/database/filter.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/report/side_by_side.hpp"

namespace lwstune {
namespace {

constexpr int regression_status = 3;

void add_sides(const fs::path& file, const std::string& device, const Invocation& call,
               std::vector<Side>& sides) {
  const Store store = Store::read(file);
  const Filter filter(store.devices(), device, call.text("kernel"));
  const std::vector<Result> results = effective_results(store.results());
  for (const DeviceFacts& facts : store.devices()) {
    Side side{file, store, facts, results};
    std::erase_if(side.results, [&](const Result& result) {
      return result.device != facts.id || !filter.picks(result);
    });
    if (!side.results.empty()) sides.push_back(std::move(side));
  }
}

int compare(const Invocation& call) {
  const auto threshold =
      call.has("threshold") ? std::optional(call.parsed("threshold", parse_percent)) : std::nullopt;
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
  if (sides.size() < 2)
    fail(
        "there is nothing to compare with; name two stores, or import another device's into this "
        "one");
  const SideBySide comparison(std::move(sides), threshold);
  print(call.has("json") ? comparison.json() : comparison.text());
  if (threshold && comparison.common() == 0)
    fail("no launch was timed on both sides, so the threshold checks nothing");
  if (comparison.regressions() == 0) return 0;
  say(fmt::format("{} of more than {:g}%", counted(comparison.regressions(), "regression"),
                  100 * *threshold));
  return regression_status;
}

}  // namespace

Command compare_command() {
  return {"compare",
          "Show devices, drivers or stores side by side",
          Operands::sides,
          "store device",
          {{"threshold", "PERCENT", "Exit with 3 if a launch is slower by more than this"},
           kernel_option,
           json_option},
          compare};
}

}  // namespace lwstune
