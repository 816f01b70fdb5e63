#include "common/expression.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

constexpr int deepest = 100;
constexpr size_t most_steps = 100'000;

// One of a single number ignores `b`.
using Function = double (*)(double a, double b);

struct Operator {
  std::string_view text;
  Function function;
};

double truth(bool holds) {
  return holds ? 1 : 0;
}
double both(double a, double b) {
  return truth(a != 0 && b != 0);
}
double either(double a, double b) {
  return truth(a != 0 || b != 0);
}
double negation(double a, double /*b*/) {
  return truth(a == 0);
}
double power(double a, double b) {
  return std::pow(a, b);
}
double quotient(double a, double b) {
  return a / b;
}

// In each list a longer spelling comes before one that it starts with.
constexpr Operator disjunctions[] = {{"||", either}, {"or", either}};
constexpr Operator conjunctions[] = {{"&&", both}, {"and", both}};
constexpr Operator equalities[] = {{"==", [](double a, double b) { return truth(a == b); }},
                                   {"!=", [](double a, double b) { return truth(a != b); }}};
constexpr Operator orderings[] = {{"<=", [](double a, double b) { return truth(a <= b); }},
                                  {">=", [](double a, double b) { return truth(a >= b); }},
                                  {"<", [](double a, double b) { return truth(a < b); }},
                                  {">", [](double a, double b) { return truth(a > b); }}};
constexpr Operator sums[] = {{"+", [](double a, double b) { return a + b; }},
                             {"-", [](double a, double b) { return a - b; }}};
constexpr Operator products[] = {{"*", [](double a, double b) { return a * b; }},
                                 {"//", [](double a, double b) { return std::floor(a / b); }},
                                 {"/", quotient},
                                 {"%", [](double a, double b) { return std::fmod(a, b); }}};
constexpr Operator powers[] = {{"^", power}, {"**", power}};
constexpr Operator signs[] = {{"-", [](double a, double /*b*/) { return -a; }},
                              {"+", [](double a, double /*b*/) { return a; }},
                              {"!", negation}};

struct NamedFunction {
  std::string_view name;
  int arity;
  bool rounds;
  Function function;
};

constexpr NamedFunction functions[] = {
    {"min", 2, false, [](double a, double b) { return std::min(a, b); }},
    {"max", 2, false, [](double a, double b) { return std::max(a, b); }},
    {"abs", 1, false, [](double a, double /*b*/) { return std::abs(a); }},
    {"ceil", 1, true, [](double a, double /*b*/) { return std::ceil(a); }},
    {"floor", 1, true, [](double a, double /*b*/) { return std::floor(a); }},
    {"round_up", 2, true, [](double a, double step) { return std::ceil(a / step) * step; }}};

}  // namespace

// By recursive descent, with one function for each level of precedence, from the loosest.
class ExpressionParser {
 public:
  ExpressionParser(Expression& expression, const Expression::Scope& scope)
      : expression_(expression), scope_(scope), rest_(expression.text_) {}

  void parse() {
    choice();
    if (take(",")) reject("is a list; join conditions with &&");
    if (take("=")) reject("has a lone =; compare with ==");
    if (!rest_.empty()) reject_rest();
  }

 private:
  using Step = Expression::Step;
  using Level = void (ExpressionParser::*)();

  [[noreturn]] void reject(std::string_view why) const {
    fail("{} {}", expression_.describe(), why);
  }

  [[noreturn]] void reject_rest() const {
    reject(rest_.empty() ? "ends too soon" : fmt::format("cannot be read from '{:.20}' on", rest_));
  }

  std::string_view next_name() const {
    const auto is_part = [](char c) {
      return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
    };
    return {rest_.begin(), std::ranges::find_if_not(rest_, is_part)};
  }

  bool take(std::string_view text) {
    rest_ = trimmed(rest_);
    if (is_identifier(text) ? next_name() != text || scope_.contains(text)
                            : !rest_.starts_with(text))
      return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  Function take_any(std::span<const Operator> operators) {
    const auto found =
        std::ranges::find_if(operators, [&](const Operator& one) { return take(one.text); });
    return found != operators.end() ? found->function : nullptr;
  }

  void expect(std::string_view text) {
    if (!take(text)) take("=") ? reject("has a lone =; compare with ==") : reject_rest();
  }

  void add(const Step& step) {
    if (expression_.steps_.size() == most_steps) reject("is too long");
    expression_.steps_.push_back(step);
  }

  void apply(Function function, int arity = 2) {
    if (arity == 1) add({});
    // Inside ceil or floor the writer has said how to round.
    add({.kind =
             function == quotient && rounding_ == 0 ? Step::Kind::division : Step::Kind::function,
         .function = function});
  }

  void nested(Level level) {
    if (++depth_ > deepest) reject("is nested too deeply");
    (this->*level)();
    --depth_;
  }

  void series(std::span<const Operator> operators, Level operand) {
    (this->*operand)();
    while (const Function function = take_any(operators)) {
      (this->*operand)();
      apply(function);
    }
  }

  void choice() {
    series(disjunctions, &ExpressionParser::conjunction);
    if (!take("?")) return;
    nested(&ExpressionParser::choice);
    expect(":");
    nested(&ExpressionParser::choice);
    add({Step::Kind::choice});
  }

  void conjunction() { series(conjunctions, &ExpressionParser::inversion); }

  void inversion() {
    if (!take("not")) return comparison();
    nested(&ExpressionParser::inversion);
    apply(negation, 1);
  }

  // `a <= b <= c` is a range. With == beside <, C and Python disagree, so that is refused.
  void comparison() {
    sum();
    std::vector<Step> middle;
    for (std::optional<bool> is_ordering;;) {
      const Function ordering = take_any(orderings);
      const Function function = ordering != nullptr ? ordering : take_any(equalities);
      if (function == nullptr) return;
      if (is_ordering == (ordering == nullptr))
        reject("mixes == or != with < or > in one chain; add parentheses");
      for (const Step& step : middle) add(step);
      const auto start = std::ssize(expression_.steps_);
      sum();
      middle.assign(expression_.steps_.begin() + start, expression_.steps_.end());
      apply(function);
      if (std::exchange(is_ordering, ordering != nullptr)) apply(both);
    }
  }

  void sum() { series(sums, &ExpressionParser::product); }
  void product() { series(products, &ExpressionParser::signed_power); }

  void signed_power() {
    if (const Function sign = take_any(signs)) {
      nested(&ExpressionParser::signed_power);
      return apply(sign, 1);
    }
    atom();
    if (take_any(powers) == nullptr) return;
    nested(&ExpressionParser::signed_power);
    apply(power);
  }

  void call(const NamedFunction& function) {
    rounding_ += function.rounds ? 1 : 0;
    for (int argument = 0; argument < function.arity; ++argument) {
      expect(argument == 0 ? "(" : ",");
      nested(&ExpressionParser::choice);
    }
    expect(")");
    rounding_ -= function.rounds ? 1 : 0;
    apply(function.function, function.arity);
  }

  void atom() {
    if (take("(")) {
      nested(&ExpressionParser::choice);
      return expect(")");
    }
    for (const std::string_view quote : {"\"", "'"}) {
      if (!take(quote)) continue;
      const size_t end = rest_.find(quote);
      if (end == std::string_view::npos) reject("has a quote that is not closed");
      add({.number = number_of_word(rest_.substr(0, end))});
      return rest_.remove_prefix(end + 1);
    }
    for (const std::string_view word : {"True", "true", "False", "false"}) {
      if (take(word)) return add({.number = truth(word.size() == 4)});
    }
    const std::string_view name = next_name();
    if (!is_identifier(name)) {
      Step step;
      const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), step.number);
      if (error != std::errc{}) reject_rest();
      rest_ = {end, rest_.end()};
      return add(step);
    }
    rest_.remove_prefix(name.size());
    if (const auto found = scope_.find(name); found != scope_.end())
      return add({.kind = Step::Kind::name, .name = &found->second});
    if (const auto* found = std::ranges::find(functions, name, &NamedFunction::name);
        found != std::end(functions))
      return call(*found);
    std::string known;
    for (const auto& [other, number] : scope_)
      known.append(known.empty() ? "" : ", ").append(other);
    reject(fmt::format("has the unknown name {}; the names are {}", name, known));
  }

  Expression& expression_;
  const Expression::Scope& scope_;
  std::string_view rest_;
  int depth_ = 0;
  int rounding_ = 0;
};

Expression::Expression(std::string place, std::string text, const Scope& scope)
    : place_(std::move(place)), text_(std::move(text)) {
  ExpressionParser(*this, scope).parse();
  stack_.resize(steps_.size());
}

std::string Expression::describe() const {
  return fmt::format("{}: '{:.200}'", place_, text_);
}

double Expression::value(Division division) const {
  double* top = stack_.data();  // One past the last number.
  for (const Step& step : steps_) {
    switch (step.kind) {
      case Step::Kind::number: *top++ = step.number; break;
      case Step::Kind::name: *top++ = *step.name; break;
      case Step::Kind::choice:
        top -= 2;
        top[-1] = top[-1] != 0 ? top[0] : top[1];
        break;
      default:
        --top;
        top[-1] = step.function(top[-1], top[0]);
        if (step.kind == Step::Kind::division && division == Division::whole)
          top[-1] = std::trunc(top[-1]);
    }
  }
  return stack_.front();
}

double number_of_word(std::string_view word) {
  double number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error == std::errc{} && std::isfinite(number) &&
      (end == word.end() || std::string_view(end, word.end()) == "f"))
    return number;
  return 0x1p52 + static_cast<double>(std::hash<std::string_view>{}(word) >> 16);
}

}  // namespace lwstune
