#include <algorithm>

#include "tuner/cli/command.hpp"

#include "common/text.hpp"
#include "store/formats/json.hpp"
#include "store/spool/service_status.hpp"
#include "tuner/jobs/task_files.hpp"

namespace lwstune {
namespace {

// Counts the captures that still need work; a finished one stays in the spool for a moment.
size_t queue_length(const Spool& spool, const Store& store) {
  return static_cast<size_t>(std::ranges::count_if(
      list_folder(PassFolder{spool.inbox()}.captures()), [&](const fs::path& capture) {
        try {
          const Task task = read_capture(capture, store);
          return task.is_build() ? !store.binary(task.result.device, task.result.config.program)
                                 : task.result.is_unfinished();
        } catch (const std::exception&) {
          return is_complete(capture);
        }
      }));
}

int status(const Invocation& call) {
  const Spool spool(call.settings.store);
  const bool is_running = is_service_running(spool);
  const std::optional<ServiceStatus> last = ServiceStatus::read(spool);
  ServiceStatus said = last.value_or(ServiceStatus{});
  for (const char* name : {"tuned", "baseline-best", "skipped", "binaries", "retries", "damaged"})
    said.totals[name];
  const size_t queue = queue_length(spool, Store::read(call.settings.store));
  if (call.has("json")) {
    print(dump({{"running", is_running},
                {"pid", is_running ? Json(said.pid) : Json()},
                {"activity", is_running ? Json(said.activity) : Json()},
                {"queue", queue},
                {"spool_bytes", spool.size().count},
                {"totals", said.totals},
                {"busy_ns", said.busy.count()},
                {"errors", said.errors}}) +
          '\n');
    return 0;
  }
  std::string text =
      is_running
          ? fmt::format("The service has run for {} as process {}.\nnow:    {}\n",
                        format_duration(today() - said.started), said.pid, printable(said.activity))
          : "No service is running; start one with lwstune serve.\n";
  text += fmt::format("queue:  {}; the spool holds {}\n", counted(queue, "capture"),
                      format_bytes(spool.size()));
  if (last) {
    text += "totals: ";
    for (const auto& [name, count] : said.totals)
      text += fmt::format("{} {}, ", printable(name), count);
    text += fmt::format("in {} of work\n", format_duration(said.busy));
  }
  for (const std::string& error : said.errors)
    text += fmt::format("error:  {}\n", printable(error));
  print(text);
  return 0;
}

}  // namespace

Command status_command() {
  return {"status",       "Show the service's queue, current work, totals and last errors",
          Operands::none, "store",
          {json_option},  status};
}

}  // namespace lwstune
