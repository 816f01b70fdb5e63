#include "store/formats/file_kind.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "common/text.hpp"

namespace lwstune {

std::string_view kind_of_json(std::string_view text) {
  static constexpr std::pair<std::string_view, std::string_view> kinds[] = {
      {"tune_params_keys", "Kernel Tuner's cache file, which lwstune does not read"},
      {"results configuration invalidity",
       "another tuner's results in the T4 format, which lwstune does not read"},
      {"kernel_family", "the results of a CLBlast tuner, which lwstune does not read"},
      {"ConfigurationSpace", t1_kind},
      {"ComputationResults",
       "the results of the Kernel Tuning Toolkit, which lwstune does not read"},
      {"config_id outcome",
       "a listing by lwstune; results travel in the store that lwstune export writes"},
      {"launches timings", recording_kind},
      {"kernel args", workload_kind}};
  for (const auto& [fields, kind] : kinds) {
    const auto is_there = [&](std::string_view field) {
      return contains(text, fmt::format("\"{}\"", field));
    };
    if (std::ranges::all_of(split(fields, ' '), is_there)) return kind;
  }
  return {};
}

}  // namespace lwstune
