#include "store/formats/acl_file.hpp"

#include <csv.h>
#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

using Cells = std::vector<std::string>;

// Without the empty cells at its end, which spreadsheets add to make all rows as long.
Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  const auto add = [](void* text, size_t size, void* list) {
    static_cast<Cells*>(list)->emplace_back(trimmed({static_cast<const char*>(text), size}));
  };
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_parse(&parser, line.data(), line.size(), add, nullptr, &cells);
  csv_fini(&parser, add, nullptr, &cells);
  csv_free(&parser);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// ACL separates by semicolons, and a spreadsheet by what its language likes. One that opened the
// file with another separator has each whole row in its first cell.
Cells cells_of(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(",;\t") + 1);
  for (const char separator : {'\t', ';', ','}) {
    const Cells cells = cells_of(line, separator);
    if (cells.size() >= 4) return cells;
  }
  for (const char separator : {',', '\t'}) {
    const Cells cells = cells_of(line, separator);
    if (cells.size() <= 1 && (cells.empty() || cells.front() != line))
      return cells_of(cells.empty() ? "" : cells.front(), ';');
  }
  return cells_of(line, ';');
}

// A spreadsheet may write 4 as 4.0 or 4,00.
template <class Number>
Number parse_number(std::string text) {
  if (text.ends_with(".000") || text.ends_with(",000"))
    fail("'{:.40}' may have decimals or a thousands separator; write it without", text);
  std::ranges::replace(text, ',', '.');
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_whole = error == std::errc{} && *end == '\0' && number == std::floor(number) &&
                        !(text.size() > 4 && text[text.size() - 4] == '.');
  if (!is_whole || number < std::numeric_limits<Number>::min() ||
      number > std::numeric_limits<Number>::max())
    fail("'{:.40}' is not a whole number in range", text);
  return static_cast<Number>(number);
}

AclRow parse_row(const Cells& cells, bool has_wbsm) {
  if (cells.size() != (has_wbsm ? 5U : 4U)) {
    fail("expected {}, but found {}",
         has_wbsm ? "id;x;y;z;wbsm" : "id;x;y;z (or a fifth field after a first line 'lws wbsm')",
         counted(cells.size(), "field"));
  }
  AclRow row{cells[0]};
  if (!is_acl_id(row.id))
    fail("the id is empty, or has a quote, a semicolon or a control character");
  const Size axes{parse_number<uint16_t>(cells[1]), parse_number<uint16_t>(cells[2]),
                  parse_number<uint16_t>(cells[3])};
  if (axes != Size{0, 0, 0}) row.local = axes;
  if (row.local.items() == 0) fail("either all of x, y and z are 0, or none is");
  if (has_wbsm) row.wbsm = parse_number<int>(cells[4]);
  return row;
}

// Whether the header announces a fifth column; nothing if the row is no header.
std::optional<bool> parse_header(const Cells& cells) {
  std::string text = lowercase(fmt::format("{}", fmt::join(cells, " ")));
  std::ranges::replace_if(
      text, [](char c) { return c == ',' || c == '\t'; }, ' ');
  const std::string header = fmt::format("{}", fmt::join(words(text), " "));
  if (header == "lws" || header == "id x y z") return false;
  if (header == "lws wbsm" || header == "id x y z wbsm") return true;
  if (cells.size() < 4 && header.starts_with("lws "))
    fail("expected the header 'lws' or 'lws wbsm'");
  return std::nullopt;
}

}  // namespace

bool is_acl_id(std::string_view id) {
  return !id.empty() && id == trimmed(printable(id)) && !contains(id, ";") && !id.starts_with('"');
}

std::vector<AclRow> parse_acl(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<AclRow> rows;
  std::set<std::string> seen;
  bool has_wbsm = false;
  size_t number = 0;
  for (const std::string_view raw : split(text, contains(text, "\n") ? '\n' : '\r')) {
    ++number;
    const std::string_view line = trimmed(raw);
    try {
      if (line.find('\0') != std::string_view::npos) fail("this is not text in UTF-8");
      const Cells cells = cells_of(line);
      // Excel names the separator in a line of its own.
      if (cells.empty() || (line.starts_with("sep=") && line.size() <= 5)) continue;
      if (const std::optional<bool> header = parse_header(cells)) {
        has_wbsm = *header;
      } else if (AclRow row = parse_row(cells, has_wbsm); seen.insert(row.id).second) {
        rows.push_back(std::move(row));
      }
    } catch (const Error& error) {
      fail("line {}: {}", number, error.what());
    }
  }
  return rows;
}

std::string format_acl(const std::vector<AclRow>& rows, bool header) {
  const bool has_wbsm =
      header && std::ranges::any_of(rows, [](const AclRow& row) { return row.wbsm.has_value(); });
  std::string text = has_wbsm ? "lws wbsm\n" : "lws\n";
  if (!header) text.clear();
  for (const AclRow& row : rows) {
    const Size local = row.local.is_null() ? Size{0, 0, 0} : row.local;
    text += fmt::format("{};{};{};{}", row.id, local[0], local[1], local[2]);
    text += has_wbsm ? fmt::format(";{}\n", row.wbsm.value_or(0)) : "\n";
  }
  return text;
}

}  // namespace lwstune
