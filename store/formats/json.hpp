#pragma once

// JSON and MessagePack forms of lwstune's types. Slow to compile: include it from .cpp files only.
#include <nlohmann/json.hpp>

#include "common/device.hpp"
#include "common/kernel_analysis.hpp"
#include "common/landscape.hpp"
#include "common/program.hpp"
#include "common/ranking.hpp"
#include "common/result.hpp"

namespace lwstune {

using Json = nlohmann::ordered_json;

// Text for people and other programs. Bytes that are not UTF-8 are replaced.
std::string dump(const Json& json, int indent = -1);

// MessagePack, which keeps every byte, for our own processes and files.
std::string pack(const Json& json);
Json unpack(std::string_view bytes);

// A packed value preceded by its length, so that a reader can tell whether all of it has arrived.
std::string frame(const Json& json);
// Removes one frame from the front; nothing if it has not all arrived.
std::optional<Json> take_frame(std::string_view& stream);

template <Named Enum>
void to_json(Json& json, Enum value) {
  json = name_of(value);
}
template <Named Enum>
void from_json(const Json& json, Enum& value) {
  value = parse_name<Enum>(json.get<std::string>());
}
template <class Tag>
void to_json(Json& json, const Id<Tag>& id) {
  json = id.text;
}
template <class Tag>
void from_json(const Json& json, Id<Tag>& id) {
  json.get_to(id.text);
}

void to_json(Json& json, const SharedText& text);
void from_json(const Json& json, SharedText& text);
void to_json(Json& json, const Size& size);
void from_json(const Json& json, Size& size);
void to_json(Json& json, const DeviceFacts& facts);
void from_json(const Json& json, DeviceFacts& facts);
void to_json(Json& json, const Variant& variant);
void from_json(const Json& json, Variant& variant);
// With each word as itself. Null without a variant.
Json parameters_json(const Candidate& candidate);
void to_json(Json& json, const Ranking& ranking);
void from_json(const Json& json, Ranking& ranking);
// Leaves out the members that have their default values.
void to_json(Json& json, const Candidate& candidate);
void from_json(const Json& json, Candidate& candidate);
void to_json(Json& json, const Specialization& copy);
void from_json(const Json& json, Specialization& copy);
// The parts of a verdict that few have, as an object that may be empty.
Json rare_parts_of(const Verdict& verdict);
void read_rare_parts(const Json& json, Verdict& verdict);
void to_json(Json& json, const Linking& linking);
void from_json(const Json& json, Linking& linking);
void to_json(Json& json, const SampleUsage& usage);
void from_json(const Json& json, SampleUsage& usage);
void to_json(Json& json, const Guards& guards);
void from_json(const Json& json, Guards& guards);
void to_json(Json& json, const Result& result);
void from_json(const Json& json, Result& result);
// The fields that few results have, as an object that may be empty.
Json extras_of(const Result& result);
void read_extras(const Json& json, Result& result);
void to_json(Json& json, const Comparison& comparison);
void from_json(const Json& json, Comparison& comparison);
void to_json(Json& json, const KernelAnalysis& analysis);
void from_json(const Json& json, KernelAnalysis& analysis);
void to_json(Json& json, const Peaks& peaks);
void from_json(const Json& json, Peaks& peaks);
void to_json(Json& json, const Trial& trial);
void from_json(const Json& json, Trial& trial);
void to_json(Json& json, const Timing& timing);
void from_json(const Json& json, Timing& timing);
void to_json(Json& json, const Landscape& landscape);
void from_json(const Json& json, Landscape& landscape);
void to_json(Json& json, const Answer& answer);
void from_json(const Json& json, Answer& answer);

}  // namespace lwstune
