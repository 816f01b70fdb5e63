#include "tuner/report/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"

namespace lwstune {
namespace {

// One column for each UTF-8 character.
size_t width_of(const std::string& cell) {
  return static_cast<size_t>(
      std::ranges::count_if(cell, [](char c) { return (c & 0xc0) != 0x80; }));
}

}  // namespace

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    to_right_.push_back(heading.starts_with('>'));
    if (to_right_.back()) heading.erase(0, 1);
  }
  rows_.push_back(std::move(headings));
}

void Table::add(std::vector<std::string> row) {
  for (std::string& cell : row) cell = printable(cell);
  row.resize(to_right_.size());
  rows_.push_back(std::move(row));
}

std::string markdown_text(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    const bool may_link = (c == '.' && safe.ends_with("www")) || (c == '/' && safe.ends_with(':'));
    if (may_link || contains("\\`*_[]<>|&~#!$@", {&c, 1})) safe += '\\';
    safe += c;
  }
  return safe;
}

std::string Table::markdown() const {
  std::string text;
  for (const auto& row : rows_) {
    for (const std::string& cell : row) text += "| " + markdown_text(cell) + ' ';
    text += "|\n";
    if (&row != rows_.data()) continue;
    for (const bool to_right : to_right_) text += to_right ? "|--:" : "|---";
    text += "|\n";
  }
  return text;
}

std::string Table::text() const {
  std::vector<size_t> widths(to_right_.size());
  for (const auto& row : rows_) {
    for (size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], width_of(row[at]));
  }
  std::string text;
  for (const auto& row : rows_) {
    for (size_t at = 0; at < row.size(); ++at) {
      const std::string padding(widths[at] - width_of(row[at]), ' ');
      text += to_right_[at] ? padding + row[at] : row[at] + padding;
      text += "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace lwstune
