#include "common/files.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/jobs/service.hpp"

namespace lwstune {
namespace {

int serve_store(const Invocation& call) {
  ServiceOptions options;

  if (call.has("retry")) options.retry = call.parsed("retry", parse_duration);
  if (call.has("recheck")) options.recheck = call.parsed("recheck", parse_duration);
  Settings settings = call.settings;
  if (settings.level == Level::none)
    fail<UsageError>("at level none a service would have nothing to do");
  options.once = call.has("once");
  settings.needs_idle_device = !call.has("when-busy") && !options.once;
  settings.retune = false;
  settings.duty = duty_of(call, options.once ? 1 : 0.25);
  if (!settings.keep.empty()) make_private_folders(fs::absolute(settings.keep));
  catch_stop_signals();
  serve(settings, options, say);
  return 0;
}

}  // namespace

Command serve_command() {
  return {"serve",
          "Tune what programs under run --capture record, as it arrives; --budget is for each hour",
          Operands::none,
          "store shipped-store level budget seed trust specialize no-binaries no-split keep "
          "capture-limit "
          "candidate-timeout store-limit lock-folder",
          {{"duty", "PERCENT", "The share of the time in which it may tune [25%]"},
           {"once", "", "Tune what is waiting at full speed, and end"},
           {"when-busy", "", "Tune even while other work makes the samples noisy"},
           {"retry", "TIME", "The first wait after a busy device; it doubles [30s]"},
           {"recheck", "TIME", "How often kept workloads are held against the driver [1h]"}},
          serve_store};
}

}  // namespace lwstune
