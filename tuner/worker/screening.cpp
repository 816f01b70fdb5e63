#include "tuner/worker/screening.hpp"

#include <algorithm>

#include "tuner/search/search.hpp"
#include "tuner/search/split_search.hpp"

namespace lwstune {
namespace {

// An alternative that is this much slower than the best, at the callers' own sizes, gets no search.
// A GPU's driver can choose far worse than a CPU's.
constexpr double hopeless_on_gpu = 8;
constexpr double hopeless_on_cpu = 2.5;

// Without restoring memory in between, which is good enough for a first look.
class RoughMeter : public Meter {
 public:
  RoughMeter(const TuningJob& job, const PreparedLaunch& prepared)
      : job_(job), prepared_(prepared) {}
  Sample run(const Candidate& candidate) override {
    return time_launch(job_.work.measurement, prepared_, candidate);
  }
  Status verify(const Candidate& /*candidate*/) override { return Status::ok; }
  bool is_out_of_time() const override { return Clock::now() >= job_.deadline; }

 private:
  const TuningJob& job_;
  const PreparedLaunch& prepared_;
};

class Screening {
 public:
  explicit Screening(std::deque<TuningJob>& jobs)
      : jobs_(jobs), measurement_(jobs.front().work.measurement) {}

  std::vector<Screened> run() {
    prepare();
    const PhaseTimer timer(jobs_.front().work.phases, &Phases::search);
    OutputValidator validator(measurement_, regions_, jobs_.front().first().part_of->tolerance);
    for (Screened& one : alternatives_) {
      const bool is_first = &one == alternatives_.data();
      validator.refill(true);
      one.entry.status = launch_all(one).status;
      if (is_first && one.entry.status != Status::ok)
        throw SkipLaunch(
            one.entry.status == Status::untimed ? Reason::no_timer : Reason::baseline_failed,
            "in the first alternative");
      if (is_first) validator.save_expected();
      if (!validator.baseline_changes_memory())
        throw SkipLaunch(Reason::nothing_changed, "in the memory that the alternatives share");
      if (!is_first && one.entry.status == Status::ok && !validator.matches())
        one.entry.status = Status::wrong;
      if (one.entry.status != Status::ok) continue;
      validator.refill(true);
      one.entry.time = launch_all(one, true).time;
    }
    sort();
    const bool is_cpu = measurement_.device().facts.type == DeviceType::cpu;
    const Duration limit =
        scaled(alternatives_.front().entry.time, is_cpu ? hopeless_on_cpu : hopeless_on_gpu);
    for (Screened& one : alternatives_) {
      if (one.entry.status == Status::ok && one.entry.time <= limit)
        one.entry.time = search_briefly(one);
    }
    sort();
    return std::move(alternatives_);
  }

 private:
  void prepare() {
    SharedMemory shared;
    std::map<std::string, std::set<std::string>> users;
    for (TuningJob& job : jobs_) {
      // The proof is needed later anyway, and its build can tell the types.
      if (job.device().type != DeviceType::cpu) may_resize(job);
      job.types();
      const std::string& name = job.first().part_of->alternative;
      auto own = std::ranges::find(alternatives_, name,
                                   [](const Screened& one) { return one.entry.name; });
      if (own == alternatives_.end()) own = alternatives_.insert(own, {{name}});
      own->jobs.push_back(prepared_.size());
      const PhaseTimer timer(job.work.phases, &Phases::load);
      prepared_.push_back(
          prepare_launch(measurement_, job.baseline_program(), job.first(), &shared));
      for (const Memory& memory : job.first().memory) users[memory.name].insert(name);
    }
    for (auto& [name, region] : shared) {
      region.is_scratch = region.is_scratch || users[name].size() < alternatives_.size();
      regions_.push_back(region);
    }
  }

  // Notes what a launch's memory holds now as its input.
  void keep_inputs(size_t at) {
    std::vector<Memory>& memory = jobs_[at].launches.front().memory;
    for (size_t index = 0; index < memory.size(); ++index) {
      const Copy copy = measurement_.allot(memory[index].size);
      measurement_.save(prepared_[at].regions[index], copy);
      memory[index].fill = BytesFill{
          std::make_shared<const std::string>(measurement_.read(copy, memory[index].size))};
    }
  }

  Sample launch_all(const Screened& one, bool keeps_inputs = false) {
    Sample total{Status::ok, -extra_piece_cost};
    for (const size_t at : one.jobs) {
      if (keeps_inputs && at != one.jobs.front()) keep_inputs(at);
      const Sample sample = time_launch(measurement_, prepared_[at], prepared_[at].baseline);
      if (sample.status != Status::ok) return sample;
      total.time += sample.time + extra_piece_cost;
    }
    return total;
  }

  static bool may_resize(TuningJob& job) try {
    Result unused;
    admit(job, unused);
    return true;
  } catch (const SkipLaunch&) {
    return false;
  }

  Duration search_briefly(Screened& one) {
    Duration total = -extra_piece_cost;
    for (const size_t at : one.jobs) {
      TuningJob& job = jobs_[at];
      Problem problem = problem_of(measurement_, prepared_[at]);
      set_candidates(problem, job.first().fit, job.first().candidates);
      problem.hints = job.request.hints;
      problem.barred = job.request.barred;
      RoughMeter meter(job, prepared_[at]);
      Sampler sampler(problem, meter);
      Candidate best = problem.baseline;
      sampler.take(best);
      // A CPU driver compiles for each size, so there only the finalists are searched.
      const auto leader = problem.type != DeviceType::cpu && may_resize(job)
                              ? find_leader(problem, sampler, strategy_for(problem, Level::fast))
                              : std::nullopt;
      if (leader && sampler.estimate(*leader) < sampler.estimate(best)) best = *leader;
      for (int more = problem.type == DeviceType::cpu ? 4 : 1; more > 0; --more) sampler.take(best);
      one.leaders.push_back(best.local);
      total += sampler.estimate(best) + extra_piece_cost;
    }
    return total;
  }

  void sort() {
    std::ranges::stable_sort(alternatives_, {}, [](const Screened& one) {
      return std::pair(one.entry.status, one.entry.time);
    });
  }

  std::deque<TuningJob>& jobs_;
  MeasurementContext& measurement_;
  std::vector<PreparedLaunch> prepared_;
  std::vector<Region> regions_;
  std::vector<Screened> alternatives_;
};

}  // namespace

std::vector<Screened> screen(std::deque<TuningJob>& jobs) {
  return Screening(jobs).run();
}

}  // namespace lwstune
