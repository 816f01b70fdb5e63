#include "cli/command.hpp"
#include "report/listing.hpp"
#include "report/table.hpp"
#include "store/json.hpp"
#include "store/recording.hpp"
#include "tuner/search/recorded_meter.hpp"
#include "tuner/search/search.hpp"

namespace lwstune {
namespace {

// By the medians of all the recorded samples.
double share_of_best(const Landscape& recorded, const Size& local) {
  const Duration own = median(recorded.find(local)->samples);
  return own > Duration{} ? ratio(recorded.best_time(), own) : 0;
}

int replay(const Invocation& call) {
  const Recording recording = read_recording(call.operands.front());
  Json list = Json::array();
  Table table(
      {"kernel", "global", "local", ">gain", ">of best", ">sizes", ">launches", ">device time"});
  Random seeds(call.settings.seed);
  for (const auto& [kernel, shape, recorded] : recording.launches) {
    RecordedMeter meter(recorded, seeds.next());
    const Finding found = search(recorded_problem(recording.device, shape, recorded), meter,
                                 call.settings.level, call.settings.seed);
    const Landscape& run = found.landscape;
    const double share = share_of_best(recorded, found.local);
    list.push_back({{"kernel", kernel},
                    {"global", shape.global},
                    {"local", found.local},
                    {"candidates", run.timings.size()},
                    {"launches", run.launches()},
                    {"device_ns", run.device_time().count()},
                    {"reason", found.reason == Reason::none ? Json() : Json(found.reason)},
                    {"gain", found.comparison.gain()},
                    {"share_of_best", share}});
    table.add({kernel, shape.global.text(), size_text(found.local),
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
