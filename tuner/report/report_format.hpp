#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lwstune {

enum class ReportFormat : uint8_t { text, markdown, json, csv, html };
constexpr std::array<std::string_view, 5> names(ReportFormat /*tag*/) {
  return {"text", "markdown", "json", "csv", "html"};
}

}  // namespace lwstune
