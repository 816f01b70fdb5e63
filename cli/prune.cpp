#include "store/prune.hpp"

#include "cli/command.hpp"
#include "runtime/devices.hpp"
#include "store/filter.hpp"
#include "store/json.hpp"

namespace lwstune {
namespace {

std::vector<DeviceId> unwanted_devices(const Invocation& call,
                                       const std::vector<DeviceFacts>& stored) {
  std::vector<DeviceId> ids;
  if (call.has("stale")) {
    open_loader();
    std::vector<DeviceFacts> present;
    for (const Device& device : all_devices()) present.push_back(device.facts);
    ids = stale_devices(stored, present);
  }
  // Only the flag: a variable that was set for tuning must not delete anything.
  if (call.flags.contains("LWSTUNE_DEVICE")) {
    const Filter filter(stored, stored_device_choice(call.settings));
    for (const DeviceFacts& facts : stored) {
      if (filter.picks(facts.id)) ids.push_back(facts.id);
    }
  }
  return ids;
}

int prune_store(const Invocation& call) {
  PruneRules rules{.dry_run = call.has("dry-run")};
  if (call.has("max-size")) rules.size = call.parsed("max-size", parse_bytes);
  if (call.has("older-than")) {
    rules.before = today() - std::chrono::ceil<std::chrono::seconds>(
                                 call.parsed("older-than", parse_duration));
  }
  if (!rules.size && !rules.before && !call.has("stale") &&
      !call.flags.contains("LWSTUNE_DEVICE")) {
    rules.size = call.settings.store_limit;
  }
  require_store(call.settings);
  const Store store = Store::open(call.settings.store);
  rules.devices = unwanted_devices(call, store.devices());
  const PruneReport report = prune(store, rules);
  print(
      call.has("json")
          ? dump({{"results", report.results},
                  {"landscapes", report.landscapes},
                  {"binaries", report.binaries},
                  {"bytes_before", report.before.count},
                  {"bytes_after", report.after.count},
                  {"dry_run", rules.dry_run}}) +
                '\n'
          : fmt::format("{} {}, {} and {}: {} -> {}.\n", rules.dry_run ? "Would remove" : "Removed",
                        counted(report.results, "result"), counted(report.landscapes, "landscape"),
                        counted(report.binaries, "binary"), format_bytes(report.before),
                        format_bytes(report.after)));
  return 0;
}

}  // namespace

Command prune_command() {
  return {"prune",
          "Remove what any of the options picks; with none, shrink the store to --store-limit",
          Operands::none,
          "store device store-limit",
          {{"max-size", "BYTES", "Shrink to this size: binaries go first, oldest first"},
           {"older-than", "TIME", "Remove what was stored longer ago, such as 30d"},
           {"stale", "", "Remove what belongs to earlier drivers of this machine's devices"},
           {"dry-run", "", "Only say what would go"},
           json_option},
          prune_store};
}

}  // namespace lwstune
