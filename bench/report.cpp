// How long a report of 10,000 results takes to write.   report [KEEP.html] [--benchmark_...]
#include "tuner/report/report.hpp"

#include "bench/main.hpp"

namespace lwstune {
namespace {

void fill(const Store& store) {
  DeviceFacts device{.name = "Synthetic"};
  device.id = identify(device);
  Landscape landscape;
  for (const Size& local : legal_sizes({256, 256}, {{256, 256, 1}, 256}))
    landscape.timings.push_back(
        {{local}, Status::ok, std::vector(4, Duration(1000 + local.items()))});
  Transaction transaction(store.database());
  store.put(device);
  for (size_t at = 1; at <= 10'000; ++at) {
    Result result = Result::pending(
        device.id, {{"program"}, fmt::format("kernel{}", at % 97), {{256 * at, 256}}});
    result.win({{16, 4}});
    result.comparison = {Duration(2000), Duration(1064), 1.8, 1.9, 4};
    result.usage = {at, Duration(2000 * at)};
    store.put(result);
    store.put(device.id, result.config_id, landscape);
  }
  transaction.commit();
}

}  // namespace

void add_benchmarks(const std::vector<std::string>& operands) {
  static const ScratchFolder scratch;
  const fs::path file = scratch.path() / "store.db";
  fill(Store::open(file));
  for (const std::string_view name : names(ReportFormat{})) {
    add(std::string(name),
        [=](benchmark::State& state) {
          while (state.KeepRunning()) {
            const LayeredStore stores({Store::read(file)});
            const std::string text = format_report(gather_report(stores, {{}, ""}),
                                                   parse_name<ReportFormat>(name), stores);
            write_file(name == "html" && !operands.empty() ? fs::absolute(operands.front())
                                                           : scratch.path() / "report",
                       text);
          }
        })
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  }
}

}  // namespace lwstune
