#include "tuner/report/throughput.hpp"

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "tuner/report/listing.hpp"

namespace lwstune {
namespace {

std::string giga(double rate) {
  return rate > 0 ? fmt::format("{:.{}f}", rate / 1e9, rate < 1e11 ? 1 : 0) : "";
}
std::string share(double rate, double peak, std::string_view above) {
  if (rate <= 0 || peak <= 0) return {};
  return rate > 1.05 * peak ? std::string(above)
                            : fmt::format("{:.0f}%", 100 * std::min(1.0, rate / peak));
}

}  // namespace

Peaks achieved(const Result& result) {
  const double seconds = ratio(result.comparison.tuned, std::chrono::seconds(1));
  return seconds > 0 ? Peaks{static_cast<double>(result.work.traffic.count) / seconds,
                             result.work.flops / seconds}
                     : Peaks{};
}

std::string peaks_text(const Peaks& peaks) {
  return fmt::format("Measured peaks: {} GB/s and {} GFLOP/s.", giga(peaks.bytes),
                     giga(peaks.flops));
}

std::string bench_text(const DeviceFacts& device, std::vector<Result> results,
                       const std::optional<Peaks>& peaks) {
  std::ranges::stable_sort(results, {}, [](const Result& result) {
    return std::pair(result.config.kernel, result.config.shape.global.items());
  });
  const Peaks top = peaks.value_or(Peaks{});
  Table table({"kernel", "global", ">baseline", "tuned", ">time", "gain", ">GB/s", ">of peak",
               ">GFLOP/s", ">of peak"});
  double log_gains = 0;
  for (const Result& result : results) {
    const Peaks own = achieved(result);
    const Comparison& times = result.comparison;
    log_gains += std::log(times.gain());
    table.add({result.label(), result.config.shape.global.text(), time_text(times.baseline),
               winner_text(result), time_text(times.tuned), verdict_text(result), giga(own.bytes),
               share(own.bytes, top.bytes, "in cache"), giga(own.flops),
               share(own.flops, top.flops, "above")});
  }
  return fmt::format(
      "\n{}\n{}\n{}{}\n{}{:.2f}x over {}, as a geometric mean.\n"
      "Times are event timestamps, taken afresh and in turn with each workload's own baseline.\n"
      "The peaks are those of a large copy and of fp32 multiply-adds. GB/s counts the bytes that "
      "a\n"
      "kernel must move, and one that beats the copy has its data in a cache.\n",
      printable(device_text(device)), peaks ? peaks_text(*peaks) + '\n' : "", table.text(),
      parameters_text(results), reasons_text(results),
      std::exp(log_gains / static_cast<double>(results.size())), counted(results.size(), "launch"));
}

}  // namespace lwstune
