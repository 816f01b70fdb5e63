#include "common/result_text.hpp"
#include "store/database/acl_rows.hpp"
#include "store/database/filter.hpp"
#include "store/database/layered_store.hpp"
#include "store/database/records.hpp"
#include "store/formats/json.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/report/listing.hpp"
#include "tuner/report/table.hpp"

namespace lwstune {
namespace {

int list_binaries(const Invocation& call, const LayeredStore& stores, const Filter& filter) {
  Json list = Json::array();
  Table table({"device", "program", ">size", ">build time", ""});
  for (const BinaryEntry& entry : stores.binaries()) {
    if (!filter.picks(entry.device)) continue;
    list.push_back({{"device", entry.device},
                    {"program_id", entry.program},
                    {"bytes", entry.size.count},
                    {"build_ns", entry.build_time.count()},
                    {"superseded", entry.is_superseded}});
    table.add({entry.device.text, entry.program.text, format_bytes(entry.size),
               format_duration(entry.build_time), entry.is_superseded ? "superseded" : ""});
  }
  print(call.has("json") ? dump(list, 2) + '\n' : table.text());
  return 0;
}

int list(const Invocation& call) {
  const LayeredStore stores = LayeredStore::read(call.settings);
  const std::vector<DeviceFacts> devices = stores.devices();
  const Filter filter(devices, stored_device_choice(call.settings), call.text("kernel"));
  if (call.has("binaries")) return list_binaries(call, stores, filter);
  std::vector<Result> results = effective_results(
      call.has("superseded") ? Store::read(call.settings.store).superseded_results()
                             : stores.results());
  const bool is_empty = results.empty() && !call.has("superseded");
  std::erase_if(results, [&](const Result& result) { return !filter.picks(result); });
  sort_heaviest_first(results);
  if (call.has("json")) {
    print(dump(results_json(results, devices), 2) + '\n');
    return 0;
  }
  size_t acl_count = 0;
  stores.each([&](const Store& store) {
    for (const DeviceFacts& device : devices)
      acl_count += filter.picks(device.id) ? acl_rows(store, device.id).size() : 0;
  });
  if (acl_count > 0) {
    say(fmt::format("{} imported for a scheduler's ids; lwstune export FILE.csv writes them out",
                    counted(acl_count, "size")));
  } else if (is_empty) {
    say(no_results_text(call.settings));
  } else if (results.empty()) {
    say("no result matches");
  }
  for (const DeviceFacts& device : devices) {
    std::vector<Result> own = results;
    std::erase_if(own, [&](const Result& result) { return result.device != device.id; });
    if (own.empty()) continue;
    print(fmt::format("{}\n{}\n", printable(device_text(device)), results_text(own)));
    stores.each([&](const Store& store) {
      for (const Ranking& ranking : filter.any_kernel() && !call.has("superseded")
                                        ? rankings_of(store, device.id)
                                        : std::vector<Ranking>{})
        print(ranking_text(ranking) + '\n');
    });
  }
  print(reasons_text(results));
  return 0;
}

}  // namespace

Command list_command() {
  return {"list",
          "Show the stored results",
          Operands::none,
          "store shipped-store device",
          {kernel_option,
           {"binaries", "", "Show the stored binaries instead"},
           {"superseded", "", "Show the results for earlier code instead"},
           json_option},
          list};
}

}  // namespace lwstune
