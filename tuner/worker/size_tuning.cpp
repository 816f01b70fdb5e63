#include "tuner/worker/size_tuning.hpp"

#include <algorithm>

#include "common/opencl/device_info.hpp"
#include "common/opencl/extensions.hpp"
#include "common/opencl/origin.hpp"
#include "common/split.hpp"
#include "tuner/search/batch_search.hpp"
#include "tuner/search/search.hpp"
#include "tuner/search/split_search.hpp"
#include "tuner/search/variant_search.hpp"
#include "tuner/worker/verification.hpp"

namespace lwstune {
namespace {

constexpr size_t most_runners_up = 2;
constexpr int most_noisy_searches = 3;

class SizeTuning {
 public:
  SizeTuning(TuningJob& job, std::vector<Launch> launches, Tuning& tuning)
      : job_(job), request_(job.request), launches_(std::move(launches)), tuning_(tuning) {}

  void run() {
    for (Launch& launch : launches_) {
      if (!request_.rule_divisor.is_null())
        launch.candidates = legal_sizes(request_.rule_divisor, job_.device().limits);
    }
    std::optional<SearchResult> found = find_winner();
    for (size_t next = 1; !found; ++next) {
      if (next == launches_.size()) throw SkipLaunch(Reason::nothing_changed);
      std::swap(launches_.front(), launches_[next]);
      found = find_winner();
    }
    job_.program.launched.emplace(first().kernel, found->candidate);

    Result& result = tuning_.result;
    result.comparison = found->comparison;
    if (is_doubtful_ || (found->is_noisy && request_.needs_idle_device))
      throw SkipLaunch(Reason::too_noisy);
    result.level = found->is_complete ? request_.level : Level::none;
    const std::string detail = first().space ? variants_text(*found) : "";
    tuning_.landscape = std::move(found->landscape);
    result.candidate = baseline_of(first());
    if (found->reason != Reason::none) throw SkipLaunch(found->reason, detail);
    if (is_within_noise(job_, found->comparison)) throw SkipLaunch(Reason::no_gain);

    Finalists finalists{job_.program.builds, found->candidate, found->comparison, runners_up_};
    std::vector<PairedTest> tests = test_on_each(job_, launches_, finalists);
    if (result.config.is_rule()) narrow_span(tests);
    const Weighed whole = weigh(launches_, tests);
    check_varied_inputs(job_, launches_, finalists);
    result.win(finalists.winner);
    result.comparison = whole.expected;
    tuning_.replayed_gain = whole.replayed_gain;
    result.runners_up = finalists.runners_up;
    result.detail = detail;
    result.stack = job_.device().type == DeviceType::cpu ? thread_stack_size() : Bytes{};
  }

 private:
  const Launch& first() const { return launches_.front(); }

  // A split always needs the compiler's proof: a replay cannot show that it is safe, so --trust
  // does not waive it.
  bool may_split() {
    return request_.may_split && may_leave_divisors() &&
           job_.rules_out(facts_to_rule_out(Cover::split));
  }

  bool is_recorded() const { return first().captured && first().captured->is_recorded; }
  bool may_leave_divisors() const {
    return first().fit == Fit::exact && first().candidates.empty() && !tuning_.result.trusted &&
           !is_recorded();
  }

  // Tests the request's earlier winner again, without a search.
  SearchResult recheck(const Problem& problem, Meter& meter) {
    Candidate winner = request_.earlier->candidate;
    bool is_possible = !request_.earlier->is_split() || may_split();
    if (first().space) {
      // A result in store format 1 lacks its variant's local memory sizes, so they are recomputed.
      const Variants variants(first());
      const std::optional<Variants::Index> index = variants.find(winner.parameters());
      is_possible = index && variants.is_valid(*index);
      if (is_possible) winner = variants.candidate(*index);
    }
    if (!is_possible || std::ranges::count(problem.barred, winner, &Timing::candidate) > 0)
      return {problem.baseline, Reason::no_gain};
    return confirm_winner(problem, meter, winner);
  }

  SearchResult search_all(Problem problem, Meter& meter) {
    if (first().space)
      return search_variants(problem, Variants(first()), meter, request_.level, request_.seed);
    const Device& device = job_.work.measurement.device();
    const bool is_non_uniform =
        may_leave_divisors() && allows_non_uniform_groups(device, *first().program);
    set_candidates(problem, first().fit, first().candidates);
    if (is_non_uniform)
      std::ranges::copy(
          candidates_of(non_dividing_sizes(problem.global, problem.limits), Cover::non_uniform),
          std::back_inserter(problem.candidates));
    drop_sizes_past_crash(problem);
    SearchResult found;
    for (int searches = 0; searches == 0 || (is_doubtful_ && searches < most_noisy_searches &&
                                             !meter.is_out_of_time());
         ++searches) {
      found = search(problem, meter, request_.level, request_.seed);
      is_doubtful_ = may_hide_gain(problem, found, first().usage.typical);
    }
    if (!is_non_uniform && is_worth_splitting(problem, found) && may_split())
      found = search_splits(problem, meter, request_.level, request_.seed, std::move(found));
    if ((scheduling_controls(device.handle) & arm::has_batch_modifier) != 0 && !is_recorded())
      found = search_batches(problem, meter, request_.level,
                             first().captured ? first().captured->batch : 0, std::move(found));
    is_doubtful_ = is_doubtful_ && found.reason == Reason::no_gain;
    return found;
  }

  // Nothing if the first launch changes no memory.
  std::optional<SearchResult> find_winner() {
    PreparedLaunch prepared = job_.prepare(first());
    const PhaseTimer timer(job_.work.phases, &Phases::search);
    Problem problem = problem_of(job_.work.measurement, prepared);
    problem.hints = request_.hints;
    problem.barred = request_.barred;
    Replay replay(job_.work.measurement, prepared,
                  job_.replay_options(first(), job_.program.builds));
    if (!replay.is_informative()) return std::nullopt;

    if (request_.earlier && tuning_.result.guards.empty()) {
      SearchResult found = recheck(problem, replay);
      tuning_.is_recheck = found.reason == Reason::none;
      if (tuning_.is_recheck || replay.is_out_of_time()) return found;
      // An earlier --trust covered only the earlier winner, not a new search.
      if (tuning_.result.trusted && !request_.trust)
        throw job_.analysis.skip_reason(facts_to_rule_out(Cover::exact));
    }
    SearchResult found = search_all(problem, replay);
    // They are for --confirm, which needs a program.
    if (found.reason == Reason::none && first().captured && request_.rule_divisor.is_null())
      runners_up_ = runners_up(found, most_runners_up);
    std::erase_if(runners_up_, [&](const Candidate& other) {
      return other == problem.baseline || replay.verify(other) != Status::ok;
    });
    return found;
  }

  // A rule keeps only the stretch of global work sizes, around the one that was searched, where it
  // did not lose.
  void narrow_span(std::vector<PairedTest>& tests) {
    const size_t middle = first().global.items();
    size_t low = 0;
    size_t high = SIZE_MAX;
    for (size_t at = 0; at < launches_.size(); ++at) {
      const size_t items = launches_[at].global.items();
      if (tests[at].loses)
        items < middle ? low = std::max(low, items) : high = std::min(high, items);
    }
    Size least = first().global;
    Size most = least;
    for (size_t at = launches_.size(); at-- > 1;) {
      const Size global = launches_[at].global;
      if (global.items() <= low || global.items() >= high) {
        launches_.erase(launches_.begin() + static_cast<ptrdiff_t>(at));
        tests.erase(tests.begin() + static_cast<ptrdiff_t>(at));
        continue;
      }
      for (unsigned axis = 0; axis < global.dims(); ++axis)
        std::tie(least[axis], most[axis]) =
            std::pair(std::min(least[axis], global[axis]), std::max(most[axis], global[axis]));
    }
    Config& config = tuning_.result.config;
    if (low != 0) config.terms = std::string(Config::span_prefix) + least.text();
    if (high != SIZE_MAX) config.shape.global = most;
    tuning_.result.config_id = config.id();
  }

  TuningJob& job_;
  const Request& request_;
  std::vector<Launch> launches_;
  Tuning& tuning_;
  std::vector<Candidate> runners_up_;
  bool is_doubtful_ = false;
};

}  // namespace

void tune_size(TuningJob& job, std::vector<Launch> launches, Tuning& tuning) {
  try {
    SizeTuning(job, std::move(launches), tuning).run();
  } catch (const SkipLaunch& skip) {
    tuning.result.keep_baseline(skip.reason, skip.what());
  }
}

}  // namespace lwstune
