#pragma once

#include <vector>

#include "common/files.hpp"
#include "common/workload.hpp"

namespace lwstune {

// The format is described in docs/workloads.md. Errors name the file and the field.
std::vector<Launch> read_workload(const fs::path& file);
// Paths in the text are relative to `folder`.
std::vector<Launch> parse_workload(std::string_view text, const fs::path& folder);

// Every file that ends in .json under a folder, sorted; or the path itself if it is a file.
std::vector<fs::path> workload_files(const fs::path& path);

// The folder in a capture that stands for / to its includes. It is hidden, so that no header in it
// is taken for a workload file.
constexpr const char* headers_folder = ".headers";

// The workload file for a captured launch. Its memory contents and `code_file` must be files in the
// same folder.
std::string format_capture(const Launch& launch, std::string_view code_file);

}  // namespace lwstune
