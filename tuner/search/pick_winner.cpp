#include "tuner/search/pick_winner.hpp"

#include <algorithm>
#include <utility>

#include "tuner/search/paired_test.hpp"

namespace lwstune {
namespace {

// The baseline is kept once this many leaders have given wrong output.
constexpr size_t most_wrong_leaders = 6;
constexpr size_t pairs_elsewhere = 12;

Reason baseline_trouble(const Problem& problem, Sampler& sampler) {
  if (sampler.count(problem.baseline) == 0) sampler.take(problem.baseline);
  const Status status = sampler.status(problem.baseline);
  if (status == Status::ok) return Reason::none;
  return status == Status::untimed ? Reason::no_timer : Reason::baseline_failed;
}

bool has_runner_up(const Problem& problem, const Sampler& sampler, const Candidate& leader,
                   double noise) {
  const Candidate fastest = sampler.ranking().front();
  return fastest != leader && ratio(sampler.estimate(problem.baseline), sampler.estimate(fastest)) >
                                  least_gain + 2 * noise;
}

Reason decide(const Problem& problem, Sampler& sampler, Explorer& explorer,
              const Confirmation& confirmation, SearchResult& result) {
  size_t wrong = 0;
  for (std::optional<Candidate> beaten; wrong < most_wrong_leaders;) {
    const std::optional<Candidate> leader = explorer.next_leader();
    result.is_complete = !sampler.is_out_of_time();
    if (!leader || leader == problem.baseline || leader == beaten || sampler.is_far_slower(*leader))
      break;

    const auto test_against = [&](const Candidate& baseline) {
      return confirm(problem, sampler, baseline, *leader, confirmation.most_pairs,
                     explorer.noise());
    };
    PairedTest test = test_against(problem.baseline);
    if (const Reason trouble = baseline_trouble(problem, sampler); trouble != Reason::none)
      return trouble;
    if (test.wins && problem.original) test = test_against(*problem.original);
    if (test.wins && sampler.verify(*leader)) {
      result.candidate = *leader;
      result.comparison = test.comparison;
      return Reason::none;
    }

    explorer.learn(*leader, test.comparison.pairs);
    if (sampler.status(*leader) == Status::wrong) ++wrong;
    if (sampler.status(*leader) != Status::ok) continue;
    // The test's samples may show that the lead was luck, so one other leader may be tested.
    if (beaten || !confirmation.may_try_runner_up ||
        !has_runner_up(problem, sampler, *leader, explorer.noise()))
      break;
    beaten = leader;
  }
  if (const Reason trouble = baseline_trouble(problem, sampler); trouble != Reason::none)
    return trouble;
  if (sampler.count(Status::wrong) > 0) return Reason::output_differs;
  return sampler.is_out_of_time() ? Reason::out_of_time : Reason::no_gain;
}

class OneCandidate : public Explorer {
 public:
  explicit OneCandidate(const Candidate& candidate) : candidate_(candidate) {}
  std::optional<Candidate> next_leader() override { return std::exchange(candidate_, {}); }

 private:
  std::optional<Candidate> candidate_;
};

}  // namespace

SearchResult pick_winner(const Problem& problem, Sampler& sampler, Explorer& explorer,
                         const Confirmation& confirmation) {
  SearchResult result{problem.baseline};
  result.reason = decide(problem, sampler, explorer, confirmation, result);
  if (result.reason != Reason::none) {
    const Duration baseline = sampler.estimate(problem.baseline);
    result.comparison = {baseline, baseline};
  }
  result.landscape = sampler.landscape();
  result.is_noisy = is_noisy(problem, sampler);
  result.noise = sampler.noise().deviation;
  return result;
}

SearchResult confirm_winner(const Problem& problem, Meter& meter, const Candidate& winner) {
  // An untimed warm-up, since a first launch may include loading the kernel's code.
  meter.run(winner);
  Sampler sampler(problem, meter);
  OneCandidate explorer(winner);
  return pick_winner(problem, sampler, explorer, {});
}

std::optional<PairedTest> check_on_other_arguments(const Problem& problem, Meter& meter,
                                                   const Candidate& winner) {
  Sampler sampler(problem, meter);
  if (!sampler.verify(winner)) return std::nullopt;
  return confirm(problem, sampler, problem.baseline, winner, pairs_elsewhere, usual_noise);
}

std::vector<Candidate> runners_up(const SearchResult& found, size_t most) {
  std::vector<std::pair<Duration, Candidate>> ranked;
  for (const auto& [candidate, status, samples] : found.landscape.timings) {
    const Duration time = median(samples);
    if (status == Status::ok && !samples.empty() && candidate != found.candidate &&
        !candidate.variant && !candidate.local.is_null() &&
        scaled(time, least_gain) < found.comparison.baseline &&
        time < scaled(found.comparison.tuned, 1.3))
      ranked.emplace_back(time, candidate);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<Candidate> best;
  for (size_t at = 0; at < std::min(ranked.size(), most); ++at) best.push_back(ranked[at].second);
  return best;
}

bool may_hide_gain(const Problem& problem, const SearchResult& found, Duration program_time) {
  const Timing* baseline = found.landscape.find(problem.baseline);
  if (found.reason != Reason::no_gain || baseline == nullptr || baseline->samples.empty())
    return false;
  // Other work only adds time, so the fastest samples are the least disturbed.
  const Duration own = std::ranges::min(baseline->samples);
  Duration fastest = own;
  for (const Timing& timing : found.landscape.timings) {
    if (timing.status == Status::ok && !timing.samples.empty())
      fastest = std::min(fastest, std::ranges::min(timing.samples));
  }
  if (own - fastest < std::chrono::microseconds(20) && own < std::chrono::microseconds(200))
    return false;
  const bool is_disturbed =
      found.noise > 0.6 || (program_time > Duration{} && own > 3 * program_time);
  return own > scaled(fastest, found.is_noisy ? 1.4 : 2.5) || (found.is_noisy && is_disturbed);
}

}  // namespace lwstune
