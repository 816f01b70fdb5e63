#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace lwstune {

using Duration = std::chrono::nanoseconds;
using Clock = std::chrono::steady_clock;
using Date = std::chrono::sys_seconds;

struct Bytes {
  uint64_t count = 0;

  auto operator<=>(const Bytes&) const = default;
  Bytes operator+(Bytes other) const { return {count + other.count}; }
  Bytes& operator+=(Bytes other) { return *this = *this + other; }
};

// A command's four CL_PROFILING_COMMAND_* timestamps, on its device's clock.
struct Stamps {
  Duration queued{};
  Duration submitted{};
  Duration started{};
  Duration ended{};

  Duration in_queue() const { return std::max(submitted - queued, Duration{}); }
  Duration in_submission() const { return std::max(started - submitted, Duration{}); }
  // Zero if the stamps are missing or run backwards.
  Duration run() const {
    // No command takes one nanosecond, but a driver without a timer may count its stamps 0, 1,
    // 2, 3.
    return started > Duration{} && ended - started > Duration(1) ? ended - started : Duration{};
  }
};

// "90s", "1.5m", "2h", "30d", "250ms"; a bare number is seconds.
Duration parse_duration(std::string_view text);
// "512M", "2GiB", "64 kB": all powers of 1024; a bare number is bytes.
Bytes parse_bytes(std::string_view text);

// "5%" or "5" gives 0.05.
double parse_percent(std::string_view text);
// Three significant digits and a unit.
std::string format_duration(Duration duration);
std::string format_bytes(Bytes bytes);

inline double ratio(Duration a, Duration b) {
  return static_cast<double>(a.count()) / static_cast<double>(b.count());
}

inline Duration scaled(Duration duration, double factor) {
  return std::chrono::round<Duration>(duration * factor);
}

inline Date today() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

}  // namespace lwstune
