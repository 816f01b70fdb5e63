#include <array>
#include <fstream>

#include "common/opencl/devices.hpp"
#include "store/database/acl_rows.hpp"
#include "store/database/merge.hpp"
#include "store/database/mnn_records.hpp"
#include "store/database/prune.hpp"
#include "store/formats/file_kind.hpp"
#include "store/formats/json.hpp"
#include "tuner/cli/command.hpp"

namespace lwstune {
namespace {

std::string binaries_text(size_t left_out) {
  return fmt::format(
      "Left out {}: they are native code, so pass --binaries if you trust the file.\n",
      counted(left_out, "binary"));
}

std::string start_of(const fs::path& file) {
  if (fs::exists(file) && !fs::is_regular_file(file)) fail("{} is not a file", file.string());
  std::ifstream stream(file, std::ios::binary);
  if (!stream) fail_on_file("read", file);
  std::array<char, 15> start{};
  stream.read(start.data(), start.size());
  return {start.data(), static_cast<size_t>(stream.gcount())};
}

// Another tuner's file does not identify a device as a store does, so it is the chosen one of this
// machine.
DeviceFacts chosen_device(const Invocation& call) {
  open_loader();
  return choose_device(all_devices(), call.settings.device).facts;
}

// Returns how many rows are new or changed.
size_t store_rows(const Invocation& call, const DeviceFacts& device,
                  const std::vector<AclRow>& rows, std::optional<MnnCache> cache = {}) {
  const Store store = Store::open(call.settings.store);
  Transaction transaction(store.database());
  store.put(device);
  const Bytes before = store.size();
  if (cache) put_mnn_cache(store, device, std::move(*cache));
  const size_t changed = put_acl_rows(store, device.id, rows);
  make_room_for_import(store, before, call.settings.store_limit);
  transaction.commit();
  return changed;
}

int import_mnn(const Invocation& call, const fs::path& file) try {
  const DeviceFacts device = chosen_device(call);
  MnnCache cache(read_file(file, largest_mnn_cache), device);
  const size_t left_out = call.has("binaries") ? 0 : cache.binary_count();
  if (left_out > 0) cache.drop_binaries();
  const std::vector<AclRow> rows = cache.rows();
  const auto [gemms, binaries] = std::pair(cache.gemm_count(), cache.binary_count());
  if (!cache.is_for(device))
    say(printable(fmt::format("MNN made this cache on {}; --device chooses another than {}",
                              cache.device_name(), device.name)));
  const size_t changed = store_rows(call, device, rows, std::move(cache));
  if (call.has("json")) {
    print(dump({{"rows", rows.size()},
                {"changed", changed},
                {"gemms", gemms},
                {"binaries", binaries},
                {"binaries_left_out", left_out},
                {"device", device.id}}) +
          '\n');
    return 0;
  }
  print(fmt::format("Imported {}, {} and {} of MNN for {}; {} new or changed.\n",
                    counted(rows.size(), "size"), counted(gemms, "GEMM setting"),
                    counted(binaries, "binary"), printable(device.name), changed));
  if (left_out > 0) print(binaries_text(left_out));
  return 0;
} catch (const Error& error) {
  fail("{}: {}; nothing was imported", file.string(), error.what());
}

int import_acl(const Invocation& call, const fs::path& file) {
  std::vector<AclRow> rows;
  const std::string text = read_file(file, largest_acl_file);
  try {
    rows = parse_acl(text);
  } catch (const Error& error) {
    if (const std::string_view kind = kind_of_json(text); !kind.empty())
      fail("{} is {}; nothing was imported", file.string(), kind);
    if (text.find_first_of("{[") < text.find_first_not_of("\xef\xbb\xbf \t\r\n{["))
      fail("{} is JSON, and neither a store nor an ACL tuner file; nothing was imported",
           file.string());
    fail("{} is not a store, and as an ACL tuner file: {}; nothing was imported", file.string(),
         error.what());
  }
  if (rows.empty()) fail("{} has no rows", file.string());
  const DeviceFacts device = chosen_device(call);
  const size_t changed = store_rows(call, device, rows);
  print(call.has("json")
            ? dump({{"rows", rows.size()}, {"changed", changed}, {"device", device.id}}) + '\n'
            : fmt::format("Imported {} for {}; {} new or changed.\n",
                          counted(rows.size(), "ACL row"), printable(device.name), changed));
  return 0;
}

std::string report_text(const MergeReport& report) {
  std::string text = fmt::format(
      "Results: {} added, {} replaced by better-supported ones, {} kept as they were. Binaries: {} "
      "added.\n",
      report.added, report.replaced, report.kept, report.binaries);
  if (report.acl_rows > 0) text += fmt::format("Took {}.\n", counted(report.acl_rows, "ACL row"));
  if (report.sources_left_out > 0)
    text += fmt::format(
        "Left out {} of programs with their own binary cache: a later pass would run that code, so "
        "pass --binaries if you trust the file.\n",
        counted(report.sources_left_out, "source"));
  if (report.binaries_left_out > 0) text += binaries_text(report.binaries_left_out);
  if (report.trusted_left_out > 0) {
    text += fmt::format("Left out {} whose shape proof was waived; pass --trust to take them.\n",
                        counted(report.trusted_left_out, "result"));
  }
  return text;
}

int import_file(const Invocation& call) {
  const fs::path file = call.operands.front();
  // Check before opening any store: closing another descriptor for its file drops SQLite's locks.
  const std::string start = start_of(file);
  if (MnnCache::may_be(start)) return import_mnn(call, file);
  if (start != "SQLite format 3") return import_acl(call, file);
  if (fs::exists(call.settings.store) && fs::equivalent(file, call.settings.store)) {
    fail("{} is the store itself; name another with --store", file.string());
  }
  const Store from = Store::read(file);
  const Filter filter(from.devices(), stored_device_choice(call.settings), call.text("kernel"));
  const Store into = Store::open(call.settings.store);
  const MergeReport report = merge(from, into, filter,
                                   {.binaries = call.has("binaries"),
                                    .trusted = call.settings.trust,
                                    .size_limit = call.settings.store_limit});
  if (report.was_pruned)
    say(fmt::format("the store passed --store-limit and was pruned to {}",
                    format_bytes(into.size())));
  print(call.has("json") ? dump({{"added", report.added},
                                 {"replaced", report.replaced},
                                 {"kept", report.kept},
                                 {"trusted_left_out", report.trusted_left_out},
                                 {"binaries", report.binaries},
                                 {"binaries_left_out", report.binaries_left_out},
                                 {"sources_left_out", report.sources_left_out},
                                 {"acl_rows", report.acl_rows}}) +
                               '\n'
                         : report_text(report));
  return 0;
}

}  // namespace

Command import_command() {
  return {"import",
          "Merge another store, an ACL tuner file or an MNN cache into the store",
          Operands::one_file,
          "store device trust store-limit",
          {kernel_option,
           {"binaries", "", "Take binaries, sources and analyses too; they are code that will run"},
           json_option},
          import_file};
}

}  // namespace lwstune
