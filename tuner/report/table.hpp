#pragma once

#include <string>
#include <vector>

namespace lwstune {

// Escapes whatever Markdown would treat as markup or a link.
std::string markdown_text(std::string_view text);

std::string html_text(std::string_view text);

// Quotes a CSV cell. One that starts with =, +, - or @ gets a leading apostrophe, since a
// spreadsheet would run it as a formula even in quotes.
std::string csv_text(std::string_view text);

// Aligned columns for a terminal, Markdown or a page. Cells cannot inject terminal control
// characters.
class Table {
 public:
  // A heading that starts with '>' aligns its column to the right.
  explicit Table(std::vector<std::string> headings);
  void add(std::vector<std::string> row);
  std::string text() const;
  std::string markdown() const;
  std::string html() const;

 private:
  std::vector<bool> to_right_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace lwstune
