#include "common/text.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace lwstune {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_identifier(std::string_view name) {
  const auto is_part = [](char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
  };
  return !name.empty() && name.front() > '9' && std::all_of(name.begin(), name.end(), is_part);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string> words(std::string_view text) {
  std::vector<std::string> found;
  for (const std::string_view piece : split(text, ' ')) {
    if (!piece.empty()) found.emplace_back(piece);
  }
  return found;
}

std::string printable(std::string_view text, bool keep_lines) {
  std::string safe;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    // U+0080 to U+009F are control codes too.
    if (byte >= 0x80 && byte < 0xa0 && safe.ends_with('\xc2')) {
      safe.back() = '?';
      continue;
    }
    const bool is_layout = keep_lines && (c == '\n' || c == '\t');
    safe += (byte < 0x20 || byte == 0x7f) && !is_layout ? '?' : c;
  }
  return safe;
}

std::string counted(size_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (noun.ends_with('y')) return fmt::format("{} {}ies", count, noun.substr(0, noun.size() - 1));
  return fmt::format("{} {}{}", count, noun,
                     noun.ends_with('h') || noun.ends_with('s') ? "es" : "s");
}

}  // namespace lwstune
