#include "tuner/search/copy_search.hpp"

#include <algorithm>
#include <cmath>

#include "common/lower.hpp"
#include "tuner/search/search.hpp"

namespace lwstune {
namespace {

// A copy costs every run a load, so it must gain more than a size has to.
constexpr double least_copy_gain = 1.03;
// A simpler copy is preferred unless it is this much slower.
constexpr double equally_fast = 1.02;
// A copy that starts this far behind the best will not catch up by another size.
constexpr double within_reach = 1.6;
constexpr Duration long_launch = std::chrono::milliseconds(1);

class CopySearch : public Explorer {
 public:
  CopySearch(const CopyProblem& copies, Meter& meter, Level level)
      : copies_(copies),
        problem_(copies.problem),
        meter_(meter),
        sampler_(problem_, meter),
        level_(std::min(level, Level::wide)) {}

  SearchResult run() {
    sampler_.take(problem_.baseline);
    is_dear_ =
        problem_.type == DeviceType::cpu || sampler_.estimate(problem_.baseline) > long_launch;
    screen(copies_.copies, problem_.baseline.local);
    refine(is_dear_ && level_ < Level::wide ? 2 : 3);
    if (const std::vector<Candidate> best = fastest(1);
        !best.empty() &&
        level_ > (problem_.type == DeviceType::cpu ? Level::normal : Level::fast) &&
        is_ahead(best[0])) {
      screen(further_copies(copies_.possible, *best[0].specialization), best[0].local);
      refine(1);
    }
    for (int round = 0; round < (is_dear_ ? 2 : 6) && !sampler_.is_out_of_time(); ++round) {
      for (const Candidate& finalist : fastest(4, 1.15)) sampler_.take(finalist);
      if (!is_dear_) sampler_.take(problem_.baseline);
    }
    return pick_winner(problem_, sampler_, *this, {.most_pairs = 48});
  }

 private:
  struct Entry {
    Candidate best;
    bool is_refined = false;
  };

  bool is_ahead(const Candidate& candidate) const {
    return scaled(sampler_.estimate(candidate), least_copy_gain) <
           sampler_.estimate(problem_.baseline);
  }

  // The copy's fastest size, as far as this much effort shows.
  std::optional<Candidate> explore(const std::shared_ptr<const Specialization>& copy,
                                   const Size& hint, const Effort& effort) {
    Problem own = problem_;
    const Cover cover = copy->has_virtual_ids ? Cover::round_up : Cover::exact;
    own.global = lower({.global = problem_.global}, {{}, cover, nullptr, copy}).range(0).global;
    set_candidates(own, copy->has_virtual_ids ? Fit::round_up : Fit::exact, {});
    for (Candidate& candidate : own.candidates) candidate.specialization = copy;
    own.hints = hint.is_null() ? std::vector<Size>{} : std::vector{hint};

    std::optional<Candidate> best;
    // Where the caller's own size is still the best, it is so for a copy too, as a rule.
    if (const Candidate as_called{copies_.own_size, cover, nullptr, copy};
        !copy->has_virtual_ids && (!copies_.may_resize || hint == copies_.own_size)) {
      if (sampler_.take(as_called) && sampler_.take(as_called)) best = as_called;
      if (!copies_.may_resize || effort.most_sizes == 1) return best;
    }
    Strategy strategy = strategy_for(own, level_);
    strategy.effort = effort;
    const std::optional<Candidate> leader = find_leader(own, sampler_, strategy);
    return best && (!leader || sampler_.estimate(*best) <= sampler_.estimate(*leader)) ? best
                                                                                       : leader;
  }

  void screen(const std::vector<Specialization>& copies, const Size& hint) {
    std::vector<Candidate> programs;
    for (const Specialization& copy : copies)
      programs.push_back({.specialization = std::make_shared<const Specialization>(copy)});
    if (programs.empty() || sampler_.is_out_of_time()) return;
    meter_.prepare(programs);
    Effort effort = strategy_for(problem_, Level::fast).effort;
    if (is_dear_)
      effort.fewest_sizes = effort.most_sizes = problem_.type == DeviceType::cpu ? 1 : 2;
    if (!is_dear_) effort.fewest_sizes = 4;
    for (const Candidate& program : programs) {
      if (sampler_.is_out_of_time()) return;
      // A copy that does not build would fail at every size in turn.
      if (!meter_.can_run(program)) {
        sampler_.take(program);
        continue;
      }
      const std::optional<Candidate> best = explore(program.specialization, hint, effort);
      if (best && sampler_.verify(*best)) entries_.push_back({*best});
    }
  }

  void refine(size_t count) {
    const Level level =
        problem_.type == DeviceType::cpu && level_ == Level::normal ? Level::fast : level_;
    for (const Candidate& candidate : fastest(count, within_reach)) {
      Entry& entry = *std::ranges::find(entries_, candidate, &Entry::best);
      if (std::exchange(entry.is_refined, true) ||
          sampler_.estimate(candidate) > scaled(sampler_.estimate(problem_.baseline), within_reach))
        continue;
      const std::optional<Candidate> better =
          explore(candidate.specialization, candidate.local, strategy_for(problem_, level).effort);
      if (better && sampler_.estimate(*better) < sampler_.estimate(candidate)) entry.best = *better;
    }
  }

  // The best candidates of the fastest copies, fastest first.
  std::vector<Candidate> fastest(size_t count, double within = HUGE_VAL) const {
    std::vector<Candidate> ranked;
    for (const Entry& entry : entries_) {
      if (sampler_.status(entry.best) == Status::ok) ranked.push_back(entry.best);
    }
    std::ranges::stable_sort(
        ranked, {}, [&](const Candidate& candidate) { return sampler_.estimate(candidate); });
    while (ranked.size() > count ||
           (!ranked.empty() &&
            ratio(sampler_.estimate(ranked.back()), sampler_.estimate(ranked.front())) > within))
      ranked.pop_back();
    return ranked;
  }

  std::optional<Candidate> next_leader() override {
    const std::vector<Candidate> leaders = fastest(4, equally_fast);
    for (const Entry& entry : entries_) {
      if (std::ranges::count(leaders, entry.best) > 0 && is_ahead(entry.best)) return entry.best;
    }
    return std::nullopt;
  }

  const CopyProblem& copies_;
  const Problem& problem_;
  Meter& meter_;
  Sampler sampler_;
  Level level_;
  bool is_dear_ = false;  // Each size costs a compile or a long launch.
  std::vector<Entry> entries_;
};

}  // namespace

SearchResult search_copies(const CopyProblem& copies, Meter& meter, Level level) {
  return CopySearch(copies, meter, level).run();
}

}  // namespace lwstune
