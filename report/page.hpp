#pragma once

#include <string>

namespace lwstune {

// The self-contained page of report/page/, around a report as JSON.
std::string page_with(std::string_view json);

}  // namespace lwstune
