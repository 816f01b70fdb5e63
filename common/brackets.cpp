#include "common/brackets.hpp"

namespace lwstune {

bool Brackets::pass(const Token& token, const Token* next) {
  if (token.kind != Token::Kind::symbol) return true;
  const char symbol = token.text.front();
  const bool touches_next = next != nullptr && next->text.data() == token.text.data() + 1;
  const char after = touches_next ? next->text.front() : ' ';
  if ((symbol == '<' && after == '%') || (symbol == '%' && after == '>'))
    return false;                                   // Digraphs.
  if (symbol == '?' && after == '?') return false;  // Trigraphs.
  if (symbol == '(' || symbol == '{') open_ += symbol;
  // A macro's arguments part at commas whatever the braces, so M({, }) may yield either one.
  if (symbol == ',') return !open_.ends_with('{') || open_.find('(') == std::string::npos;
  if (symbol != ')' && symbol != '}') return true;
  if (!open_.ends_with(symbol == ')' ? '(' : '{')) return false;
  open_.pop_back();
  // A function must not end inside a conditional that began within it.
  return !open_.empty() || conditionals_.empty() || conditionals_.back().before.empty();
}

bool Brackets::end_branch() {
  Conditional& conditional = conditionals_.back();
  if (!conditional.after) conditional.after = open_;
  return open_ == *conditional.after && (!conditional.before.empty() || open_.empty());
}

bool Brackets::pass_directive(std::string_view word) {
  if (word.starts_with("if")) conditionals_.push_back({open_});
  if (!word.starts_with("el") && word != "endif") return true;
  if (conditionals_.empty() || !end_branch()) return false;
  Conditional& conditional = conditionals_.back();
  if (word != "endif") {
    conditional.has_else = word == "else";
    open_ = conditional.before;
    return true;
  }
  const bool agrees = conditional.has_else || open_ == conditional.before;
  conditionals_.pop_back();
  return agrees;
}

bool is_balanced(std::span<const Token> tokens) {
  Brackets brackets;
  for (const Token& token : tokens) {
    if (!brackets.pass(token, &token == &tokens.back() ? nullptr : &token + 1)) return false;
  }
  return brackets.is_closed();
}

}  // namespace lwstune
