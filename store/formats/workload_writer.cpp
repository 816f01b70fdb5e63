#include "store/formats/image_names.hpp"
#include "store/formats/json.hpp"
#include "store/formats/workload_file.hpp"

namespace lwstune {
namespace {

std::string memory_name(size_t index) {
  return fmt::format("m{}", index);
}

Json describe(const Memory& memory) {
  Json json = {{"buffer", memory.element}, {"count", memory.size.count / size_of(memory.element)}};
  if (const auto& image = memory.image) {
    json = {{"image", name_of_constant(Vocabulary::image_type, image->type)},
            {"size", Size(axes_of(image->type), image->region.data())},
            {"order", name_of_constant(Vocabulary::channel_order, image->channel_order)},
            {"type", name_of_constant(Vocabulary::channel_type, image->channel_type)}};
  }
  const auto& fill = std::get<FileFill>(memory.fill);
  json["flags"] = memory.flags;
  json["fill"] = {{"file", fs::path(fill.path).filename().string()}, {"checksum", fill.checksum}};
  return json;
}

Json describe(NullArgument /*argument*/) {
  return nullptr;
}

Json describe(const ScalarArgument& argument) {
  std::string digits;
  for (const char byte : argument.bytes)
    digits += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  return {{"bytes", digits}};
}

Json describe(const MemoryArgument& argument) {
  Json json = {{"memory", memory_name(argument.index)}};
  if (argument.size.count != 0) {
    json["origin"] = argument.origin.count;
    json["size"] = argument.size.count;
  }
  return json;
}

Json describe(const LocalArgument& argument) {
  return {{"local",
           argument.expression.empty() ? Json(argument.size.count) : Json(argument.expression)}};
}

Json describe(const SamplerArgument& argument) {
  return {{"sampler",
           {{"normalized", argument.normalized},
            {"addressing", name_of_constant(Vocabulary::addressing, argument.addressing)},
            {"filter", name_of_constant(Vocabulary::filter, argument.filter)}}}};
}

Json describe_range(const Launch& launch) {
  Json json = {{"global", launch.global}, {"baseline", launch.baseline}, {"offset", launch.offset}};
  if (launch.fit != Fit::exact) json["fit"] = launch.fit;
  if (!launch.candidates.empty()) json["candidates"] = launch.candidates;
  return json;
}

Json describe_space(const Space& space, const Words& words, const Size& problem) {
  Json json = {{"constraints", space.constraints},
               {"global", space.global},
               {"local", space.local},
               {"reference", space.reference}};
  for (const auto& [name, values] : space.parameters) json["parameters"][name] = values;
  for (const auto& [name, list] : words) {
    json["parameters"][name] = list;
    if (space.reference.contains(name))
      json["reference"][name] = list.at(static_cast<size_t>(space.reference.at(name)));
  }
  for (unsigned axis = 0; axis < problem.dims(); ++axis)
    json["problem"][space.extents[axis]] = problem[axis];
  if (space.tolerance)
    json["tolerance"] = {{"absolute", space.tolerance->absolute},
                         {"relative", space.tolerance->relative}};
  return json;
}

}  // namespace

std::string format_capture(const Launch& launch, std::string_view code_file) {
  const ProgramSpec& program = *launch.program;
  Json json = {{"version", 1},
               {std::string(name_of(program.kind)), code_file},
               {"options", program.options},
               {"directory", program.directory}};

  if (!program.headers.empty()) json["root"] = headers_folder;
  if (program.linking) json["link"] = *program.linking;
  if (!launch.kernel.empty()) {
    json["kernel"] = launch.kernel;
    json.update(launch.space ? describe_space(*launch.space, launch.words, launch.global)
                             : describe_range(launch));
    json["args"] = Json::array();
    for (const Argument& argument : launch.arguments) {
      json["args"].push_back(std::visit([](const auto& kind) { return describe(kind); }, argument));
    }
    for (size_t index = 0; index < launch.memory.size(); ++index) {
      json["memory"][memory_name(index)] = describe(launch.memory[index]);
    }
  }
  if (const auto& from = launch.captured) {
    json["captured"] = {{"device", from->device},
                        {"compute_units", from->compute_units},
                        {"program", from->program},
                        {"kernel", from->kernel},
                        {"build_ns", from->build_time.count()},
                        {"loader", from->origin.loader},
                        {"stack", from->origin.stack.count},
                        {"variables", from->origin.variables}};
    if (!from->properties.empty()) json["captured"]["properties"] = from->properties;
    if (from->batch != 0) json["captured"]["batch"] = from->batch;
    if (from->is_recorded) json["captured"]["recorded"] = true;
  }
  return dump(json, 2) + '\n';
}

}  // namespace lwstune
