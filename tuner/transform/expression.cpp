#include "tuner/transform/expression.hpp"

#include <muParser.h>

#include <cmath>

#include "common/error.hpp"

namespace lwstune {
namespace {

// muParser would take a lone = as an assignment, where a comparison was meant.
bool has_lone_equals(std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '=') continue;
    const bool is_tail =
        at > 0 && std::string_view("=<>!").find(text[at - 1]) != std::string_view::npos;
    if (!is_tail && text.substr(at, 2) != "==") return true;
  }
  return false;
}

void define_vocabulary(mu::Parser& parser) {
  parser.ClearConst();
  parser.ClearFun();
  parser.DefineOprt(
      "%", +[](double a, double b) { return std::fmod(a, b); }, mu::prMUL_DIV);
  parser.DefineInfixOprt(
      "!", +[](double a) { return a == 0 ? 1.0 : 0.0; });
  parser.DefineFun(
      "min", +[](double a, double b) { return std::min(a, b); });
  parser.DefineFun(
      "max", +[](double a, double b) { return std::max(a, b); });
  parser.DefineFun(
      "ceil", +[](double a) { return std::ceil(a); });
  parser.DefineFun(
      "floor", +[](double a) { return std::floor(a); });
  parser.DefineFun(
      "round_up", +[](double a, double step) { return std::ceil(a / step) * step; });
}

}  // namespace

Expression::Expression(std::string place, std::string text, Scope& scope)
    : place_(std::move(place)), text_(std::move(text)), parser_(std::make_unique<mu::Parser>()) {
  if (has_lone_equals(text_)) fail("{} has a lone =; compare with ==", describe());
  try {
    define_vocabulary(*parser_);
    // The optimizer rearranges divisions, after which whole results are no longer exact.
    parser_->EnableOptimizer(false);
    std::string known;
    for (auto& [name, number] : scope) {
      parser_->DefineVar(name, &number);
      known.append(known.empty() ? "" : ", ").append(name);
    }
    parser_->SetExpr(text_);
    for (const auto& [name, address] : parser_->GetUsedVar()) {
      if (!scope.contains(name))
        fail("{} has the unknown name {}; the names are {}", describe(), name, known);
    }
    parser_->Eval();
    if (parser_->GetNumResults() != 1) fail("{} is a list; join conditions with &&", describe());
  } catch (const mu::ParserError& error) {
    fail("{}: {}", describe(), error.GetMsg());
  }
}

Expression::Expression(Expression&&) noexcept = default;
Expression::~Expression() = default;

double Expression::value() const {
  return parser_->Eval();
}

}  // namespace lwstune
