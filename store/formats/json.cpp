#include "store/formats/json.hpp"

#include <cstring>

namespace lwstune {
namespace {

Duration duration(const Json& json) {
  return Duration(json.get<int64_t>());
}

Date date(const Json& json) {
  return Date(std::chrono::seconds(json.get<int64_t>()));
}

Json scalars_json(const std::map<uint32_t, std::string>& scalars) {
  Json json = Json::array();
  for (const auto& [index, bytes] : scalars)
    json.push_back(Json::array({index, std::vector<uint8_t>(bytes.begin(), bytes.end())}));
  return json;
}

std::map<uint32_t, std::string> read_scalars(const Json& json) {
  std::map<uint32_t, std::string> scalars;
  for (const Json& scalar : json) {
    const auto bytes = scalar.at(1).get<std::vector<uint8_t>>();
    scalars[scalar.at(0)].assign(bytes.begin(), bytes.end());
  }
  return scalars;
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

void to_json(Json& json, const SharedText& text) {
  json = *text;
}

void from_json(const Json& json, SharedText& text) {
  text = json.get<std::string>();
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

void to_json(Json& json, const KernelAnalysis& analysis) {
  json = {{"version", analysis.version},
          {"absent", analysis.absent},
          {"present", Json::array()},
          {"parameters", Json::array()}};
  for (const auto& [kind, type, name, qualifier] : analysis.parameters)
    json["parameters"].push_back(Json::array({kind, type, name, qualifier}));
  for (const auto& [fact, construct] : analysis.present)
    json["present"].push_back(Json::array({fact, construct}));
}

void from_json(const Json& json, KernelAnalysis& analysis) {
  analysis = {.version = json.value("version", 0U)};
  // Another version of the checks may define the facts differently, so its facts are not read.
  if (analysis.version != checks_version) return;
  json.at("absent").get_to(analysis.absent);
  for (const Json& use : json.at("present")) analysis.present.push_back({use.at(0), use.at(1)});
  for (const Json& parameter : json.at("parameters"))
    analysis.parameters.push_back(
        {parameter.at(0), parameter.at(1), parameter.at(2), parameter.at(3)});
}

void to_json(Json& json, const Variant& variant) {
  json = {{"parameters", variant.parameters}, {"global", variant.global}};
  if (!variant.words.empty()) json["words"] = variant.words;
  for (const auto& [index, size] : variant.local_memory)
    json["local_memory"].push_back(Json::array({index, size.count}));
}

void from_json(const Json& json, Variant& variant) {
  variant = {json.at("parameters"), json.value("global", Size{})};
  if (json.contains("words")) json["words"].get_to(variant.words);
  for (const Json& argument : json.value("local_memory", Json::array()))
    variant.local_memory[argument.at(0)] = {argument.at(1).get<uint64_t>()};
}

Json parameters_json(const Candidate& candidate) {
  if (!candidate.variant) return {};
  Json json = candidate.parameters();
  for (const auto& [name, word] : candidate.variant->words) json[name] = word;
  return json;
}

void to_json(Json& json, const Ranking& ranking) {
  json = {{"operation", ranking.operation},
          {"alternatives", Json::array()},
          {"level", ranking.level},
          {"tried_copies", ranking.has_tried_copies}};
  for (const auto& [name, status, time, is_tuned] : ranking.alternatives)
    json["alternatives"].push_back(
        {{"name", name}, {"status", status}, {"ns", time.count()}, {"tuned", is_tuned}});
}

void from_json(const Json& json, Ranking& ranking) {
  ranking = {json.at("operation"), {}, json.at("level"), json.at("tried_copies")};
  for (const Json& entry : json.at("alternatives"))
    ranking.alternatives.push_back(
        {entry.at("name"), entry.at("status"), duration(entry.at("ns")), entry.at("tuned")});
  if (ranking.alternatives.empty()) fail("a ranking has no alternatives");
}

void to_json(Json& json, const Candidate& candidate) {
  json = {{"local", candidate.local}};
  if (candidate.cover != Cover::exact) json["cover"] = candidate.cover;
  if (candidate.batch) json["batch"] = *candidate.batch;
  if (candidate.variant) json["variant"] = *candidate.variant;
  if (candidate.specialization) json["specialization"] = *candidate.specialization;
}

void from_json(const Json& json, Candidate& candidate) {
  candidate = {json.value("local", Size{}), json.value("cover", Cover::exact)};
  if (json.contains("batch")) candidate.batch = json["batch"].get<int32_t>();
  if (json.contains("variant"))
    candidate.variant = std::make_shared<const Variant>(json["variant"].get<Variant>());
  if (json.contains("specialization"))
    candidate.specialization =
        std::make_shared<const Specialization>(json["specialization"].get<Specialization>());
}

void to_json(Json& json, const Specialization& copy) {
  json = {{"restrict", copy.restricted},
          {"constants", scalars_json(copy.constants)},
          {"constant_range", copy.has_constant_range},
          {"virtual_ids", copy.has_virtual_ids},
          {"items", copy.items},
          {"axis", copy.axis},
          {"interleaved", copy.is_interleaved},
          {"unroll", copy.unroll},
          {"memory", copy.memory}};
}

void from_json(const Json& json, Specialization& copy) {
  copy = {json.at("restrict"),       read_scalars(json.at("constants")),
          json.at("constant_range"), json.at("virtual_ids"),
          json.at("items"),          json.at("axis"),
          json.at("interleaved"),    json.at("unroll"),
          json.at("memory")};
}

Json rare_parts_of(const Verdict& verdict) {
  Json json = verdict.candidate;
  json.erase("local");
  json.erase("cover");
  if (verdict.sweep_launches != 0) json["sweep_launches"] = verdict.sweep_launches;
  if (verdict.has_tried_copies) json["tried_copies"] = true;
  return json;
}

void read_rare_parts(const Json& json, Verdict& verdict) {
  const auto rest = json.get<Candidate>();
  verdict.candidate.variant = rest.variant;
  verdict.candidate.specialization = rest.specialization;
  verdict.candidate.batch = rest.batch;
  verdict.sweep_launches = json.value("sweep_launches", uint64_t{0});
  verdict.has_tried_copies = json.value("tried_copies", false);
}

void to_json(Json& json, const Linking& linking) {
  json = {{"options", linking.options}, {"with", Json::array()}, {"headers", linking.headers}};
  for (const auto& [code, options] : linking.others)
    json["with"].push_back({{"code", code}, {"options", options}});
}

void from_json(const Json& json, Linking& linking) {
  linking = {.options = json.at("options")};
  for (const Json& unit : json.at("with"))
    linking.others.push_back({unit.at("code").get<std::string>(), unit.at("options")});
  json.at("headers").get_to(linking.headers);
}

void to_json(Json& json, const SampleUsage& usage) {
  json = {{"launches", usage.launches},
          {"exact", usage.exact},
          {"time_ns", usage.time.count()},
          {"typical_ns", usage.typical.count()},
          {"after_pause", usage.after_pause}};
}

void from_json(const Json& json, SampleUsage& usage) {
  usage = {json.at("launches"), json.at("exact"), duration(json.at("time_ns")),
           duration(json.at("typical_ns")), json.value("after_pause", uint64_t{0})};
}

void to_json(Json& json, const Guards& guards) {
  json = {{"scalars", scalars_json(guards.scalars)}, {"unaliased", guards.unaliased}};
  if (guards.needs_copy) json["copy"] = true;
}

void from_json(const Json& json, Guards& guards) {
  guards = {read_scalars(json.at("scalars")), json.at("unaliased"), json.value("copy", false)};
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
  if (!result.guards.empty()) json["share"] = result.share;
  if (result.candidate.specialization) json["size_gain"] = result.size_gain;
  if (!result.runners_up.empty()) json["runners_up"] = result.runners_up;
  if (!result.arguments.empty()) json["arguments"] = result.arguments;

  if (result.work.traffic.count != 0)
    json["work"] = {{"flops", result.work.flops}, {"bytes", result.work.traffic.count}};
  return json;
}

void read_extras(const Json& json, Result& result) {
  result.share = json.value("share", 1.0);
  result.size_gain = json.value("size_gain", 1.0);
  result.arguments = json.value("arguments", "");
  result.runners_up = json.value("runners_up", std::vector<Candidate>{});
  if (json.contains("in_program")) result.in_program = json["in_program"].get<Comparison>();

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
          {"kernel_id", result.config.kernel_id},
          {"old_program", result.config.old_program},
          {"candidate", result.candidate},
          {"rare_parts", rare_parts_of(result)},
          {"candidate_program", result.candidate_program},
          {"guards", result.guards},
          {"outcome", result.outcome},
          {"reason", result.reason},
          {"detail", result.detail},
          {"terms", result.config.terms},
          {"comparison", result.comparison},
          {"extras", extras_of(result)},
          {"checks", result.checks},
          {"superseded", result.superseded.time_since_epoch().count()},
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
  json.at("kernel_id").get_to(result.config.kernel_id);
  json.at("old_program").get_to(result.config.old_program);
  json.at("candidate").get_to(result.candidate);
  read_rare_parts(json.at("rare_parts"), result);
  json.at("candidate_program").get_to(result.candidate_program);
  json.at("guards").get_to(result.guards);
  json.at("outcome").get_to(result.outcome);
  json.at("reason").get_to(result.reason);
  json.at("detail").get_to(result.detail);
  json.at("terms").get_to(result.config.terms);
  json.at("comparison").get_to(result.comparison);
  read_extras(json.at("extras"), result);
  json.at("checks").get_to(result.checks);
  result.superseded = date(json.at("superseded"));
  json.at("level").get_to(result.level);
  json.at("trusted").get_to(result.trusted);
  json.at("stack_bytes").get_to(result.stack.count);
  result.cost = duration(json.at("cost_ns"));
  result.usage = {json.at("launches"), duration(json.at("time_ns"))};
  json.at("capture_bytes").get_to(result.capture_bytes.count);
  json.at("command").get_to(result.command);
  result.date = date(json.at("date"));
}

void to_json(Json& json, const Timing& timing) {
  json = timing.candidate;
  json["ns"] = Json::array();
  for (const Duration sample : timing.samples) json["ns"].push_back(sample.count());
  if (timing.status != Status::ok) json["status"] = timing.status;
}

void from_json(const Json& json, Timing& timing) {
  timing = {json.get<Candidate>(), json.value("status", Status::ok), {}};
  for (const Json& sample : json.at("ns")) timing.samples.push_back(duration(sample));
}

void to_json(Json& json, const Landscape& landscape) {
  json = {{"max_group", landscape.max_group},
          {"preferred_multiple", landscape.preferred_multiple},
          {"timings", landscape.timings}};
  if (!landscape.reference.empty()) json["reference"] = landscape.reference;
}

void from_json(const Json& json, Landscape& landscape) {
  json.at("max_group").get_to(landscape.max_group);
  json.at("preferred_multiple").get_to(landscape.preferred_multiple);
  json.at("timings").get_to(landscape.timings);
  landscape.reference = json.value("reference", Values{});
}

void to_json(Json& json, const Answer& answer) {
  json = Json::array({answer.error, answer.value});
}

void from_json(const Json& json, Answer& answer) {
  answer = {json.at(0), json.at(1)};
}

}  // namespace lwstune
