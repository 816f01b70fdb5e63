#include "store/database/check.hpp"
#include "common/text.hpp"
#include "store/formats/json.hpp"
#include "tuner/cli/command.hpp"

namespace lwstune {
namespace {

int check(const Invocation& call) {
  require_store(call.settings);
  const CheckReport report = check_store(call.settings.store, call.has("repair"));
  const bool is_damaged = !report.problems.empty();
  const bool is_repaired = is_damaged && call.has("repair");
  const std::string whole =
      counted(report.results, "result") + " and " + counted(report.binaries, "binary");
  if (call.has("json")) {
    print(dump({{"results", report.results},
                {"binaries", report.binaries},
                {"problems", report.problems},
                {"repaired", is_repaired}}) +
          '\n');
  } else {
    for (const std::string& problem : report.problems) print(printable(problem, true) + '\n');
    if (is_repaired) {
      print(fmt::format("Repaired, keeping {}. The file as it was is {}.\n", whole,
                        printable(report.old_file.native())));
    } else if (is_damaged) {
      print(fmt::format("The store is damaged; lwstune check --repair would keep {}.\n", whole));
    } else {
      print(fmt::format("The store is whole: {}.\n", whole));
    }
  }
  return is_damaged && !is_repaired ? 1 : 0;
}

}  // namespace

Command check_command() {
  return {"check",
          "Verify the store and every checksum in it",
          Operands::none,
          "store",
          {{"repair", "", "Drop what is damaged and keep the rest"}, json_option},
          check};
}

}  // namespace lwstune
