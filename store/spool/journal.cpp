#include "store/spool/journal.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "store/formats/json.hpp"
#include "store/spool/spool.hpp"

namespace lwstune {
namespace {

template <size_t Count>
void add_all(std::array<uint64_t, Count>& totals, const std::array<uint64_t, Count>& more) {
  for (size_t at = 0; at < Count; ++at) totals[at] += more[at];
}

// Empty if the file is missing: another process may have just removed it.
std::string read_if_there(const fs::path& file) {
  try {
    return read_file(file);
  } catch (const Error&) {
    if (fs::exists(file)) throw;
    return {};
  }
}

void read_trace(const fs::path& file, const std::map<size_t, size_t>& launch_of_slot,
                std::map<size_t, Duration> stalls, std::vector<TracedLaunch>& trace) {
  const std::string bytes = read_if_there(file);
  TracedLaunch traced;
  for (size_t at = 0; at + sizeof traced <= bytes.size(); at += sizeof traced) {
    std::memcpy(static_cast<void*>(&traced), &bytes[at], sizeof traced);
    const auto found = launch_of_slot.find(traced.launch);
    if (found == launch_of_slot.end()) continue;
    if (Duration& stall = stalls[traced.launch]; traced.stamps.run() > stall)
      traced.stamps.started += std::exchange(stall, {});
    traced.launch = static_cast<uint32_t>(found->second);
    trace.push_back(traced);
  }
}

// A kernel's first launch may include loading its code and moving its memory to the device.
Duration stall_of(Duration first, Duration longest_later) {
  const bool is_stall =
      longest_later > Duration{} && first > 10 * longest_later + std::chrono::milliseconds(1);
  return is_stall ? first - longest_later : Duration{};
}

struct Notes {
  std::map<size_t, Result> results;
  std::multimap<size_t, std::pair<size_t, std::string>> samples;  // By their configuration's slot.
};

Notes read_notes(const fs::path& file, Journal& journal) {
  std::vector<DeviceFacts>& devices = journal.devices;
  Notes notes;
  const std::string bytes = read_if_there(file);
  std::string_view stream = bytes;
  try {
    while (const std::optional<Json> note = take_frame(stream)) {
      if (note->is_string()) {
        journal.own_caches.insert(note->get<std::string>());
      } else if (note->is_array() && note->size() == 3) {
        notes.samples.emplace(note->at(1).get<size_t>(),
                              std::pair(note->at(0).get<size_t>(), note->at(2).get<std::string>()));
      } else if (note->is_array()) {
        notes.results[note->at(0)] = note->at(1).get<Result>();
      } else if (const auto facts = note->get<DeviceFacts>();
                 std::ranges::count(devices, facts.id, &DeviceFacts::id) == 0) {
        devices.push_back(facts);
      }
    }
  } catch (const std::exception&) {
    // A write that a full disk cut short spoils the notes after it, but not those before.
  }
  return notes;
}

}  // namespace

JournalWriter::JournalWriter(const fs::path& folder) : notes_(folder / (unique_name() + ".notes")) {
  // Write real zeros, not a sparse file: touching a mapped hole on a full disk raises SIGBUS.
  const fs::path counts = fs::path(notes_).replace_extension(".counts");
  make_private_folders(folder);
  write_file(counts, std::string(sizeof(Counts), '\0'));
  const Descriptor file(open(counts.c_str(), O_RDWR | O_CLOEXEC));
  // The mapping holds this lock until the process ends, which is how `drop_ended` can tell.
  flock(file.get(), LOCK_SH);
  void* mapped = mmap(nullptr, sizeof(File), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (mapped == MAP_FAILED) fail_on_file("map", counts);
  file_ = static_cast<File*>(mapped);
}

void JournalWriter::announce(const fs::path& folder) {
  append_file(folder / "seen", "");
}

void JournalWriter::announce_failure(const fs::path& folder) {
  append_file(folder / "failed", "");
}

bool JournalWriter::grow(size_t slot) noexcept try {
  const size_t wanted = std::min(slots, std::bit_ceil(slot + 64));
  grow_file(fs::path(notes_).replace_extension(".counts"),
            sizeof(Counts) + wanted * sizeof file_->usage[0]);
  reserved_ = wanted;
  return true;
} catch (const std::exception&) {
  return false;
}

void JournalWriter::note(const DeviceFacts& device) const {
  append_file(notes_, frame(device));
}

void JournalWriter::note_own_cache(std::string_view name) const {
  append_file(notes_, frame(name));
}

void JournalWriter::add_time(size_t slot, Duration time) {
  if (!reserve(slot)) return;
  Slot& own = file_->usage[slot];
  const auto nanoseconds = static_cast<uint64_t>(time.count());
  add(own.time, nanoseconds);
  if (uint64_t none = 0; std::atomic_ref(own.first_time).compare_exchange_strong(none, nanoseconds))
    return;
  const std::atomic_ref longest(own.longest_later_time);
  if (nanoseconds > longest) longest = nanoseconds;
}

void JournalWriter::set_sweep_launches(size_t slot, uint64_t launches) {
  if (slot < reserved_) file_->usage[slot].subset = launches;
}

void JournalWriter::set(size_t slot, const SampleUsage& usage) {
  if (slot < reserved_)
    file_->usage[slot] = {usage.launches, static_cast<uint64_t>(usage.time.count()),
                          static_cast<uint64_t>(usage.typical.count()), usage.after_pause,
                          usage.exact};
}

void JournalWriter::note(size_t slot, const Result& result) {
  reserve(slot);
  append_file(notes_, frame(Json::array({slot, result})));
}

void JournalWriter::note_sample(size_t slot, size_t parent, const std::string& name) {
  reserve(slot);
  append_file(notes_, frame(Json::array({slot, parent, name})));
}

void JournalWriter::trace(const std::vector<TracedLaunch>& launches) const {
  append_file(
      fs::path(notes_).replace_extension(".trace"),
      {reinterpret_cast<const char*>(launches.data()), launches.size() * sizeof(TracedLaunch)});
}

void Journal::drop_ended(const fs::path& folder, size_t spared) {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> ended;
  std::error_code gone;
  for (const fs::path& path : list_folder(folder)) {
    // A host that outlives a deleted spool goes on writing notes, which nothing can read.
    if (path.extension() == ".notes" && !fs::exists(fs::path(path).replace_extension(".counts")))
      fs::remove(path, gone);
    if (path.extension() != ".counts") continue;
    const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK));
    const fs::file_time_type time = fs::last_write_time(path, gone);
    // A journal that was just created may not be locked yet.
    const bool is_new = fs::file_time_type::clock::now() - time < std::chrono::seconds(2);
    if (!is_new && flock(file.get(), LOCK_EX | LOCK_NB) == 0) ended.emplace(time, path);
  }
  size_t rank = 0;
  for (auto& [time, path] : ended) {
    if (++rank <= spared) continue;
    fs::remove(fs::path(path).replace_extension(".notes"), gone);
    fs::remove(path, gone);
  }
}

Journal Journal::read(const fs::path& folder) {
  Journal journal{.saw_opencl = fs::exists(folder / "seen"),
                  .is_incomplete = fs::exists(folder / "failed")};
  std::map<std::pair<DeviceId, ConfigId>, size_t> places;
  const auto file = std::make_unique<JournalWriter::File>();
  size_t filled = 0;
  for (fs::path path : list_folder(folder)) {
    if (path.extension() != ".counts") continue;
    const std::string bytes = read_if_there(path);
    if (bytes.size() < sizeof(Counts) || bytes.size() > sizeof *file) continue;
    std::memset(static_cast<void*>(file.get()), 0, std::exchange(filled, bytes.size()));
    std::memcpy(static_cast<void*>(file.get()), bytes.data(), bytes.size());
    add_all(journal.counts.totals, file->counts.totals);
    add_all(journal.counts.launches, file->counts.launches);
    add_all(journal.counts.builds, file->counts.builds);
    std::map<size_t, size_t> launch_of_slot;
    std::map<size_t, Duration> stalls;
    Notes notes = read_notes(path.replace_extension(".notes"), journal);
    for (auto& [slot, result] : notes.results) {
      const auto [launches, time, first_time, longest_later_time, sweep_launches] =
          file->usage.at(slot);
      if (launches == 0) continue;  // The driver refused the host's own launch.
      result.sweep_launches = sweep_launches;
      if (sweep_launches >= launches) result.keep_baseline(Reason::own_tuning);
      const auto [place, is_new] =
          places.emplace(std::pair{result.device, result.config_id}, journal.launches.size());
      if (is_new) journal.launches.push_back(result);
      // With several samples the first launch had other arguments, which explain its time.
      if (notes.samples.count(slot) <= 1)
        journal.stalled += stalls[slot] =
            stall_of(Duration(first_time), Duration(longest_later_time));
      Usage& usage = journal.launches[place->second].usage;
      usage.launches += launches;
      usage.time += Duration(time) - stalls[slot];
      launch_of_slot[slot] = place->second;
      for (auto [sample, end] = notes.samples.equal_range(slot); sample != end; ++sample) {
        const JournalWriter::Slot& own = file->usage.at(sample->second.first);
        journal.samples[fs::path(PassFolder::key(result.device, result.config_id.text)) /
                        sample->second.second] = {
            own.launches, own.subset, std::max(Duration(own.time) - stalls[slot], Duration{}),
            Duration(own.first_time), own.longest_later_time};
      }
    }
    read_trace(path.replace_extension(".trace"), launch_of_slot, stalls, journal.trace);
  }
  return journal;
}

}  // namespace lwstune
