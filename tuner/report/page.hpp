#pragma once

#include <string>

namespace lwstune {

// The self-contained HTML page from report/page/, with a report's JSON embedded.
std::string page_with(std::string_view json);

// A page in the same style, with no script. `body` is HTML.
std::string plain_page(std::string_view body);

}  // namespace lwstune
