// What a pass and the service both do with the journals and captures that hosts leave.
#pragma once

#include "core/settings.hpp"
#include "store/journal.hpp"
#include "store/spool.hpp"
#include "tuner/task.hpp"

namespace lwstune {

inline std::string key_of(const Result& result) {
  return PassFolder::key(result.device, result.config_id.text);
}

bool is_whole(const fs::path& capture);
void remove_folder(const fs::path& folder);

// Stores a journal's launches as pending or skipped unless more is known, and gives them what is.
void record_launches(Journal& journal, const PassFolder& pass, const Store& store,
                     const Settings& settings);

// Throws if the capture is damaged.
Task read_capture(const fs::path& capture, const Store& store);

// Copies a capture into `folder`, with its headers, so that it stands alone.
void keep_capture(const Task& task, const fs::path& folder);

}  // namespace lwstune
