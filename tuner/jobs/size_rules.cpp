#include "tuner/jobs/size_rules.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace lwstune {
namespace {

constexpr size_t fewest_captured = 4;
constexpr size_t most_checked = 10;
// A rule does not reach global work sizes that are more doublings than this from every captured
// one.
constexpr double farthest = 1;

// What the launches under one rule have in common.
auto family_of(const Result& result) {
  const Shape& shape = result.config.shape;
  return std::tuple(result.device, result.config.code(), result.config.kernel, shape.baseline,
                    shape.has_offset, shape.global.dims());
}
using Family = decltype(family_of({}));

bool is_uncaptured(const Result& launch) {
  return launch.reason == Reason::shape_limit || launch.reason == Reason::capture_limit;
}

std::optional<Task> rule_for(std::vector<const Task*> captured,
                             const std::vector<const Result*>& uncaptured) {
  std::ranges::sort(captured, {}, [](const Task* task) { return task->launch.global.items(); });
  Task rule = *captured.front();
  Size least = rule.launch.global;
  Size most = rule.rule_divisor = least;
  const auto widen = [&](const Size& global) {
    for (unsigned axis = 0; axis < global.dims(); ++axis) {
      least[axis] = std::min(least[axis], global[axis]);
      most[axis] = std::max(most[axis], global[axis]);
      rule.rule_divisor[axis] = std::gcd(rule.rule_divisor[axis], global[axis]);
    }
  };

  // Each captured global work size stands for the others that are nearest to it.
  std::vector<WorkloadRef> workloads;
  for (const Task* task : captured) {
    workloads.push_back(task->workloads.front());
    workloads.back().usage = {.typical = workloads.back().usage.typical};
    widen(task->launch.global);
  }
  Usage usage;
  for (const Result* launch : uncaptured) {
    const auto distance = [&](const Task* task) {
      return doublings_apart(task->launch.global, launch->config.shape.global);
    };
    const auto nearest = std::ranges::min_element(captured, {}, distance);
    if (distance(*nearest) > farthest) continue;
    SampleUsage& own = workloads[static_cast<size_t>(nearest - captured.begin())].usage;
    own.launches += launch->usage.launches;
    if ((*nearest)->workloads.front().usage.mostly_follows_pause()) own.after_pause = own.launches;
    own.time += launch->usage.time;
    usage = {usage.launches + launch->usage.launches, usage.time + launch->usage.time};
    widen(launch->config.shape.global);
  }
  if (usage.launches == 0) return std::nullopt;

  // The two ends are checked in any case, and of the rest the heaviest.
  const auto time_of = [](const WorkloadRef& workload) { return workload.usage.time; };
  std::ranges::stable_sort(workloads.begin() + 1, workloads.end() - 1, std::greater(), time_of);
  while (workloads.size() > most_checked) workloads.erase(workloads.end() - 2);
  rule.workloads = workloads;

  Config config = rule.result.config;
  config.shape.global = most;
  config.terms = std::string(Config::span_prefix) + least.text();
  Result result = Result::pending(rule.result.device, config);
  result.usage = usage;
  result.command = rule.result.command;
  rule.result = result;
  return rule;
}

}  // namespace

std::vector<Task> rule_tasks(const std::vector<Task>& tasks, const std::vector<Result>& launches) {
  std::map<Family, std::pair<std::vector<const Task*>, std::vector<const Result*>>> families;
  for (const Task& task : tasks) {
    if (!task.is_build()) families[family_of(task.result)].first.push_back(&task);
  }
  for (const Result& launch : launches) {
    if (is_uncaptured(launch)) families[family_of(launch)].second.push_back(&launch);
  }
  std::vector<Task> rules;
  for (const auto& [family, members] : families) {
    if (std::optional<Task> rule = members.first.size() >= fewest_captured
                                       ? rule_for(members.first, members.second)
                                       : std::nullopt)
      rules.push_back(std::move(*rule));
  }
  return rules;
}

std::vector<Result> fold_into_rules(std::vector<Result>& launches, std::vector<Result> rules) {
  std::erase_if(rules, [](const Result& rule) {
    return !rule.config.is_rule() || rule.outcome == Outcome::pending;
  });
  std::multimap<Family, Result*> by_family;
  for (Result& rule : rules) {
    rule.usage = {};
    by_family.emplace(family_of(rule), &rule);
  }
  std::vector<Result> covered;
  std::erase_if(launches, [&](const Result& launch) {
    for (auto [place, end] = by_family.equal_range(family_of(launch));
         is_uncaptured(launch) && place != end; ++place) {
      Result& rule = *place->second;
      if (!rule.config.spans(launch.config.shape) ||
          (rule.outcome == Outcome::tuned && !rule.candidate.can_cover(launch.config.shape.global)))
        continue;
      rule.usage = {rule.usage.launches + launch.usage.launches,
                    rule.usage.time + launch.usage.time};
      covered.push_back(launch);
      return true;
    }
    return false;
  });
  std::ranges::copy_if(rules, std::back_inserter(launches),
                       [](const Result& rule) { return rule.usage.launches > 0; });
  return covered;
}

}  // namespace lwstune
