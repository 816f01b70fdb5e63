// `--nearest`: predicts a local work size from results at similar global work sizes.
#include "interceptor/apply/nearest.hpp"

#include <algorithm>
#include <cmath>

#include "common/split.hpp"

namespace lwstune {
namespace {

constexpr size_t most_voters = 3;
// How far a neighbour's global work size may be, in doublings over all dimensions.
constexpr double farthest = 3;
constexpr double least_gain = 1.02;
// Each unit of `misfit` raises the gain that the neighbours must show by this much.
constexpr double gain_per_misfit = 0.01;
// A size with a larger `misfit` is too unlike the neighbours' winners to be predicted.
constexpr double worst_misfit = 6;
// A split costs extra launches, so it carries a `misfit` penalty and needs a large expected gain.
constexpr double split_misfit = 2;
constexpr double least_split_gain = 1.5;
constexpr double lanes = 32;

// A neighbour that takes part in a prediction. Closer ones weigh more.
struct Voter {
  double distance;
  const Neighbour* neighbour;
  double weight() const { return 1 / ((distance + 0.1) * (distance + 0.1)); }
  bool has_winner() const { return neighbour->gain > 1 && !neighbour->local.is_null(); }
};

size_t items_of(const Neighbour& neighbour) {
  return neighbour.shape.global.items();
}

double squared_doublings(size_t a, size_t b) {
  const double apart = std::log2(static_cast<double>(a) / static_cast<double>(b));
  return apart * apart;
}

// The share of SIMD lanes that a work-group of this size leaves unused.
double idle_lanes(const Size& local) {
  const auto items = static_cast<double>(local.items());
  return 1 - items / (std::ceil(items / lanes) * lanes);
}

// How unlike the neighbours' winning sizes `local` is; 0 if it equals them all.
double misfit(const Size& local, const std::vector<Voter>& winners) {
  double total = 0;
  double weights = 0;
  for (const Voter& voter : winners) {
    const Size& won = voter.neighbour->local;
    double squares = squared_doublings(local.items(), won.items());
    for (unsigned axis = 0; axis < local.dims(); ++axis)
      squares += squared_doublings(local[axis], won[axis]);
    total +=
        voter.weight() * (squares / 2 + 6 * std::max(0.0, idle_lanes(local) - idle_lanes(won)));
    weights += voter.weight();
  }
  return total / weights;
}

std::vector<Voter> voters_for(const Shape& shape, std::span<const Neighbour> neighbours) {
  std::vector<Voter> voters;
  for (const Neighbour& other : neighbours) {
    if (other.shape.global.dims() != shape.global.dims() || other.shape.baseline != shape.baseline)
      continue;
    const double distance = doublings_apart(other.shape.global, shape.global);
    if (distance <= farthest) voters.push_back({distance, &other});
  }
  std::ranges::sort(voters, {}, [](const Voter& voter) {
    return std::pair(voter.distance, voter.neighbour->shape);
  });
  voters.resize(std::min(voters.size(), most_voters));
  return voters;
}

}  // namespace

Neighbours::Neighbours(std::vector<Neighbour> all) : all_(std::move(all)) {
  std::ranges::sort(all_, {}, items_of);
}

std::vector<Neighbour> Neighbours::nearest_to(const Shape& shape) const {
  std::vector<Neighbour> nearest;
  double reach = farthest;
  // Shapes are at least as many doublings apart as their numbers of work-items are.
  const auto consider = [&](const Neighbour& other) {
    if (squared_doublings(items_of(other), shape.global.items()) > reach * reach + 1e-9)
      return false;
    if (doublings_apart(other.shape.global, shape.global) > reach) return true;
    nearest.push_back(other);
    std::vector<Neighbour> kept;
    for (const Voter& voter : voters_for(shape, nearest)) {
      kept.push_back(*voter.neighbour);
      if (kept.size() == most_voters) reach = voter.distance;
    }
    nearest = std::move(kept);
    return true;
  };
  const auto middle = std::ranges::lower_bound(all_, shape.global.items(), {}, items_of);
  for (auto up = middle; up != all_.end() && consider(*up);) ++up;
  for (auto down = middle; down != all_.begin() && consider(*(down - 1));) --down;
  return nearest;
}

std::optional<Size> predict_size(const Shape& shape, std::span<const Neighbour> neighbours,
                                 const Size& max_axes, bool may_split) {
  std::vector<Voter> winners;
  double log_gains = 0;
  double weights = 0;
  // Stay within the largest winning work-group: a larger one may not run, or may overflow a CPU
  // driver's stack.
  Limits limits{max_axes};
  for (const Voter& voter : voters_for(shape, neighbours)) {
    log_gains += voter.weight() * std::log(voter.neighbour->gain);
    weights += voter.weight();
    if (!voter.has_winner()) continue;
    winners.push_back(voter);
    limits.max_group = std::max(limits.max_group, voter.neighbour->local.items());
  }
  if (winners.empty()) return std::nullopt;
  const double log_gain = log_gains / weights;

  std::pair<double, Size> best{worst_misfit, {}};
  for (const Size& local : legal_sizes(shape.global, limits))
    best = std::min(best, {misfit(local, winners), local});
  if (may_split && log_gain > std::log(least_split_gain)) {
    for (const Size& local : split_sizes(shape.global, limits)) {
      best = std::min(best, {misfit(local, winners) + split_misfit, local});
    }
  }
  const auto& [distance, local] = best;
  if (local.is_null() || local == shape.baseline ||
      log_gain < std::log(least_gain) + gain_per_misfit * distance) {
    return std::nullopt;
  }
  return local;
}

}  // namespace lwstune
