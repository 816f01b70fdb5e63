#include "store/formats/fields.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace lwstune {
namespace {

constexpr int deepest = 16;
constexpr size_t most_keys = 4096;  // Objects keep their order, so a lookup is linear.
// Far more work-items than any device runs, yet few enough that products of axes cannot overflow.
constexpr long double most_items = 0x1p48L;

}  // namespace

Json parse_document(std::string_view text) {
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    using Event = Json::parse_event_t;
    if (depth > deepest) fail("values are nested more than {} deep", deepest);
    if (event == Event::object_start) open_objects.emplace_back();
    if (event == Event::object_end) open_objects.pop_back();
    if (event != Event::key) return true;
    if (!open_objects.back().insert(parsed.get<std::string>()).second) {
      fail("the field {} is given twice", dump(parsed));
    }
    if (open_objects.back().size() > most_keys) fail("an object has over {} fields", most_keys);
    return true;
  };
  try {
    return Json::parse(text, watch, true, true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail("not JSON: {}. It must be UTF-8, with no comma before a closing bracket",
         message.substr(message.find(' ') + 1, 300));
  }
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
