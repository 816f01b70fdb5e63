#include "runtime/devices.hpp"

#include "cli/command.hpp"
#include "report/table.hpp"
#include "store/json.hpp"

namespace lwstune {
namespace {

int devices(const Invocation& call) {
  open_loader();
  const std::vector<Device> all = all_devices();
  const Device chosen = choose_device(all, call.settings.device);
  Json list = Json::array();
  Table table(
      {"", ">index", "device", "type", ">units", ">group", ">memory", "platform", "driver", "id"});
  for (size_t index = 0; index < all.size(); ++index) {
    const DeviceFacts& facts = all[index].facts;
    const bool is_chosen = all[index].handle == chosen.handle;
    list.push_back({{"index", index}, {"chosen", is_chosen}});
    list.back().update(Json(facts));
    table.add({is_chosen ? "*" : "", std::to_string(index), facts.name,
               std::string(name_of(facts.type)), std::to_string(facts.compute_units),
               std::to_string(facts.limits.max_group), format_bytes(facts.memory), facts.platform,
               facts.driver, facts.id.text});
  }
  print(call.has("json") ? dump(list, 2) + '\n' : table.text());
  return 0;
}

}  // namespace

Command devices_command() {
  return {"devices",      "Show the OpenCL devices; * marks the one that would be used",
          Operands::none, "store device",
          {json_option},  devices};
}

}  // namespace lwstune
