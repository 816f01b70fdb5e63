#include "store/formats/acl_file.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include "common/error.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

template <class Number>
Number parse_number(std::string_view text) {
  text = trimmed(text);
  Number number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || rest != text.end()) {
    fail("'{:.40}' is not a whole number in range", text);
  }
  return number;
}

Size local_size(size_t x, size_t y, size_t z) {
  return x == 0 && y == 0 && z == 0 ? Size{} : Size{x, y, z};
}

AclRow parse_row(std::string_view line, bool has_wbsm) {
  const std::vector<std::string_view> fields = split(line, ';');
  if (fields.size() != (has_wbsm ? 5U : 4U)) {
    fail("expected {}, but found {}",
         has_wbsm ? "id;x;y;z;wbsm" : "id;x;y;z (or a fifth field after a first line 'lws wbsm')",
         counted(fields.size(), "field"));
  }
  AclRow row{std::string(trimmed(fields[0]))};
  if (row.id.empty()) fail("the id is empty");
  if (row.id != printable(row.id) || row.id.starts_with('"')) {
    fail("the id has a quote or a control character");
  }
  row.local = local_size(parse_number<uint16_t>(fields[1]), parse_number<uint16_t>(fields[2]),
                         parse_number<uint16_t>(fields[3]));
  if (row.local.items() == 0) fail("either all of x, y and z are 0, or none is");
  if (has_wbsm) row.wbsm = parse_number<int>(fields[4]);
  return row;
}

// Whether the header declares the fifth (wbsm) column; nullopt if the line is not a header.
std::optional<bool> parse_header(std::string_view line) {
  if (!line.starts_with("lws") || contains(line, ";")) return std::nullopt;
  const std::string_view rest = trimmed(line.substr(3));
  if (!rest.empty() && rest != "wbsm") fail("expected the header 'lws' or 'lws wbsm'");
  return !rest.empty();
}

}  // namespace

std::vector<AclRow> parse_acl(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<AclRow> rows;
  std::set<std::string> seen;
  bool has_wbsm = false;
  size_t number = 0;
  for (const std::string_view raw : split(text, '\n')) {
    ++number;
    const std::string_view line = trimmed(raw);
    try {
      if (line.empty()) continue;
      if (line.find('\0') != std::string_view::npos) fail("this is not text in UTF-8");
      if (const std::optional<bool> header = parse_header(line)) {
        has_wbsm = *header;
      } else if (AclRow row = parse_row(line, has_wbsm); seen.insert(row.id).second) {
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
