#include "store/formats/t4_file.hpp"

#include <fmt/chrono.h>

#include "common/result_text.hpp"
#include "store/formats/json.hpp"

namespace lwstune {

std::string format_t4(const Result& result, const Landscape& landscape) {
  constexpr std::array invalidities{"correct",     "runtime", "compile", "runtime",
                                    "correctness", "runtime", "timeout"};
  const auto milliseconds = [](Duration time) { return ratio(time, std::chrono::milliseconds(1)); };
  Json rows = Json::array();
  for (const auto& [candidate, status, samples] : landscape.timings) {
    Json configuration = parameters_json(candidate);
    if (!candidate.variant) configuration = {{"local_work_size", candidate_text(candidate)}};
    std::vector<double> times;
    for (const Duration sample : samples) times.push_back(milliseconds(sample));
    Json measurements = Json::array();
    if (!samples.empty())
      measurements.push_back(
          {{"name", "time"}, {"value", milliseconds(median(samples))}, {"unit", "ms"}});
    rows.push_back({{"timestamp",
                     fmt::format("{:%FT%TZ}", fmt::gmtime(result.date.time_since_epoch().count()))},
                    {"configuration", configuration},
                    {"times", {{"runtimes", times}}},
                    {"invalidity", invalidities.at(static_cast<size_t>(status))},
                    {"correctness", status == Status::ok ? 1 : 0},
                    {"measurements", measurements},
                    {"objectives", Json::array({"time"})}});
  }
  return dump({{"schema_version", "1.0.0"},
               {"metadata", {{"timeunit", "milliseconds"}}},
               {"results", rows}},
              2) +
         '\n';
}

}  // namespace lwstune
