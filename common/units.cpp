#include "common/units.hpp"

#include <array>
#include <charconv>
#include <optional>
#include <span>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

struct Unit {
  std::string_view name;
  double worth;
};

// Leaves room to add any accepted amount to a clock reading.
constexpr double largest_amount = 4e18;

std::optional<double> parse_amount(std::string_view text, std::span<const Unit> units) {
  text = trimmed(text);
  double number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  const std::string suffix = lowercase(trimmed({rest, text.end()}));
  for (const Unit& unit : units) {
    const double amount = number * unit.worth;
    if (error == std::errc{} && unit.name == suffix && amount >= 0 && amount <= largest_amount) {
      return amount;
    }
  }
  return std::nullopt;
}

std::string format_amount(double amount, std::span<const Unit> rising_units) {
  Unit best = rising_units.front();
  for (const Unit& unit : rising_units) {
    if (amount >= unit.worth) best = unit;
  }
  const double number = amount / best.worth;
  const int decimals = best.worth == 1 || number >= 99.95 ? 0 : (number >= 9.995 ? 1 : 2);
  return fmt::format("{:.{}f} {}", number, decimals, best.name);
}

}  // namespace

Duration parse_duration(std::string_view text) {
  static constexpr Unit units[] = {{"", 1e9},     {"ms", 1e6},   {"s", 1e9},    {"m", 60e9},
                                   {"min", 60e9}, {"h", 3600e9}, {"d", 86400e9}};
  const auto amount = parse_amount(text, units);
  if (!amount) fail("'{}' is not a duration such as 500ms, 90s, 10m, 2h or 30d", text);
  return Duration(static_cast<int64_t>(*amount));
}

Bytes parse_bytes(std::string_view text) {
  static constexpr Unit units[] = {
      {"", 1},         {"b", 1},       {"k", 0x1p10},   {"kb", 0x1p10}, {"kib", 0x1p10},
      {"m", 0x1p20},   {"mb", 0x1p20}, {"mib", 0x1p20}, {"g", 0x1p30},  {"gb", 0x1p30},
      {"gib", 0x1p30}, {"t", 0x1p40},  {"tb", 0x1p40},  {"tib", 0x1p40}};
  const auto amount = parse_amount(text, units);
  if (!amount) fail("'{}' is not an amount of memory such as 64K, 512M or 2G", text);
  return {static_cast<uint64_t>(*amount)};
}

double parse_percent(std::string_view text) {
  static constexpr Unit units[] = {{"", 1}, {"%", 1}};
  const auto amount = parse_amount(text, units);
  if (!amount) fail("'{}' is not a percentage such as 5%", text);
  if (*amount > 0 && *amount < 1 && !contains(text, "%"))
    fail("'{}' may be a share or a percentage; write it with a % sign", text);
  return *amount / 100;
}

std::string format_duration(Duration duration) {
  static constexpr Unit units[] = {{"ns", 1},  {"µs", 1e3},   {"ms", 1e6},
                                   {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}};
  return format_amount(static_cast<double>(duration.count()), units);
}

std::string format_bytes(Bytes bytes) {
  static constexpr Unit units[] = {{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};
  return format_amount(static_cast<double>(bytes.count), units);
}

}  // namespace lwstune
