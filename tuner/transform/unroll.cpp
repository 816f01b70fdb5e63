#include "tuner/transform/unroll.hpp"

#include <fmt/format.h>

#include "common/source_text.hpp"

namespace lwstune {
namespace {

// Whether the statement that starts at `start` ends before any other loop begins.
bool is_innermost(const std::vector<Token>& tokens, size_t start) {
  int depth = 0;
  for (size_t at = start + 1; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    if (text == "for" || text == "while") return false;
    depth += text == "(" || text == "{" ? 1 : text == ")" || text == "}" ? -1 : 0;
    if (depth <= 0 && (text == "}" || text == ";")) return true;
  }
  return false;
}

}  // namespace

std::string unroll_innermost_loops(const std::string& source, uint32_t count) {
  const std::string text = splice_lines(source);
  const std::vector<Token> tokens = tokenize(text);
  std::string unrolled;
  const char* copied = text.data();
  bool is_in_directive = false;
  // After anything but the end of a statement there may be a hint that a macro hides.
  bool may_hint = false;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (token.starts_line) is_in_directive = token.is_directive();
    if (is_in_directive) {
      may_hint = may_hint && token.text != "pragma";
      continue;
    }
    if (may_hint && token.text == "for" && is_innermost(tokens, at)) {
      unrolled.append(copied, token.text.data())
          .append(fmt::format("_Pragma(\"unroll {}\") ", count));
      copied = token.text.data();
    }
    may_hint = token.text == "{" || token.text == "}" || token.text == ";";
  }
  return unrolled.append(copied, text.data() + text.size());
}

}  // namespace lwstune
