#include "cli/command.hpp"

#include <cstdio>

#include "core/files.hpp"
#include "core/text.hpp"
#include "runtime/devices.hpp"

namespace lwstune {

std::string Invocation::text(std::string_view option) const {
  const auto found = options.find(option);
  return found != options.end() ? found->second : "";
}

void say(std::string_view message) {
  std::fputs(fmt::format("lwstune: {}\n", printable(trimmed(message), true)).c_str(), stderr);
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail_on_file("write to", "standard output");
  }
}

void require_store(const Settings& settings) {
  if (!fs::exists(settings.store))
    fail("there is no store at {}; lwstune tune makes one", settings.store);
}

std::string stored_device_choice(const Settings& settings) {
  // Longer numbers are parts of names, such as 4090.
  const std::string& choice = settings.device;
  if (choice.empty() || choice.size() > 2 ||
      choice.find_first_not_of("0123456789") != std::string::npos) {
    return choice;
  }
  open_loader();
  return choose_device(all_devices(), choice).facts.id.text;
}

}  // namespace lwstune
