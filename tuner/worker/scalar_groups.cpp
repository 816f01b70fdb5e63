#include "tuner/worker/scalar_groups.hpp"

#include <algorithm>

#include "common/element.hpp"

namespace lwstune {
namespace {

// A typedef hides whether it is a vector or a struct, so there the size must be one integer's.
bool is_integer_scalar(const Parameter& parameter, const Elements& elements,
                       const std::string& bytes) {
  if (parameter.kind != ParameterKind::value || elements.size() != 1 ||
      !is_integer(*elements.begin()))
    return false;
  const auto vector = vector_type(parameter.type);
  const size_t width = !vector ? 1 : vector->second == 3 ? 4 : vector->second;
  return bytes.size() == width * size_of(*elements.begin()) &&
         !parameter.type.starts_with("struct");
}

Usage usage_of(std::span<const Launch> launches) {
  Usage usage;
  for (const Launch& launch : launches)
    usage = {usage.launches + launch.usage.launches, usage.time + launch.usage.time};
  return usage;
}

}  // namespace

Scalars common_integers(TuningJob& job, std::span<const Launch> launches) {
  const std::vector<Elements>& types = job.types();
  const std::vector<Parameter>& parameters = job.analysis.parameters;
  Scalars common;
  for (uint32_t index = 0; index < std::min(parameters.size(), launches.front().arguments.size());
       ++index) {
    const auto* scalar = std::get_if<ScalarArgument>(&launches.front().arguments[index]);
    const auto is_same = [&](const Launch& launch) {
      const auto* other = index < launch.arguments.size()
                              ? std::get_if<ScalarArgument>(&launch.arguments[index])
                              : nullptr;
      return other != nullptr && other->bytes == scalar->bytes;
    };
    if (scalar != nullptr && is_integer_scalar(parameters[index], types[index], scalar->bytes) &&
        std::ranges::all_of(launches, is_same))
      common[index] = scalar->bytes;
  }
  return common;
}

std::vector<ScalarGroup> scalar_groups(TuningJob& job) {
  const Usage total = usage_of(job.launches);
  const std::vector<ScalarGroup> whole{{{}, job.launches, total}};
  // A workload file lists what its author wants tuned. A capture has to show that it recurs.
  const auto stands_for_others = [](const Launch& launch) {
    return launch.captured && 10 * launch.usage.exact <= 9 * launch.usage.launches;
  };
  if (job.launches.size() < 2 || std::ranges::any_of(job.launches, stands_for_others) ||
      (job.first().captured && total.launches <= job.launches.size()))
    return whole;

  const Scalars common = common_integers(job, job.launches);
  std::vector<ScalarGroup> groups;
  for (const Launch& launch : job.launches) {
    Scalars own = common_integers(job, {&launch, 1});
    std::erase_if(own, [&](const auto& scalar) { return common.contains(scalar.first); });
    const auto known = std::ranges::find(groups, own, &ScalarGroup::scalars);
    (known != groups.end() ? *known : groups.emplace_back(ScalarGroup{own}))
        .launches.push_back(launch);
  }
  for (ScalarGroup& group : groups) {
    group.usage = usage_of(group.launches);
    group.share = total.time > Duration{} ? ratio(group.usage.time, total.time)
                                          : 1 / static_cast<double>(groups.size());
  }
  return groups.size() > 1 && std::ranges::none_of(groups, &Scalars::empty, &ScalarGroup::scalars)
             ? groups
             : whole;
}

}  // namespace lwstune
