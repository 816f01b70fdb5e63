#include "store/formats/recording.hpp"

#include <set>

#include "store/formats/fields.hpp"
#include "store/formats/file_kind.hpp"

namespace lwstune {
namespace {

constexpr Bytes largest_recording{64 << 20};
constexpr uint64_t largest_group = 1 << 20;
constexpr uint64_t longest_sample = 86'400'000'000'000;

Timing read_timing(const Field& field, const Size& global) {
  Timing timing{{field.at("local").size()}};
  if (!timing.candidate.local.is_null() && timing.candidate.local.dims() != global.dims()) {
    field.at("local").reject("it has not as many axes as global");
  }
  if (const auto status = field.find("status")) timing.status = status->name<Status>();
  for (const Field& sample : field.at("ns").elements()) {
    timing.samples.emplace_back(sample.whole(0, longest_sample));
  }
  if (timing.samples.empty() && timing.status == Status::ok) timing.status = Status::refused;
  return timing;
}

RecordedLaunch read_launch(const Field& field, size_t device_multiple) {
  RecordedLaunch launch{field.at("kernel").text(), {field.at("global").size()}};
  if (launch.shape.global.is_null()) field.at("global").reject("expected one to three numbers");
  if (const auto baseline = field.find("baseline")) launch.shape.baseline = baseline->size();
  Landscape& landscape = launch.landscape;
  landscape.max_group = field.at("max_group").whole(1, largest_group);
  const auto multiple = field.find("preferred_multiple");
  landscape.preferred_multiple = multiple ? multiple->whole(1, largest_group) : device_multiple;
  std::set<Size> seen;
  for (const Field& timing : field.at("timings").elements()) {
    landscape.timings.push_back(read_timing(timing, launch.shape.global));
    if (!seen.insert(landscape.timings.back().candidate.local).second)
      timing.reject("a size is given twice");
  }
  if (!seen.contains(launch.shape.baseline)) field.at("timings").reject("the baseline is missing");
  return launch;
}

RecordedTimings read_document(const Field& top) {
  RecordedTimings recording;
  const Field device = top.at("device");
  recording.device.name = device.at("name").text();
  recording.device.type = device.at("type").name<DeviceType>();
  recording.device.compute_units =
      static_cast<uint32_t>(device.at("compute_units").whole(1, UINT32_MAX));
  recording.device.limits.max_axes = device.at("max_work_item_sizes").size();
  const size_t multiple = device.at("preferred_multiple").whole(1, largest_group);
  for (const Field& launch : top.at("launches").elements()) {
    recording.launches.push_back(read_launch(launch, multiple));
  }
  return recording;
}

}  // namespace

RecordedTimings read_recording(const fs::path& file) {
  const std::string text = read_file(file, largest_recording);
  try {
    return read_document(Field(parse_document(text)));
  } catch (const Error& error) {
    if (const std::string_view kind = kind_of_json(text); !kind.empty() && kind != recording_kind)
      fail("{} is not a recording, but {}", file.string(), kind);
    fail("{}: {}", file.string(), error.what());
  }
}

std::string format_recording(const RecordedTimings& recording) {
  const auto& launches = recording.launches;
  const size_t multiple = launches.empty() ? 1 : launches.front().landscape.preferred_multiple;
  const Json device = {{"name", recording.device.name},
                       {"type", recording.device.type},
                       {"compute_units", recording.device.compute_units},
                       {"max_work_item_sizes", recording.device.limits.max_axes},
                       {"preferred_multiple", multiple}};
  std::string text = fmt::format("{{\"device\":{},\n\"launches\":[", dump(device));
  for (const RecordedLaunch& launch : launches) {
    Json json = {{"kernel", launch.kernel},
                 {"global", launch.shape.global},
                 {"baseline", launch.shape.baseline}};
    json.update(Json(launch.landscape));
    text += fmt::format("{}\n{}", &launch == launches.data() ? "" : ",", dump(json));
  }
  return text + "\n]}\n";
}

}  // namespace lwstune
