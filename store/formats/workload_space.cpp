#include "store/formats/workload_space.hpp"

#include <cmath>

namespace lwstune {
namespace {

int64_t read_integer(const Field& field) {
  const long double number = field.number();
  if (number != std::floor(number) || std::abs(number) > 0x1p53L)
    field.reject("expected a whole number within 2^53 of zero");
  return static_cast<int64_t>(number);
}

std::vector<Field> one_or_many(const Field& field) {
  return field.json().is_array() ? field.elements() : std::vector{field};
}

std::vector<std::string> read_expressions(const std::optional<Field>& field) {
  std::vector<std::string> texts;
  if (!field || field->json().is_null()) return texts;
  for (const Field& part : one_or_many(*field))
    texts.push_back(part.json().is_number() ? std::to_string(part.whole(1)) : part.text());
  return texts;
}

Space::Tolerance read_tolerance(const Field& field) {
  field.only({"absolute", "relative"});
  const auto part = [&](std::string_view key) {
    const auto given = field.find(key);
    if (given && given->number() < 0) given->reject("expected zero or more");
    return given ? static_cast<double>(given->number()) : 0;
  };
  return {part("absolute"), part("relative")};
}

}  // namespace

void read_space(const FieldFinder& find, Launch& launch) {
  Space& space = launch.space.emplace();
  for (const auto& [name, list] : find("parameters", true)->members()) {
    space.parameters.push_back({name});
    for (const Field& value : one_or_many(list))
      space.parameters.back().values.push_back(read_integer(value));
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
    for (const auto& [name, value] : reference->members())
      space.reference[name] = read_integer(value);
  }
  if (const auto tolerance = find("tolerance", false)) space.tolerance = read_tolerance(*tolerance);
}

}  // namespace lwstune
