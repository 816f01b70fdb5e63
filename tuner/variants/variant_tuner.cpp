#include "tuner/variants/variant_tuner.hpp"
#include "tuner/search/search.hpp"

#include <algorithm>
#include <future>

#include "core/obstacle.hpp"
#include "runtime/answers.hpp"
#include "runtime/build.hpp"
#include "runtime/origin.hpp"
#include "tuner/search/confirm.hpp"
#include "tuner/stopwatch.hpp"
#include "tuner/variants/explorer.hpp"
#include "tuner/variants/referee.hpp"

namespace lwstune {
namespace {

// By level. A CPU driver takes several times as long to compile, so it gets a quarter.
constexpr std::array<size_t, 5> most_variants{0, 32, 100, 300, SIZE_MAX};
constexpr size_t first_samples = 4;
// A variant this much slower than the best gets only two samples, of which the first warms it up.
constexpr double hopeless = 1.5;
constexpr size_t finalists = 4;
constexpr size_t final_rounds = 8;
constexpr size_t most_pairs = 32;
constexpr double usual_noise = 0.02;

using Index = Variants::Index;

struct Built {
  Launch launch;
  Handle<cl_program> program;
  std::string log;
  Duration build_time{};
};

class VariantTuner : public Meter {
 public:
  VariantTuner(Workbench& bench, const Launch& launch, const Request& request, const Herald& herald,
               const std::function<void()>& on_build, Tuning& tuning)
      : bench_(bench),
        launch_(launch),
        request_(request),
        herald_(herald),
        on_build_(on_build),
        tuning_(tuning),
        variants_(launch),
        problem_{.type = bench.device().facts.type, .barred = request.barred},
        sampler_(problem_, *this) {}

  void tune() {
    prepare_reference();
    explore();
    const Stopwatch stopwatch(tuning_.phases.search);
    Result& result = tuning_.result;
    result.level = is_out_of_time() ? Level::none : request_.level;
    const Size winner = decide(result.comparison);
    if (request_.wants_calm && is_noisy(problem_, sampler_)) throw Obstacle(Reason::too_noisy);
    tuning_.landscape = sampler_.landscape();
    if (winner.is_null() && result.level == Level::none) throw Obstacle(Reason::out_of_time);
    keep(winner);
    if (winner.is_null())
      throw Obstacle(count(Status::wrong) > 0 ? Reason::output_differs : Reason::no_gain, tally());
    result.win(built_.at(winner).launch.baseline);
    result.detail = tally();
    if (problem_.type == DeviceType::cpu) result.stack = thread_stack_size();
  }

  Sample run(const Size& key) override {
    const auto found = built_.find(key);
    if (found == built_.end()) return {Status::unbuilt};
    try {
      if (staged_ != key)
        restage(bench_, stage_, found->second.program.get(), found->second.launch);
    } catch (const Obstacle&) {
      staged_.reset();
      return {Status::refused};
    }
    staged_ = key;
    referee_->refill(false);
    if (herald_) herald_(key);
    return time_launch(bench_, stage_, stage_.baseline);
  }

  Status verify(const Size& key) override {
    referee_->refill(true);
    const Status status = run(key).status;
    if (status != Status::ok || referee_->accepts()) return status;
    referee_->refill(true);
    return Status::wrong;
  }

  bool is_out_of_time() const override { return Clock::now() >= deadline_; }

 private:
  Size key_of(Index index) const {
    return index == variants_.reference() ? Size{} : Size{index + 1};
  }
  Index index_of(const Size& key) const {
    return key.is_null() ? variants_.reference() : key[0] - 1;
  }

  // Side by side, and never while anything is timed.
  std::vector<Built> compile(const std::vector<Index>& batch) {
    if (on_build_) on_build_();
    const Stopwatch stopwatch(tuning_.phases.build);
    std::vector<std::future<Built>> builds;
    for (const Index index : batch) {
      builds.push_back(std::async(std::launch::async, [this, launch = variants_.launch(index)] {
        Built built{launch};
        try {
          built.program = timed(built.build_time, [&] { return bench_.build(*launch.program); });
        } catch (const Error& error) {
          built.log = error.what();
        }
        return built;
      }));
    }
    std::vector<Built> all;
    for (std::future<Built>& build : builds) all.push_back(build.get());
    return all;
  }

  void prepare_reference() {
    const Built& reference = built_[Size{}] = std::move(compile({variants_.reference()}).front());
    if (!reference.program) throw Obstacle(Reason::build_failed, "reference: " + reference.log);
    const Stopwatch stopwatch(tuning_.phases.load);
    stage_ = set_stage(bench_, reference.program.get(), reference.launch);
    staged_ = Size{};
    referee_.emplace(bench_, stage_, launch_);
    const Status status = run({}).status;
    if (status != Status::ok)
      throw Obstacle(status == Status::untimed ? Reason::no_timer : Reason::baseline_failed,
                     "with the reference");
    referee_->learn_reference();
    if (!sampler_.verify({})) throw Obstacle(Reason::not_repeatable);
    verified_.insert(Size{});
  }

  bool is_right(const Size& key) { return !verified_.insert(key).second || sampler_.verify(key); }

  std::optional<Duration> measure(const Size& key) {
    for (size_t taken = 0; taken < first_samples && sampler_.take(key); ++taken) {
      if (taken > 0 &&
          ratio(sampler_.estimate(key), sampler_.estimate(sampler_.ranking().front())) > hopeless)
        break;
    }
    // A fast but wrong leader would draw the whole search after it.
    if (sampler_.status(key) != Status::ok || (sampler_.ranking().front() == key && !is_right(key)))
      return std::nullopt;
    return sampler_.estimate(key);
  }

  std::vector<Size> leaders() const {
    std::vector<Size> ranking = sampler_.ranking();
    std::erase_if(ranking, [&](const Size& key) { return !built_.contains(key); });
    ranking.resize(std::min(ranking.size(), finalists));
    return ranking;
  }

  void explore() {
    const size_t most = most_variants[static_cast<size_t>(request_.level)] /
                        (problem_.type == DeviceType::cpu ? 4 : 1);
    Explorer explorer(variants_, bench_.device().facts.limits, request_.seed,
                      request_.level == Level::exhaustive);
    explorer.observe(variants_.reference(), measure({}));
    for (size_t tried = 1; tried < most && !is_out_of_time();) {
      std::vector<Index> batch = timed(tuning_.phases.search, [&] { return explorer.propose(); });
      if (batch.empty()) break;
      batch.resize(std::min(batch.size(), most - tried));
      std::vector<Built> builds = compile(batch);
      const Stopwatch stopwatch(tuning_.phases.search);
      for (size_t at = 0; at < batch.size() && !is_out_of_time(); ++at, ++tried) {
        if (builds[at].program) built_[key_of(batch[at])] = std::move(builds[at]);
        explorer.observe(batch[at], measure(key_of(batch[at])));
      }
      // Drivers hold megabytes for each program.
      const std::vector<Size> kept = leaders();
      std::erase_if(built_, [&](const auto& entry) {
        return !entry.first.is_null() && std::ranges::count(kept, entry.first) == 0;
      });
    }
  }

  Size decide(Comparison& comparison) {
    for (size_t round = 0; round < final_rounds && !is_out_of_time(); ++round) {
      for (const Size& key : leaders()) sampler_.take(key);
    }
    comparison = {sampler_.estimate({}), sampler_.estimate({})};
    for (const Size& key : leaders()) {
      if (!is_right(key)) continue;
      const Duel duel =
          key.is_null() ? Duel{} : confirm(problem_, sampler_, key, most_pairs, usual_noise);
      if (!duel.wins) break;
      comparison = duel.comparison;
      return key;
    }
    return {};
  }

  void keep(const Size& key) {
    const Built& built = built_.at(key);
    const Identity identity = identify(*built.launch.program);
    tuning_.result.variant = {variants_.values(index_of(key)), built.launch.global, identity.id};
    if (!identity.can_be_stored()) return;
    if (on_build_) on_build_();
    tuning_.binary = binary_of(built.program.get(), bench_.device().handle, built.build_time);
  }

  size_t count(Status status) const {
    return static_cast<size_t>(
        std::ranges::count(sampler_.landscape().timings, status, &Timing::status));
  }

  std::string tally() const {
    std::string text = counted(sampler_.landscape().timings.size(), "variant");
    for (const Status status :
         {Status::unbuilt, Status::refused, Status::wrong, Status::crashed, Status::hung}) {
      if (count(status) > 0) text += fmt::format(", {} {}", count(status), name_of(status));
    }
    return text;
  }

  Workbench& bench_;
  const Launch& launch_;
  const Request& request_;
  const Herald& herald_;
  const std::function<void()>& on_build_;
  Tuning& tuning_;
  Clock::time_point deadline_ = Clock::now() + request_.time_left;
  Variants variants_;
  Problem problem_;
  Sampler sampler_;
  std::map<Size, Built> built_;
  std::set<Size> verified_;
  Stage stage_;
  std::optional<Size> staged_;
  std::optional<Referee> referee_;
};

}  // namespace

void tune_variants(Workbench& bench, const Launch& launch, const Request& request,
                   const Herald& herald, const std::function<void()>& on_build, Tuning& tuning) {
  VariantTuner(bench, launch, request, herald, on_build, tuning).tune();
}

}  // namespace lwstune
