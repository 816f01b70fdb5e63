#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "store/database/layered_store.hpp"

namespace lwstune {

// What `lwstune show` prints: for each result its candidates, fastest first, and the winner as an
// edit that the kernel's author could make.
std::string candidates_text(const std::vector<Result>& results, const LayeredStore& stores);
std::string candidates_json(const std::vector<Result>& results, const LayeredStore& stores);

nlohmann::ordered_json timings_json(const Result& result, const LayeredStore& stores);

}  // namespace lwstune
