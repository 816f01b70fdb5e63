#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/source_text.hpp"

namespace lwstune {

// Follows parentheses and braces through every branch of every conditional. A `pass` is false
// where the branch taken, or a macro's arguments, could change which ones pair up.
class Brackets {
 public:
  bool pass(const Token& token, const Token* next);
  // `word` is what follows the #.
  bool pass_directive(std::string_view word);

  size_t depth() const { return open_.size(); }
  bool is_closed() const { return open_.empty() && conditionals_.empty(); }

 private:
  struct Conditional {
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
