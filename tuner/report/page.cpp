#include "tuner/report/page.hpp"

#include "page_text.inc"

namespace lwstune {

std::string page_with(std::string_view json) {
  constexpr std::string_view place = "REPORT_DATA";
  const size_t at = page_text.find(place);
  std::string page(page_text.substr(0, at));
  // Escape '<', so that a kernel or device name cannot close the script element.
  for (const char c : json) c == '<' ? page += "\\u003c" : page += c;
  return page.append(page_text.substr(at + place.size()));
}

std::string plain_page(std::string_view body) {
  constexpr std::string_view place = "PAGE_BODY";
  return std::string(plain_page_text).replace(plain_page_text.find(place), place.size(), body);
}

}  // namespace lwstune
