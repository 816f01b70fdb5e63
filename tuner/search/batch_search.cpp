#include "tuner/search/batch_search.hpp"

#include <algorithm>

namespace lwstune {
namespace {

class BatchExplorer : public Explorer {
 public:
  BatchExplorer(const Problem& problem, Sampler& sampler) : problem_(problem), sampler_(sampler) {}

  std::optional<Candidate> next_leader() override {
    for (int round = 0; round < 3; ++round) {
      for (const Candidate& candidate : problem_.candidates) {
        if (!sampler_.is_out_of_time() && !sampler_.is_far_slower(candidate))
          sampler_.take(candidate);
      }
    }
    const std::vector<Candidate> ranking = sampler_.ranking();
    return ranking.empty() ? std::nullopt : std::optional(ranking.front());
  }

 private:
  const Problem& problem_;
  Sampler& sampler_;
};

}  // namespace

SearchResult search_batches(const Problem& problem, Meter& meter, Level level, int32_t own,
                            SearchResult sizes) {
  if (sizes.reason != Reason::none && sizes.reason != Reason::no_gain) return sizes;
  Problem batches = problem_after(problem, sizes);
  Candidate candidate = sizes.candidate;
  if (!candidate.can_cover(problem.global)) candidate.cover = Cover::non_uniform;
  // As Arm Compute Library's three modes, with one more step for `exhaustive`.
  const auto reach = static_cast<int32_t>(level);
  for (int32_t batch = -reach; batch <= reach; ++batch) {
    candidate.batch = batch;
    if (batch != own) batches.candidates.push_back(candidate);
  }
  Sampler sampler(batches, meter);
  BatchExplorer explorer(batches, sampler);
  return combined(std::move(sizes), pick_winner(batches, sampler, explorer, {}));
}

}  // namespace lwstune
