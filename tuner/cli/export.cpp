#include <set>

#include <fmt/format.h>
#include <algorithm>

#include "store/database/acl_rows.hpp"
#include "store/database/layered_store.hpp"
#include "store/database/merge.hpp"
#include "store/database/mnn_records.hpp"
#include "store/formats/file_kind.hpp"
#include "store/formats/json.hpp"
#include "store/formats/recording.hpp"
#include "store/formats/t4_file.hpp"
#include "tuner/cli/command.hpp"

namespace lwstune {
namespace {

enum class Format : uint8_t { store, recording, t4, mnn, acl, acl_2018 };
constexpr std::array<std::string_view, 6> names(Format /*tag*/) {
  return {"store", "recording", "t4", "mnn", "acl", "acl-2018"};
}

Format format_of(const Invocation& call, const fs::path& file) {
  if (call.has("format")) return call.parsed("format", parse_name<Format>);
  const std::string extension = lowercase(file.extension().native());
  if (extension == ".json") return Format::recording;
  return extension == ".csv" ? Format::acl : Format::store;
}

// The one device to export, since a recording or an Arm Compute Library (ACL) file holds only one.
template <class Has>
DeviceFacts only_device(const Store& store, const Filter& filter, std::string_view what,
                        const Has& has) {
  std::vector<DeviceFacts> devices = store.devices();
  std::erase_if(
      devices, [&](const DeviceFacts& facts) { return !filter.picks(facts.id) || !has(facts.id); });
  if (devices.empty()) fail("the store has no {} to export", what);
  if (devices.size() == 1) return devices.front();
  std::string choices;
  for (const DeviceFacts& facts : devices)
    choices += fmt::format("\n  {}  {}", facts.id.text, facts.name);
  fail("the store has {} of several devices; choose one with --device:{}", what, choices);
}

size_t write_recording(const Store& store, const Filter& filter, const fs::path& file) {
  std::map<DeviceId, std::vector<RecordedLaunch>> launches;
  for (const Result& result : store.results()) {
    auto landscape = filter.picks(result) && result.guards.empty() && !result.is_superseded()
                         ? store.landscape(result.device, result.config_id)
                         : std::nullopt;
    const Shape& shape = result.config.shape;
    if (!landscape || !result.config.terms.empty() || landscape->find({shape.baseline}) == nullptr)
      continue;
    // A recording cannot describe a split launch, so those timings are dropped.
    std::erase_if(landscape->timings, [&](const Timing& timing) {
      const Size& local = timing.candidate.local;
      return timing.candidate.specialization || timing.candidate.batch ||
             (local != shape.baseline && !Candidate{local}.can_cover(shape.global));
    });
    launches[result.device].push_back(
        {result.config.kernel, result.config.shape, std::move(*landscape)});
  }
  const DeviceFacts device =
      only_device(store, filter, "landscapes of plain kernels (for parameters, see --format t4)",
                  [&](const DeviceId& id) { return launches.contains(id); });
  std::vector<RecordedLaunch>& own = launches[device.id];
  std::ranges::sort(own, {},
                    [](const RecordedLaunch& one) { return std::tie(one.kernel, one.shape); });
  write_file(file, format_recording({device, own}));
  share_file(file);
  return own.size();
}

// A T4 file is about one problem. Kernels with parameters go before the others.
size_t write_t4(const Store& store, const Filter& filter, const Invocation& call) {
  std::vector<Result> results = LayeredStore({store}).results();
  std::erase_if(results, [&](const Result& result) {
    return !filter.picks(result) || !result.guards.empty() ||
           (call.has("global") &&
            result.config.shape.global != call.parsed("global", Size::parse)) ||
           !store.landscape(result.device, result.config_id);
  });
  const auto is_plain = [](const Result& result) { return !result.candidate.variant; };
  if (!std::ranges::all_of(results, is_plain)) std::erase_if(results, is_plain);
  if (results.empty()) fail("the store has no timings that match");
  std::ranges::stable_sort(results, std::greater(), &Result::date);
  std::set<std::string> problems;
  for (const Result& result : results)
    problems.insert(fmt::format("--device {} --kernel {} --global {}", result.device.text,
                                result.label(), result.config.shape.global.text()));
  if (problems.size() > 1)
    fail("a T4 file holds one problem; choose with what differs among:\n  {}",
         fmt::join(problems, "\n  "));
  const Landscape landscape = *store.landscape(results.front().device, results.front().config_id);
  write_file(call.operands.front(), format_t4(results.front(), landscape));
  share_file(call.operands.front());
  return landscape.timings.size();
}

size_t write_acl(const Store& store, const Filter& filter, const Invocation& call, bool header) {
  const DeviceFacts device =
      only_device(store, filter, "sizes under a scheduler's ids",
                  [&](const DeviceId& id) { return !scheduler_rows(store, id).empty(); });
  std::vector<AclRow> rows = scheduler_rows(store, device.id);
  std::erase_if(rows, [&](const AclRow& row) { return !contains(row.id, call.text("kernel")); });
  write_file(call.operands.front(), format_acl(rows, header));
  share_file(call.operands.front());
  return rows.size();
}

// Returns how many sizes there are, and how many differ from those that were imported.
std::pair<size_t, size_t> write_mnn(const Store& store, const Filter& filter,
                                    const Invocation& call) {
  const DeviceFacts device =
      only_device(store, filter, "imported MNN caches",
                  [&](const DeviceId& id) { return has_mnn_cache(store, id); });
  MnnCache cache = find_mnn_cache(store, device, !call.settings.no_binaries).value();
  std::vector<Result> results = store.results();
  std::erase_if(results, [&](const Result& result) {
    return result.device != device.id || !filter.picks(result);
  });
  const size_t changed = cache.update(acl_rows(store, device.id), results);
  write_file(call.operands.front(), cache.bytes());
  share_file(call.operands.front());
  return {cache.rows().size(), changed};
}

// Throws unless `file` is absent, empty or of this format, so that no other file is overwritten.
void check_replaceable(const fs::path& file, Format format) {
  if (!fs::exists(file) || fs::is_empty(file)) return;
  try {
    if (format == Format::store) Store::read(file);
    if (format == Format::recording) read_recording(file);
    if (format == Format::t4 && !contains(kind_of_json(read_file(file, {1 << 30})), "T4"))
      fail("it is not T4");
    if (format == Format::mnn) MnnCache(read_file(file, largest_mnn_cache), {});
    if (format >= Format::acl) parse_acl(read_file(file, largest_acl_file));
  } catch (const Error&) {
    fail("{} exists and is not an earlier export of this kind; remove it, or name another file",
         file.string());
  }
}

bool has_acl_rows(const Store& store, const Filter& filter) {
  return std::ranges::any_of(store.devices(), [&](const DeviceFacts& device) {
    return filter.picks(device.id) &&
           std::ranges::any_of(acl_rows(store, device.id),
                               [&](const AclRow& row) { return filter.picks_id(row.id); });
  });
}

int export_file(const Invocation& call) {
  const fs::path file = call.operands.front();
  const Format format = format_of(call, file);
  require_store(call.settings);
  if (fs::exists(file) && fs::equivalent(file, call.settings.store)) {
    fail("{} is the store itself; export to another file", file.string());
  }
  const Store store = Store::read(call.settings.store);
  const Filter filter(store.devices(), stored_device_choice(call.settings), call.text("kernel"));
  check_replaceable(file, format);
  if (store.devices().empty()) fail("{}", no_results_text(call.settings));
  if (format == Format::store && !filter.any_kernel() &&
      std::ranges::none_of(store.results(),
                           [&](const Result& result) { return filter.picks(result); }) &&
      !has_acl_rows(store, filter))
    fail("no result matches; nothing was written");
  Json counts;
  std::string what;
  if (format == Format::store) {
    const MergeReport report = export_store(store, file, filter,
                                            {.binaries = !call.settings.no_binaries,
                                             .landscapes = !call.has("no-landscapes"),
                                             .trusted = true,
                                             .code = true});
    counts = {
        {"results", report.added}, {"binaries", report.binaries}, {"acl_rows", report.acl_rows}};
    what = (report.acl_rows > 0 ? counted(report.acl_rows, "ACL row") + ", " : "") +
           counted(report.added, "result") + " and " + counted(report.binaries, "binary");
  } else if (format == Format::recording) {
    const size_t count = write_recording(store, filter, file);
    counts = {{"landscapes", count}};
    what = counted(count, "landscape");
  } else if (format == Format::mnn) {
    const auto [count, changed] = write_mnn(store, filter, call);
    counts = {{"rows", count}, {"changed", changed}};
    what = fmt::format("{}, {} of them tuned since the import,", counted(count, "size"), changed);
  } else if (format == Format::t4) {
    const size_t count = write_t4(store, filter, call);
    counts = {{"candidates", count}};
    what = counted(count, "candidate");
  } else {
    const size_t count = write_acl(store, filter, call, format == Format::acl);
    counts = {{"rows", count}};
    what = counted(count, "row");
  }
  print(call.has("json") ? dump(counts) + '\n'
                         : fmt::format("Wrote {} to {} ({}).\n", what, printable(file.native()),
                                       format_bytes({fs::file_size(file)})));
  return 0;
}

}  // namespace

Command export_command() {
  return {"export",
          "Write a store to ship, a recording for replay, T4 results, or another tuner's file",
          Operands::one_file,
          "store device no-binaries",
          {kernel_option,
           {"no-landscapes", "", "Leave the samples out"},
           {"format", "FORMAT",
            "store, recording (the default for .json), t4, mnn, acl (for .csv) or acl-2018"},
           {"global", "SIZE", "For t4, the problem's size, such as 1024x512"},
           json_option},
          export_file};
}

}  // namespace lwstune
