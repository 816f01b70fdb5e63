#include "tuner/report/table.hpp"

#include <fmt/core.h>

#include <fmt/format.h>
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

std::string csv_text(std::string_view text) {
  const std::string safe = printable(text);
  std::string cell = trimmed(safe).find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char c : safe) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string html_text(std::string_view text) {
  std::string safe;
  for (const char c : printable(text))
    contains("<>&\"'", {&c, 1}) ? safe += fmt::format("&#{};", int{c}) : safe += c;
  return safe;
}

std::string Table::html() const {
  std::string text = "<div class=\"card scroll\"><table class=\"list\">\n";
  for (const auto& row : rows_) {
    text += "<tr>";
    for (size_t at = 0; at < row.size(); ++at)
      text += fmt::format("<{0}{1}>{2}</{0}>", &row == rows_.data() ? "th" : "td",
                          to_right_[at] ? " class=\"number\"" : "", html_text(row[at]));
    text += "</tr>\n";
  }
  return text + "</table></div>\n";
}

}  // namespace lwstune
