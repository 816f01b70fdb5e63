#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/source_text.hpp"

namespace lwstune {

// Tracks the nesting of parentheses and braces through every branch of every #if. The `pass`
// functions return false for a mismatch, or where preprocessing could change which ones pair up.
class Brackets {
 public:
  bool pass(const Token& token, const Token* next);
  // `word` is what follows the #.
  bool pass_directive(std::string_view word);

  size_t depth() const { return open_.size(); }
  bool is_closed() const { return open_.empty() && conditionals_.empty(); }

 private:
  struct Conditional {
    // The open brackets at the #if, and at the end of its first branch.
    std::string before;
    std::optional<std::string> after;
    bool has_else = false;
  };
  bool end_branch();

  std::string open_;
  std::vector<Conditional> conditionals_;
};

bool is_balanced(std::span<const Token> tokens);

}  // namespace lwstune
