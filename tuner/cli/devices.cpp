#include "common/opencl/device_info.hpp"
#include "store/formats/json.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/report/table.hpp"

namespace lwstune {
namespace {

Json traits_json(const DeviceInfo& info) {
  return {{"family", info.family},
          {"mali_architecture", info.mali},
          {"adreno_generation", info.adreno_generation},
          {"tier", info.tier},
          {"preferred_multiple", info.preferred_multiple},
          {"local_memory_bytes", info.local_memory_bytes},
          {"cache_bytes", info.cache_bytes},
          {"max_image", info.max_image},
          {"fp16", info.has_fp16},
          {"int8_dot", info.has_int8_dot},
          {"sub_groups", info.has_sub_groups},
          {"svm", info.has_svm},
          {"non_uniform_groups", info.has_non_uniform_groups},
          {"queue_priorities", info.has_queue_priorities},
          {"prefers_images", info.prefers_images}};
}

std::vector<std::string> traits_row(size_t index, const DeviceInfo& info) {
  std::string family(name_of(info.family));
  if (info.mali != MaliArchitecture::none) family += fmt::format(" {}", name_of(info.mali));
  if (info.adreno_generation != 0) family += fmt::format(" {}xx", info.adreno_generation);
  if (info.tier != Tier::none) family += fmt::format(", {} tier", name_of(info.tier));
  const auto word = [](bool has) { return has ? "yes" : "no"; };
  return {"",
          std::to_string(index),
          family,
          info.max_axes.text(),
          std::to_string(info.preferred_multiple),
          format_bytes({info.local_memory_bytes}),
          word(info.has_fp16),
          word(info.has_int8_dot),
          word(info.has_sub_groups),
          word(info.has_svm),
          word(info.has_non_uniform_groups),
          info.prefers_images ? "images" : "buffers"};
}

int devices(const Invocation& call) {
  open_loader();
  const std::vector<Device> all = all_devices();
  const Device chosen = choose_device(all, call.settings.device);
  Json list = Json::array();
  Table table(
      {"", ">index", "device", "type", ">units", ">group", ">memory", "platform", "driver", "id"});
  Table traits({" ", ">index", "family", "axes", ">multiple", ">local", "fp16", "int8 dot",
                "sub-groups", "svm", "non-uniform", "suits"});
  for (size_t index = 0; index < all.size(); ++index) {
    const DeviceFacts& facts = all[index].facts;
    const DeviceInfo info = inspect(all[index]);
    const bool is_chosen = all[index].handle == chosen.handle;
    list.push_back({{"index", index}, {"chosen", is_chosen}});
    list.back().update(Json(facts));
    list.back().update(traits_json(info));
    table.add({is_chosen ? "*" : "", std::to_string(index), facts.name,
               std::string(name_of(facts.type)), std::to_string(facts.compute_units),
               std::to_string(facts.limits.max_group), format_bytes(facts.memory), facts.platform,
               facts.driver, facts.id.text});
    traits.add(traits_row(index, info));
  }
  print(call.has("json") ? dump(list, 2) + '\n' : table.text() + '\n' + traits.text());
  return 0;
}

}  // namespace

Command devices_command() {
  return {"devices",      "Show the OpenCL devices; * marks the one that would be used",
          Operands::none, "store device",
          {json_option},  devices};
}

}  // namespace lwstune
