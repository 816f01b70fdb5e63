#include "store/journal.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstring>
#include <map>

#include "store/json.hpp"

namespace lwstune {
namespace {

template <size_t Count>
void add_all(std::array<uint64_t, Count>& totals, const std::array<uint64_t, Count>& more) {
  for (size_t at = 0; at < Count; ++at) totals[at] += more[at];
}

std::map<size_t, Result> read_notes(const fs::path& file, std::vector<DeviceFacts>& devices) {
  std::map<size_t, Result> results;
  if (!fs::exists(file)) return results;
  const std::string bytes = read_file(file);
  std::string_view stream = bytes;
  try {
    while (const std::optional<Json> note = take_frame(stream)) {
      if (note->is_array()) {
        results[note->at(0)] = note->at(1).get<Result>();
      } else if (const auto facts = note->get<DeviceFacts>();
                 std::ranges::count(devices, facts.id, &DeviceFacts::id) == 0) {
        devices.push_back(facts);
      }
    }
  } catch (const std::exception&) {
    // A write that a full disk cut short spoils the notes after it, but not those before.
  }
  return results;
}

}  // namespace

JournalWriter::JournalWriter(const fs::path& folder) : notes_(folder / (unique_name() + ".notes")) {
  // Written out in full, since touching a hole of a mapped file on a full disk is fatal.
  const fs::path counts = fs::path(notes_).replace_extension(".counts");
  write_file(counts, std::string(sizeof(File), '\0'));
  const Descriptor file(open(counts.c_str(), O_RDWR | O_CLOEXEC));
  void* mapped = mmap(nullptr, sizeof(File), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (mapped == MAP_FAILED) fail_on_file("map", counts);
  file_ = static_cast<File*>(mapped);
}

void JournalWriter::announce(const fs::path& folder) {
  append_file(folder / "seen", "");
}

void JournalWriter::note(const DeviceFacts& device) const {
  append_file(notes_, frame(device));
}

void JournalWriter::note(size_t slot, const Result& result) const {
  append_file(notes_, frame(Json::array({slot, result})));
}

Journal Journal::read(const fs::path& folder) {
  Journal journal{.saw_opencl = fs::exists(folder / "seen")};
  std::map<std::pair<DeviceId, ConfigId>, size_t> places;
  const auto file = std::make_unique<JournalWriter::File>();
  for (fs::path path : list_folder(folder)) {
    if (path.extension() != ".counts") continue;
    const std::string bytes = read_file(path);
    if (bytes.size() != sizeof *file) continue;
    std::memcpy(static_cast<void*>(file.get()), bytes.data(), bytes.size());
    add_all(journal.counts.totals, file->counts.totals);
    add_all(journal.counts.launches, file->counts.launches);
    add_all(journal.counts.builds, file->counts.builds);
    for (const auto& [slot, result] :
         read_notes(path.replace_extension(".notes"), journal.devices)) {
      const auto [launches, time] = file->usage.at(slot);
      if (launches == 0) continue;  // The driver refused the host's own launch.
      const auto [place, is_new] =
          places.emplace(std::pair{result.device, result.config_id}, journal.launches.size());
      if (is_new) journal.launches.push_back(result);
      Usage& usage = journal.launches[place->second].usage;
      usage.launches += launches;
      usage.time += Duration(time);
    }
  }
  return journal;
}

}  // namespace lwstune
