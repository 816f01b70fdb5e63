#include "store/formats/workload_space.hpp"

#include <algorithm>
#include <cmath>

namespace lwstune {
namespace {

int64_t read_integer(const Field& field) {
  if (field.json().is_boolean()) return field.flag() ? 1 : 0;
  const long double number = field.number();
  if (number != std::floor(number) || std::abs(number) > 0x1p53L)
    field.reject("expected a whole number within 2^53 of zero");
  return static_cast<int64_t>(number);
}

std::vector<Field> one_or_many(const Field& field) {
  return field.json().is_array() ? field.elements() : std::vector{field};
}

bool is_word(const Field& field) {
  return field.json().is_string() ||
         (field.json().is_number() && field.number() != std::floor(field.number()));
}

std::string word_of(const Field& field) {
  return field.json().is_string() ? field.text()
         : is_word(field)         ? dump(field.json())
                                  : std::to_string(read_integer(field));
}

std::vector<std::string> read_expressions(const std::optional<Field>& field) {
  std::vector<std::string> texts;
  if (!field || field->json().is_null()) return texts;
  for (const Field& part : one_or_many(*field))
    texts.push_back(part.json().is_number() ? std::to_string(part.whole(1)) : part.text());
  return texts;
}

}  // namespace

Space::Tolerance read_tolerance(const Field& field) {
  field.only({"absolute", "relative"});
  const auto part = [&](std::string_view key) {
    const auto given = field.find(key);
    if (given && given->number() < 0) given->reject("expected zero or more");
    return given ? static_cast<double>(given->number()) : 0;
  };
  return {part("absolute"), part("relative")};
}

void read_space(const FieldFinder& find, Launch& launch) {
  Space& space = launch.space.emplace();
  for (const auto& [name, list] : find("parameters", true)->members()) {
    space.parameters.push_back({name});
    const std::vector<Field> values = one_or_many(list);
    const bool has_words = std::ranges::any_of(values, is_word);
    for (const Field& value : values) {
      if (has_words && std::ranges::count(launch.words[name], word_of(value)) > 0) continue;
      space.parameters.back().values.push_back(has_words ? std::ssize(launch.words[name])
                                                         : read_integer(value));
      if (has_words) launch.words[name].push_back(word_of(value));
    }
  }
  const Field problem = *find("problem", true);
  std::vector<size_t> extents;
  for (const auto& [name, extent] : problem.members()) {
    space.extents.push_back(name);
    extents.push_back(extent.whole(1, UINT32_MAX));
  }
  if (extents.empty() || extents.size() > Size::max_dims)
    problem.reject("expected one to three named sizes");
  launch.global = {static_cast<unsigned>(extents.size()), extents.data()};
  launch.global = problem.blame([&] { return Field(Json(launch.global)).size(); });
  space.constraints = read_expressions(find("constraints", false));
  space.global = read_expressions(find("global", true));
  space.local = read_expressions(find("local", false));
  if (const auto reference = find("reference", false)) {
    for (const auto& [name, value] : reference->members()) {
      const auto words = launch.words.find(name);
      space.reference[name] =
          words == launch.words.end()
              ? read_integer(value)
              : std::ranges::find(words->second, word_of(value)) - words->second.begin();
    }
  }
  if (const auto tolerance = find("tolerance", false)) space.tolerance = read_tolerance(*tolerance);
}

}  // namespace lwstune
