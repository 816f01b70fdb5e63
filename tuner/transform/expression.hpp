#pragma once

#include <map>
#include <memory>
#include <string>

namespace mu {
class Parser;
}

namespace lwstune {

// An arithmetic formula over the variables of a scope, which are read anew at each evaluation.
class Expression {
 public:
  using Scope = std::map<std::string, double>;

  // Throws for a syntax error or an unknown name. `place` names the formula's field in messages.
  // `scope` must outlive the expression.
  Expression(std::string place, std::string text, Scope& scope);
  Expression(Expression&&) noexcept;
  ~Expression();

  double value() const;
  // The place and the text, for a message.
  std::string describe() const { return place_ + ": '" + text_ + "'"; }

 private:
  std::string place_;
  std::string text_;
  std::unique_ptr<mu::Parser> parser_;
};

}  // namespace lwstune
