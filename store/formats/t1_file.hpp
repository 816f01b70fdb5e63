#pragma once

#include "common/files.hpp"
#include "store/formats/fields.hpp"

namespace lwstune {

// The workload file that says the same as a tuning problem in the T1 format, which lies in
// `folder`.
Json workload_of_t1(const Field& top, const fs::path& folder);

}  // namespace lwstune
