#include "store/formats/python_list.hpp"

#include "common/expression.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

constexpr size_t most_values = 100'000;

// Splits outside brackets and quotes.
std::vector<std::string_view> parts_of(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  int depth = 0;
  char quote = 0;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote != 0 || c == '"' || c == '\'') {
      quote = quote == 0 ? c : quote == c ? '\0' : quote;
    } else if (depth == 0 && at >= start && text.substr(at).starts_with(separator)) {
      parts.push_back(trimmed(text.substr(start, at - start)));
      start = at + separator.size();
    } else {
      depth += contains("([", {&c, 1}) ? 1 : contains(")]", {&c, 1}) ? -1 : 0;
    }
  }
  if (const std::string_view last = trimmed(text.substr(start)); !last.empty())
    parts.push_back(last);
  return parts;
}

std::optional<std::string_view> inside(std::string_view text, std::string_view open, char close) {
  if (!text.starts_with(open) || !text.ends_with(close) || text.size() <= open.size())
    return std::nullopt;
  return text.substr(open.size(), text.size() - open.size() - 1);
}

Json value_of(std::string_view text, const Expression::Scope& names = {}) {
  for (const std::string_view quote : {"'", "\""}) {
    if (const auto word = inside(text, quote, quote.front())) return *word;
  }
  return Expression("the value", std::string(text), names).value();
}

void add(Json& values, Json value) {
  if (values.size() == most_values) fail("there are over {} values", most_values);
  values.push_back(std::move(value));
}

void add_range(Json& values, const std::vector<std::string_view>& limits) {
  std::vector<double> numbers;
  for (const std::string_view limit : limits)
    numbers.push_back(Expression("the limit", std::string(limit), {}).value());
  if (numbers.size() == 1) numbers.insert(numbers.begin(), 0);
  if (numbers.size() == 2) numbers.push_back(1);
  if (numbers.size() != 3 || numbers[2] == 0)
    fail("range takes one to three numbers, and no step of 0");
  for (double value = numbers[0]; (numbers[1] - value) * numbers[2] > 0; value += numbers[2])
    add(values, value);
}

void add_list(Json& values, std::string_view text, int depth) {
  if (depth > 8) fail("it is nested too deeply");
  for (const std::string_view term : parts_of(text, "+")) {
    const auto items = inside(term, "[", ']') ? inside(term, "[", ']') : inside(term, "(", ')');
    const std::vector<std::string_view> clauses = parts_of(items.value_or(""), " for ");
    const std::vector<std::string_view> loop =
        parts_of(clauses.size() == 2 ? clauses[1] : "", " in ");
    if (const auto list = inside(term, "list(", ')')) {
      add_list(values, *list, depth + 1);
    } else if (const auto limits = inside(term, "range(", ')')) {
      add_range(values, parts_of(*limits, ","));
    } else if (loop.size() == 2) {
      Json inner = Json::array();
      add_list(inner, loop[1], depth + 1);
      for (const Json& value : inner)
        add(values, value.is_number()
                        ? value_of(clauses[0], {{std::string(loop[0]), value.get<double>()}})
                        : value);
    } else if (items) {
      for (const std::string_view item : parts_of(*items, ",")) add(values, value_of(item));
    } else {
      fail("'{:.60}' is not a list that lwstune can read; write its values out", term);
    }
  }
}

}  // namespace

Json read_python_list(std::string_view text) {
  Json values = Json::array();
  add_list(values, text, 0);
  return values;
}

}  // namespace lwstune
