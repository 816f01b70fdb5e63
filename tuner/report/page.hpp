#pragma once

#include <string>

namespace lwstune {

// The self-contained HTML page from report/page/, with a report's JSON embedded.
std::string page_with(std::string_view json);

}  // namespace lwstune
