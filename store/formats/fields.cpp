#include "store/formats/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace lwstune {
namespace {

constexpr size_t deepest = 16;
constexpr size_t most_keys = 4096;  // Objects keep their order, so a lookup is linear.
// Far more work-items than any device runs, yet few enough that products of axes cannot overflow.
constexpr long double most_items = 0x1p48L;

// Throws for a syntax error, a repeated key, and nesting or objects past the limits.
class DocumentChecker : public Json::json_sax_t {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(int64_t /*value*/) override { return true; }
  bool number_unsigned(uint64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool string(std::string& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(size_t /*size*/) override { return open(); }
  bool start_array(size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    if (!keys_.back().insert(name).second) fail("the field {} is given twice", dump(name));
    if (keys_.back().size() > most_keys) fail("an object has over {} fields", most_keys);
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();
    fail("not JSON: {}. It must be UTF-8, with no comma before a closing bracket",
         message.substr(message.find(' ') + 1, 300));
  }

 private:
  bool open() {
    if (keys_.size() > deepest) fail("values are nested more than {} deep", deepest);
    keys_.emplace_back();
    return true;
  }

  bool close() {
    keys_.pop_back();
    return true;
  }

  std::vector<std::set<std::string>> keys_;  // Of each open object; empty for an array.
};

}  // namespace

Json parse_document(std::string_view text) {
  // A parser callback could check the same, but makes the library quadratic in an array of objects.
  DocumentChecker checker;
  Json::sax_parse(text, &checker, Json::input_format_t::json, true, true);
  return Json::parse(text, nullptr, true, true);
}

void Field::reject(std::string_view why) const {
  fail("{}{}{}", place_, place_.empty() ? "" : ": ", why);
}

void Field::expect(bool holds, std::string_view what) const {
  if (!holds) reject(fmt::format("expected {}, not {:.60}", what, dump(*json_)));
}

std::string Field::inner(std::string_view key) const {
  return fmt::format("{}{}{}", place_, place_.empty() ? "" : ".", key);
}

const Field& Field::only(std::initializer_list<std::string_view> keys) const {
  for (const auto& [key, field] : members()) {
    if (std::ranges::find(keys, key) == keys.end()) {
      field.reject(fmt::format("unknown field; the fields here are {}", fmt::join(keys, ", ")));
    }
  }
  return *this;
}

std::optional<Field> Field::find(std::string_view key) const {
  expect(json_->is_object(), "an object");
  const auto found = json_->find(std::string(key));
  if (found == json_->end()) return std::nullopt;
  return Field(*found, inner(key));
}

Field Field::at(std::string_view key) const {
  std::optional<Field> found = find(key);
  if (!found) fail("{}: this field is missing", inner(key));
  return *found;
}

std::vector<std::pair<std::string, Field>> Field::members() const {
  expect(json_->is_object(), "an object");
  std::vector<std::pair<std::string, Field>> found;
  for (const auto& [key, value] : json_->items()) found.emplace_back(key, Field(value, inner(key)));
  return found;
}

std::vector<Field> Field::elements() const {
  expect(json_->is_array(), "an array");
  std::vector<Field> found;
  for (const Json& value : *json_) {
    found.emplace_back(value, fmt::format("{}[{}]", place_, found.size()));
  }
  return found;
}

std::string Field::text() const {
  expect(json_->is_string(), "text");
  std::string value = json_->get<std::string>();
  expect(value.find('\0') == std::string::npos, "text without a zero byte");
  return value;
}

bool Field::flag() const {
  expect(json_->is_boolean(), "true or false");
  return json_->get<bool>();
}

long double Field::number() const {
  expect(json_->is_number(), "a number");
  return json_->get<long double>();
}

uint64_t Field::whole(uint64_t min, uint64_t max) const {
  expect(json_->is_number() && number() == std::floor(number()), "a whole number");
  expect(number() >= min, fmt::format("at least {}", min));
  expect(number() <= max, fmt::format("at most {}", max));
  return static_cast<uint64_t>(number());
}

Size Field::size(uint64_t min) const {
  if (json_->is_null()) return {};
  const std::vector<Field> fields = json_->is_number() ? std::vector{*this} : elements();
  expect(!fields.empty() && fields.size() <= Size::max_dims, "one to three numbers");
  std::vector<size_t> axes;
  long double items = 1;
  for (const Field& field : fields) {
    axes.push_back(field.whole(min, SIZE_MAX));
    items *= axes.back();
  }
  expect(min == 0 || items <= most_items, "at most 2^48 items");
  return {static_cast<unsigned>(axes.size()), axes.data()};
}

}  // namespace lwstune
