#include <algorithm>

#include "cli/tuning.hpp"
#include "core/text.hpp"
#include "tuner/installation.hpp"
#include "tuner/intake.hpp"

namespace lwstune {
namespace {

int bench(const Invocation& given) {
  Invocation call = given;
  call.settings.no_binaries = true;  // No program will ever ask for the corpus's.
  std::vector<Task> tasks = tasks_of_files({Installation::own().corpus});
  const std::string wanted = call.text("kernel");
  std::erase_if(tasks, [&](const Task& task) {
    return std::ranges::none_of(split(wanted, ','), [&](std::string_view part) {
      return contains(task.launch.kernel, trimmed(part));
    });
  });
  if (tasks.empty()) {
    fail("no kernel in {} has '{}' in its name", Installation::own().corpus.string(), wanted);
  }
  return tune_files(call, std::move(tasks), SIZE_MAX);
}

}  // namespace

Command bench_command() {
  return {"bench",
          "Tune the built-in corpus and report on the device",
          Operands::none,
          "store device level budget seed retune candidate-timeout",
          {{"kernel", "TEXT,...", "Only kernels with one of these in their name"}, json_option},
          bench};
}

}  // namespace lwstune
