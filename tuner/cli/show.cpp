#include "store/database/filter.hpp"

#include <algorithm>

#include "store/database/layered_store.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/report/candidates.hpp"
#include "tuner/report/listing.hpp"

namespace lwstune {
namespace {

int show(const Invocation& call) {
  const std::string& kernel = call.operands.front();
  const LayeredStore stores = LayeredStore::read(call.settings);
  const Filter filter(stores.devices(), stored_device_choice(call.settings), kernel);
  std::vector<Result> results = effective_results(stores.results());
  if (results.empty()) fail("{}", no_results_text(call.settings));
  std::erase_if(results, [&](const Result& result) { return !filter.picks(result); });
  // A whole name means only that kernel.
  if (std::ranges::count(results, kernel, &Result::label) > 0)
    std::erase_if(results, [&](const Result& result) { return result.label() != kernel; });
  if (results.empty())
    fail("no kernel in the store has '{}' in its name; lwstune list shows them", kernel);
  sort_heaviest_first(results);
  print(call.has("json") ? candidates_json(results, stores) : candidates_text(results, stores));
  return 0;
}

}  // namespace

Command show_command() {
  return {"show",
          "Show every candidate that was timed for a kernel, and the edit that gives the same gain",
          Operands::kernel,
          "store shipped-store device",
          {json_option},
          show};
}

}  // namespace lwstune
