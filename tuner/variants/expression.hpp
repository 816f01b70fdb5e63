#pragma once

#include <map>
#include <memory>
#include <string>

namespace mu {
class Parser;
}

namespace lwstune {

// A formula over named numbers, which it reads anew at each evaluation.
class Expression {
 public:
  using Scope = std::map<std::string, double>;

  // Throws, starting with `place`, for faulty text or an unknown name. `scope` must outlive this.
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
