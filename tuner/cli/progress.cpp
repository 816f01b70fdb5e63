#include "tuner/cli/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "tuner/cli/command.hpp"
#include "tuner/report/listing.hpp"

namespace lwstune {
namespace {

constexpr size_t bar_width = 20;
constexpr const char* clear_line = "\r\033[K";

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(Duration budget)
    : budget_(budget), is_terminal_(isatty(STDERR_FILENO) != 0 && variable("TERM") != "dumb") {}

Progress::~Progress() {
  if (is_terminal_) std::fputs(clear_line, stderr);
}

void Progress::show(const PassProgress& progress) {
  const std::string current =
      printable(progress.current) +
      (progress.variants > 0 ? ", " + counted(progress.variants, "variant") + " so far" : "");
  if (!is_terminal_) {
    if (progress.variants > 0 && Clock::now() >= next_line_) {
      say(fmt::format("[{}/{}] {}", progress.done + 1, progress.total, current));
      next_line_ = Clock::now() + line_interval;
    }
    if (progress.finished == nullptr) return;
    return say(fmt::format("[{}/{}] {}: {}", progress.done, progress.total,
                           printable(progress.current), verdict_text(*progress.finished, false)));
  }
  if (progress.total == 0) return;
  const Duration spent = Clock::now() - start_;
  Duration left = std::max(budget_ - spent, Duration{});
  if (progress.done > 0) {
    const auto to_do = static_cast<double>(progress.total - progress.done);
    left = std::min(left, scaled(spent, to_do / static_cast<double>(progress.done)));
  }
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(left).count();
  const std::string line = fmt::format(
      "[{:<{}}] {}/{}, {} {}:{:02} left  {}",
      std::string(bar_width * progress.done / progress.total, '#'), bar_width, progress.done,
      progress.total, progress.done > 0 ? "about" : "at most", seconds / 60, seconds % 60, current);
  std::fputs((clear_line + line.substr(0, terminal_width() - 1)).c_str(), stderr);
}

}  // namespace lwstune
