#include "store/database/supersede.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "store/database/records.hpp"

namespace lwstune {
namespace {

// What a command launched of the kernels that have one name, or of one kernel's code.
struct Launched {
  std::map<std::string, ProgramId> programs;  // By code.
  std::set<std::string, std::less<>> sources;
  std::set<Size> globals;

  void add(const Config& config) {
    programs.emplace(config.code(), config.program);
    sources.emplace(source_part(config.code()));
    if (!config.is_rule()) globals.insert(config.shape.global);
  }

  // Other input often gives a kernel other options, or another generated source, but then mostly
  // other global work sizes too.
  bool replaces(const Launched& earlier) const {
    if (sources.contains(*earlier.sources.begin()))
      return std::ranges::includes(globals, earlier.globals);
    return std::ranges::any_of(earlier.globals,
                               [&](const Size& global) { return globals.contains(global); });
  }
};

}  // namespace

void supersede(const Store& store, const std::string& command,
               const std::vector<Result>& launches) {
  const Database& database = store.database();
  std::map<std::pair<DeviceId, std::string>, Launched> now;
  std::set<ProgramId> programs;
  for (const Result& launch : launches) {
    now[{launch.device, launch.config.kernel}].add(launch.config);
    programs.insert({launch.config.program, launch.config.old_program});
  }
  const auto mark = [&](const Result& result, Date date, const ProgramId& program) {
    database.run(
        "UPDATE results SET (superseded, program) = (?, ?) WHERE device = ? AND config_id = ?",
        date.time_since_epoch().count(), program.text, result.device.text, result.config_id.text);
  };
  const auto is_current = [&](const Result& result) {
    const auto found = now.find({result.device, result.config.kernel});
    return found != now.end() && (result.config.kernel_id.empty()
                                      ? programs.contains(result.config.program)
                                      : found->second.programs.contains(result.config.code()));
  };
  for (const Result& result : store.superseded_results()) {
    if (is_current(result)) mark(result, {}, result.config.program);
  }

  std::vector<Result> stored = store.results_of_command(command);
  std::erase_if(stored, [&](const Result& result) {
    return result.is_superseded() || !now.contains({result.device, result.config.kernel});
  });
  std::map<std::tuple<DeviceId, std::string, std::string>, Launched> before;
  for (const Result& result : stored)
    before[{result.device, result.config.kernel, result.config.code()}].add(result.config);
  const Date date = today();
  for (const Result& result : stored) {
    const Config& config = result.config;
    const Launched& own = now.at({result.device, config.kernel});
    if (is_current(result) && !programs.contains(config.program)) {
      mark(result, {}, own.programs.at(config.code()));
    } else if (!is_current(result) &&
               own.replaces(before.at({result.device, config.kernel, config.code()}))) {
      mark(result, date, config.program);
      if (!result.candidate_program.empty())
        put_record(store, {result.device, RecordKind::superseded, result.candidate_program.text});
    } else {
      continue;
    }
    if (!programs.contains(config.program))
      put_record(store, {result.device, RecordKind::superseded, config.program.text});
  }
}

}  // namespace lwstune
