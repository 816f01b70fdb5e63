#pragma once

#include <map>
#include <string>
#include <vector>

namespace lwstune {

// How `/` is read. It is exact, but C's reading is used to find formulas whose writer may have
// meant that.
enum class Division : uint8_t { exact, whole };

// A formula over named numbers, which it reads anew at each evaluation. docs/parameters.md has the
// syntax.
class Expression {
 public:
  using Scope = std::map<std::string, double, std::less<>>;

  // Throws, starting with `place`, for faulty text or an unknown name. `scope` must outlive this.
  Expression(std::string place, std::string text, const Scope& scope);

  double value(Division division = Division::exact) const;

  // The number of steps in one evaluation.
  size_t cost() const { return steps_.size(); }

  // The place and the text, for a message.
  std::string describe() const;

 private:
  friend class ExpressionParser;

  // In postfix order. A step applies its function to the top two numbers, or else pushes one.
  struct Step {
    enum class Kind : uint8_t { number, name, function, division, choice };
    Kind kind{};
    double number = 0;
    const double* name = nullptr;
    double (*function)(double, double) = nullptr;
  };

  std::string place_;
  std::string text_;
  std::vector<Step> steps_;
  mutable std::vector<double> stack_;
};

// What a word stands for in a formula: the number that it spells, or else one that only it has.
double number_of_word(std::string_view word);

}  // namespace lwstune
