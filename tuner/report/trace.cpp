#include "tuner/report/trace.hpp"

#include <algorithm>
#include <map>

#include "common/result_text.hpp"
#include "store/formats/json.hpp"

namespace lwstune {
namespace {

double microseconds(Duration time) {
  return ratio(time, std::chrono::microseconds(1));
}

struct Track {
  size_t number = 0;
  Duration busy_until{};
};

struct Queue {
  size_t number = 0;
  Duration offset{};  // From the device's clock to the host's.
  std::vector<Track> tracks{};
};

}  // namespace

std::string trace_text(const Journal& journal) {
  std::vector<TracedLaunch> launches = journal.trace;
  std::map<std::pair<uint32_t, uint64_t>, Queue> queues;
  for (const TracedLaunch& traced : launches) {
    const Duration offset = traced.enqueued - traced.stamps.queued;
    Queue& queue =
        queues.try_emplace({traced.process, traced.queue}, Queue{queues.size() + 1, offset})
            .first->second;
    queue.offset = std::min(queue.offset, offset);
  }
  Duration start = Duration::max();
  for (const TracedLaunch& traced : launches)
    start =
        std::min(start, traced.stamps.queued + queues.at({traced.process, traced.queue}).offset);
  std::ranges::stable_sort(launches, {},
                           [](const TracedLaunch& traced) { return traced.stamps.started; });

  std::string events;
  const auto add = [&](const Json& event) {
    events.append(events.empty() ? "" : ",\n").append(dump(event));
  };
  size_t track_count = 0;
  for (const TracedLaunch& traced : launches) {
    const Config& config = journal.launches[traced.launch].config;
    const Stamps& stamps = traced.stamps;
    Queue& queue = queues.at({traced.process, traced.queue});
    auto track = std::ranges::find_if(
        queue.tracks, [&](const Track& other) { return other.busy_until <= stamps.started; });
    if (track == queue.tracks.end()) {
      track = queue.tracks.insert(track, {++track_count});
      const std::string more =
          queue.tracks.size() > 1 ? fmt::format(", overlap {}", queue.tracks.size() - 1) : "";
      add({{"ph", "M"},
           {"name", "thread_name"},
           {"pid", traced.process},
           {"tid", track->number},
           {"args", {{"name", fmt::format("OpenCL queue {}{}", queue.number, more)}}}});
    }
    track->busy_until = stamps.started + stamps.run();
    add({{"ph", "X"},
         {"name", config.kernel},
         {"cat", "kernel"},
         {"pid", traced.process},
         {"tid", track->number},
         {"ts", microseconds(stamps.started + queue.offset - start)},
         {"dur", microseconds(stamps.run())},
         {"args",
          {{"global", config.shape.global.text()},
           {"local", size_text(traced.local)},
           {"queued_us", microseconds(stamps.in_queue())},
           {"submit_us", microseconds(stamps.in_submission())}}}});
  }
  return "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n" + events + "\n]}\n";
}

}  // namespace lwstune
