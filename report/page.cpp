#include "report/page.hpp"

#include "page_text.inc"

namespace lwstune {

std::string page_with(std::string_view json) {
  constexpr std::string_view place = "REPORT_DATA";
  const size_t at = page_text.find(place);
  std::string page(page_text.substr(0, at));
  // With no angle bracket in it, no name can end its element.
  for (const char c : json) c == '<' ? page += "\\u003c" : page += c;
  return page.append(page_text.substr(at + place.size()));
}

}  // namespace lwstune
