#include "store/json.hpp"

#include <cstring>

namespace lwstune {
namespace {

Duration duration(const Json& json) {
  return Duration(json.get<int64_t>());
}

}  // namespace

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string pack(const Json& json) {
  std::string bytes;
  Json::to_msgpack(json, bytes);
  return bytes;
}

Json unpack(std::string_view bytes) {
  return Json::from_msgpack(bytes);
}

std::string frame(const Json& json) {
  const std::string body = pack(json);
  const uint64_t size = body.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size) + body;
}

std::optional<Json> take_frame(std::string_view& stream) {
  uint64_t size = 0;
  if (stream.size() < sizeof size) return std::nullopt;
  std::memcpy(&size, stream.data(), sizeof size);
  if (stream.size() - sizeof size < size) return std::nullopt;
  const std::string_view body = stream.substr(sizeof size, size);
  stream.remove_prefix(sizeof size + size);
  return unpack(body);
}

void to_json(Json& json, const Size& size) {
  json = nullptr;
  for (const size_t axis : size) json.push_back(axis);
}

void from_json(const Json& json, Size& size) {
  const auto axes = json.is_null() ? std::vector<size_t>{} : json.get<std::vector<size_t>>();
  size = Size(static_cast<unsigned>(axes.size()), axes.data());
}

void to_json(Json& json, const DeviceFacts& facts) {
  json = {{"id", facts.id},
          {"name", facts.name},
          {"vendor", facts.vendor},
          {"version", facts.version},
          {"platform", facts.platform},
          {"platform_version", facts.platform_version},
          {"driver", facts.driver},
          {"driver_build", facts.driver_build},
          {"type", facts.type},
          {"compute_units", facts.compute_units},
          {"max_work_item_sizes", facts.limits.max_axes},
          {"max_group", facts.limits.max_group},
          {"memory_bytes", facts.memory.count},
          {"max_allocation_bytes", facts.max_allocation.count}};
}

void from_json(const Json& json, DeviceFacts& facts) {
  facts = {json.at("id"),
           json.at("name"),
           json.at("vendor"),
           json.at("version"),
           json.at("platform"),
           json.at("platform_version"),
           json.at("driver"),
           json.at("driver_build"),
           json.at("type"),
           json.at("compute_units"),
           {json.at("max_work_item_sizes").get<Size>(), json.at("max_group")},
           {json.at("memory_bytes").get<uint64_t>()},
           {json.at("max_allocation_bytes").get<uint64_t>()}};
}

void to_json(Json& json, const Comparison& comparison) {
  json = {{"baseline_ns", comparison.baseline.count()},
          {"tuned_ns", comparison.tuned.count()},
          {"gain", comparison.gain()},
          {"gain_low", comparison.gain_low},
          {"gain_high", comparison.gain_high},
          {"pairs", comparison.pairs}};
}

void from_json(const Json& json, Comparison& comparison) {
  comparison = {duration(json.at("baseline_ns")), duration(json.at("tuned_ns")),
                json.at("gain_low"), json.at("gain_high"), json.at("pairs")};
}

void to_json(Json& json, const Clearance& clearance) {
  json = {{"reason", clearance.reason},
          {"construct", clearance.construct},
          {"parameters", clearance.parameters}};
  if (clearance.can_split) json["can_split"] = *clearance.can_split;
}

void from_json(const Json& json, Clearance& clearance) {
  clearance = {json.at("reason"), json.at("construct"), json.at("parameters")};
  if (json.contains("can_split")) clearance.can_split = json["can_split"].get<bool>();
}

void to_json(Json& json, const Peaks& peaks) {
  json = {{"bytes_per_second", peaks.bytes}, {"flops_per_second", peaks.flops}};
}

void from_json(const Json& json, Peaks& peaks) {
  peaks = {json.at("bytes_per_second"), json.at("flops_per_second")};
}

void to_json(Json& json, const Trial& trial) {
  json = {{"command", trial.command},
          {"program", trial.program},
          {"device_time", trial.device_time},
          {"wall_time", trial.wall_time},
          {"withdrawn", trial.withdrawn}};
}

void from_json(const Json& json, Trial& trial) {
  trial = {json.at("command"), json.at("program"), json.at("device_time"), json.at("wall_time"),
           json.at("withdrawn")};
}

Json extras_of(const Result& result) {
  Json json = Json::object();
  if (result.in_program) json["in_program"] = *result.in_program;
  if (const auto& variant = result.variant) {
    json["variant"] = {{"parameters", variant->values},
                       {"global", variant->global},
                       {"program_id", variant->program}};
  }
  if (result.work.traffic.count != 0)
    json["work"] = {{"flops", result.work.flops}, {"bytes", result.work.traffic.count}};
  return json;
}

void read_extras(const Json& json, Result& result) {
  if (json.contains("in_program")) result.in_program = json["in_program"].get<Comparison>();
  if (const auto variant = json.find("variant"); variant != json.end()) {
    result.variant = {variant->at("parameters"), variant->at("global").get<Size>(),
                      variant->at("program_id")};
  }
  if (const auto work = json.find("work"); work != json.end())
    result.work = {work->at("flops"), {work->at("bytes").get<uint64_t>()}};
}

void to_json(Json& json, const Result& result) {
  json = {{"device_id", result.device},
          {"config_id", result.config_id},
          {"program_id", result.config.program},
          {"kernel", result.config.kernel},
          {"global", result.config.shape.global},
          {"has_offset", result.config.shape.has_offset},
          {"baseline_local", result.config.shape.baseline},
          {"local", result.local},
          {"outcome", result.outcome},
          {"reason", result.reason},
          {"detail", result.detail},
          {"terms", result.config.terms},
          {"comparison", result.comparison},
          {"extras", extras_of(result)},
          {"split", result.split},
          {"level", result.level},
          {"trusted", result.trusted},
          {"stack_bytes", result.stack.count},
          {"cost_ns", result.cost.count()},
          {"launches", result.usage.launches},
          {"time_ns", result.usage.time.count()},
          {"capture_bytes", result.capture_bytes.count},
          {"command", result.command},
          {"date", result.date.time_since_epoch().count()}};
}

void from_json(const Json& json, Result& result) {
  json.at("device_id").get_to(result.device);
  json.at("config_id").get_to(result.config_id);
  json.at("program_id").get_to(result.config.program);
  json.at("kernel").get_to(result.config.kernel);
  json.at("global").get_to(result.config.shape.global);
  json.at("has_offset").get_to(result.config.shape.has_offset);
  json.at("baseline_local").get_to(result.config.shape.baseline);
  json.at("local").get_to(result.local);
  json.at("outcome").get_to(result.outcome);
  json.at("reason").get_to(result.reason);
  json.at("detail").get_to(result.detail);
  json.at("terms").get_to(result.config.terms);
  json.at("comparison").get_to(result.comparison);
  read_extras(json.at("extras"), result);
  json.at("split").get_to(result.split);
  json.at("level").get_to(result.level);
  json.at("trusted").get_to(result.trusted);
  json.at("stack_bytes").get_to(result.stack.count);
  result.cost = duration(json.at("cost_ns"));
  result.usage = {json.at("launches"), duration(json.at("time_ns"))};
  json.at("capture_bytes").get_to(result.capture_bytes.count);
  json.at("command").get_to(result.command);
  result.date = Date(std::chrono::seconds(json.at("date").get<int64_t>()));
}

void to_json(Json& json, const Timing& timing) {
  json = {{"local", timing.local}, {"ns", Json::array()}};
  for (const Duration sample : timing.samples) json["ns"].push_back(sample.count());
  if (timing.status != Status::ok) json["status"] = timing.status;
}

void from_json(const Json& json, Timing& timing) {
  timing = {json.at("local").get<Size>(), json.value("status", Status::ok), {}};
  for (const Json& sample : json.at("ns")) timing.samples.push_back(duration(sample));
}

void to_json(Json& json, const Landscape& landscape) {
  json = {{"max_group", landscape.max_group},
          {"preferred_multiple", landscape.preferred_multiple},
          {"timings", landscape.timings}};
}

void from_json(const Json& json, Landscape& landscape) {
  json.at("max_group").get_to(landscape.max_group);
  json.at("preferred_multiple").get_to(landscape.preferred_multiple);
  json.at("timings").get_to(landscape.timings);
}

void to_json(Json& json, const Answer& answer) {
  json = Json::array({answer.error, answer.value});
}

void from_json(const Json& json, Answer& answer) {
  answer = {json.at(0), json.at(1)};
}

}  // namespace lwstune
