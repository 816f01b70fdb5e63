#include "tuner/search/variant_explorer.hpp"

#include <algorithm>
#include <cmath>

namespace lwstune {
namespace {

// In a larger space only this many points are considered, plus the neighbours of each new leader.
constexpr size_t pool_size = 4096;
// Variants are picked at random until the model has this many to predict from.
constexpr size_t blind_start = 8;
// A larger batch compiles sooner, but its later members are chosen knowing less.
constexpr size_t batch_size = 2;
constexpr size_t batch_in_turn = 16;
// As a feature, this many doublings of a work size weigh as much as a parameter's whole range.
constexpr double doublings = 6;

}  // namespace

VariantExplorer::VariantExplorer(const Variants& variants, const Limits& limits, uint64_t seed,
                                 bool takes_all)
    : variants_(variants),
      limits_(limits),
      takes_all_(takes_all),
      model_(features_of(variants.reference()).size()) {
  if (takes_all) return;
  Random random(seed);
  for (const Index index : variants.sample(pool_size, random)) offer(index);
  for (size_t left = open_.size(); left > 1; --left)
    std::swap(open_[left - 1], open_[random.below(left)]);
}

bool VariantExplorer::is_allowed(Index index) {
  const bool does_fit = fits(variants_.shape(index).baseline, limits_);
  if (!does_fit) too_large_.insert(index);
  return does_fit;
}

// The parameters' ranks, then the number of work-items in a work-group and in the NDRange.
Features VariantExplorer::features_of(Index index) const {
  Features features = variants_.ranks(index);
  const Shape shape = variants_.shape(index);
  for (const Size& size : {shape.baseline, shape.global})
    features.push_back(std::log2(static_cast<double>(size.items())) / doublings);
  return features;
}

void VariantExplorer::offer(Index index) {
  if (is_allowed(index) && known_.insert(index).second)
    open_.push_back({index, features_of(index)});
}

void VariantExplorer::observe(Index index, std::optional<Duration> time) {
  if (takes_all_) return;
  known_.insert(index);
  std::erase_if(open_, [&](const Point& point) { return point.index == index; });
  const bool leads = time && std::ranges::none_of(seen_, [&](const Point& point) {
                       return point.time && point.time <= time;
                     });
  seen_.push_back({index, features_of(index), time});
  if (!leads) return;
  for (const Index other : variants_.neighbours(index)) offer(other);
}

void VariantExplorer::fit() {
  std::vector<Features> points;
  std::vector<double> speeds;
  for (const Point& point : seen_) {
    points.push_back(point.features);
    speeds.push_back(point.time ? ratio(std::chrono::seconds(1), *point.time) : 0);
  }
  // The feature weights change less as observations grow, so they are relearnt less often.
  model_.fit(std::move(points), std::move(speeds), rounds_++ % (1 + seen_.size() / 32) == 0);
}

std::vector<VariantExplorer::Index> VariantExplorer::next_in_turn() {
  std::vector<Index> batch;
  const Index end = std::min(variants_.count(), turn_ + variants_.longest_walk());
  for (; turn_ < end && batch.size() < batch_in_turn; ++turn_) {
    if (turn_ != variants_.reference() && variants_.is_valid(turn_) && is_allowed(turn_))
      batch.push_back(turn_);
  }
  return batch;
}

std::vector<VariantExplorer::Index> VariantExplorer::propose() {
  if (takes_all_) return next_in_turn();
  const bool is_blind = seen_.size() < blind_start;
  if (!is_blind) fit();
  std::vector<Index> batch;
  while (!open_.empty() && batch.size() < (is_blind ? blind_start - seen_.size() : batch_size)) {
    if (!is_blind) {
      std::vector<double> promises;
      for (const Point& point : open_)
        promises.push_back(model_.expected_improvement(point.features));
      std::swap(open_[static_cast<size_t>(std::ranges::max_element(promises) - promises.begin())],
                open_.back());
      model_.assume(open_.back().features);
    }
    batch.push_back(open_.back().index);
    open_.pop_back();
  }
  return batch;
}

}  // namespace lwstune
