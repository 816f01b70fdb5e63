// Tasks from workload files and from capture folders.
#pragma once

#include "store/spool/journal.hpp"
#include "store/spool/spool.hpp"
#include "tuner/jobs/task.hpp"

namespace lwstune {

// Hears of what may be a mistake in a file, but does not stop it from being tuned.
using OnNote = std::function<void(std::string_view)>;

// Reads every file first, so that a fault in one is reported before anything is tuned.
std::vector<Task> tasks_of_files(const std::vector<fs::path>& paths, const OnNote& on_note = {});

// The name of a result's capture folder.
inline std::string key_of(const Result& result) {
  return PassFolder::key(result.device, result.config_id.text);
}

// Whether a host has finished writing at least one workload into the folder.
bool is_complete(const fs::path& capture);

// Throws if the capture is damaged.
Task read_capture(const fs::path& capture, const Store& store);

// Notes beside each captured workload how much of the run it stands for.
void write_sample_usage(const Journal& journal, const PassFolder& folder);

// Copies a capture into `folder`, with its headers, so that it stands alone.
void keep_capture(const Task& task, const fs::path& folder);

}  // namespace lwstune
