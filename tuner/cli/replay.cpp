#include "store/formats/json.hpp"
#include "store/formats/recording.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/report/listing.hpp"
#include "tuner/report/table.hpp"
#include "tuner/search/recorded_meter.hpp"
#include "tuner/search/search.hpp"

namespace lwstune {
namespace {

// The best recorded time divided by the candidate's, as medians of all the recorded samples.
double share_of_best(const Landscape& recorded, const Candidate& candidate) {
  const Duration own = median(recorded.find(candidate)->samples);
  return own > Duration{} ? ratio(recorded.best_time(), own) : 0;
}

int replay(const Invocation& call) {
  const RecordedTimings recording = read_recording(call.operands.front());
  Json list = Json::array();
  Table table(
      {"kernel", "global", "local", ">gain", ">of best", ">sizes", ">launches", ">device time"});
  Random seeds(call.settings.seed);
  for (const auto& [kernel, shape, recorded] : recording.launches) {
    RecordedMeter meter(recorded, seeds.next());
    const SearchResult found = search(recorded_problem(recording.device, shape, recorded), meter,
                                      call.settings.level, call.settings.seed);
    const Landscape& run = found.landscape;
    const double share = share_of_best(recorded, found.candidate);
    list.push_back({{"kernel", kernel},
                    {"global", shape.global},
                    {"local", found.candidate.local},
                    {"candidates", run.timings.size()},
                    {"launches", run.launches()},
                    {"device_ns", run.device_time().count()},
                    {"reason", found.reason == Reason::none ? Json() : Json(found.reason)},
                    {"gain", found.comparison.gain()},
                    {"share_of_best", share}});
    table.add({kernel, shape.global.text(), size_text(found.candidate.local),
               fmt::format("{:.2f}x", found.comparison.gain()), fmt::format("{:.3f}", share),
               std::to_string(run.timings.size()), std::to_string(run.launches()),
               format_duration(run.device_time())});
  }
  print(call.has("json") ? dump(list, 2) + '\n' : table.text());
  return 0;
}

}  // namespace

Command replay_command() {
  return {"replay",           "Run the search on recorded landscapes, with no device",
          Operands::one_file, "store level seed",
          {json_option},      replay};
}

}  // namespace lwstune
