#include "store/database/prune.hpp"

#include "common/opencl/devices.hpp"
#include "store/database/filter.hpp"
#include "store/formats/json.hpp"
#include "tuner/cli/command.hpp"

namespace lwstune {
namespace {

// A bare 30 could be days or seconds, and the wrong guess would empty the store.
template <auto Parse>
auto with_unit(const std::string& text) {
  const auto amount = Parse(text);
  if (text != "0" && text.find_first_not_of("0123456789. ") == std::string::npos)
    fail("'{}' needs a unit, as in 30d or 100M", text);
  return amount;
}

int prune_store(const Invocation& call) {
  PruneRules rules{.dry_run = call.has("dry-run")};
  if (call.has("max-size")) rules.size = call.parsed("max-size", with_unit<parse_bytes>);
  if (call.has("older-than"))
    rules.before = today() - std::chrono::ceil<std::chrono::seconds>(
                                 call.parsed("older-than", with_unit<parse_duration>));
  // Only --device counts: an LWSTUNE_DEVICE that was set for tuning must not delete anything.
  const bool has_device = call.flags.contains("LWSTUNE_DEVICE");
  const bool is_narrowed = has_device || call.has("kernel");
  if (is_narrowed && (rules.size || call.has("stale")))
    fail<UsageError>(
        "--max-size and --stale are for the whole store, and do not go with --device or --kernel");
  if (is_narrowed && call.has("superseded"))
    fail<UsageError>(
        "--superseded is for the whole store, and does not go with --device or --kernel");
  const bool is_plain = !rules.size && !rules.before && !is_narrowed && !call.has("stale");
  rules.superseded = is_plain || call.has("superseded");
  if (is_plain && !call.has("superseded")) rules.size = call.settings.store_limit;

  require_store(call.settings);
  const Store store = Store::open(call.settings.store);
  rules.filter = Filter(store.devices(), has_device ? stored_device_choice(call.settings) : "",
                        call.text("kernel"));
  if (call.has("stale")) {
    std::vector<DeviceFacts> present;
    for (const Device& device : present_devices()) present.push_back(device.facts);
    rules.devices = stale_devices(store.devices(), present);
  }
  for (const DeviceFacts& facts : store.devices()) {
    if (has_device && !rules.before && !call.has("kernel") && rules.filter.picks(facts.id))
      rules.devices.push_back(facts.id);
  }
  const PruneReport report = prune(store, rules);
  if (report.is_over_size)
    say("imported rows and the library's records alone pass that size, so nothing was removed for "
        "it; see --kernel and --device");
  print(call.has("json")
            ? dump({{"results", report.results},
                    {"landscapes", report.landscapes},
                    {"binaries", report.binaries},
                    {"acl_rows", report.acl_rows},
                    {"bytes_before", report.before.count},
                    {"bytes_after", report.after.count},
                    {"dry_run", rules.dry_run}}) +
                  '\n'
            : fmt::format(
                  "{} {}{}, {} and {}: {} -> {}.\n", rules.dry_run ? "Would remove" : "Removed",
                  report.acl_rows > 0 ? counted(report.acl_rows, "ACL row") + ", " : "",
                  counted(report.results, "result"), counted(report.landscapes, "landscape"),
                  counted(report.binaries, "binary"), format_bytes(report.before),
                  format_bytes(report.after)));
  return 0;
}

}  // namespace

Command prune_command() {
  return {"prune",
          "Remove by age, device, kernel, size or stale driver; by default what is superseded, or "
          "over --store-limit",
          Operands::none,
          "store device store-limit",
          {{"max-size", "BYTES", "Shrink to this size: binaries go first, oldest first"},
           {"older-than", "TIME", "Remove what was stored longer ago, such as 30d"},
           {"stale", "", "Remove what belongs to earlier drivers of this machine's devices"},
           {"superseded", "", "Remove what belongs to code that a later pass saw replaced"},
           kernel_option,
           {"dry-run", "", "Only say what would go"},
           json_option},
          prune_store};
}

}  // namespace lwstune
