#include "tuner/search/variant_search.hpp"

#include <algorithm>
#include <array>

#include "common/text.hpp"
#include "tuner/search/variant_explorer.hpp"

namespace lwstune {
namespace {

// By level. A CPU driver takes several times as long to compile, so it gets a quarter.
constexpr std::array<size_t, 5> most_variants{0, 32, 100, 300, SIZE_MAX};
constexpr size_t first_samples = 4;
// A variant this much slower than the best gets only two samples, of which the first warms it up.
constexpr double hopeless_variant = 1.5;
constexpr size_t finalists = 4;
constexpr size_t final_rounds = 8;

class VariantSearch : public Explorer {
 public:
  VariantSearch(const Problem& problem, const Variants& variants, Meter& meter)
      : problem_(problem), variants_(variants), meter_(meter), sampler_(problem, meter) {}

  SearchResult run(Level level, uint64_t seed) {
    explore(level, seed);
    for (size_t round = 0; round < final_rounds && !sampler_.is_out_of_time(); ++round) {
      for (const Candidate& candidate : leaders()) sampler_.take(candidate);
    }
    SearchResult result = pick_winner(problem_, sampler_, *this, {});
    result.too_large = too_large_;
    return result;
  }

 private:
  std::optional<Candidate> next_leader() override {
    const std::vector<Candidate> fastest = leaders();
    return fastest.empty() ? std::nullopt : std::optional(fastest.front());
  }

  std::vector<Candidate> leaders() const {
    std::vector<Candidate> ranking = sampler_.ranking();
    ranking.resize(std::min(ranking.size(), finalists));
    return ranking;
  }

  std::optional<Duration> measure(const Candidate& candidate) {
    for (size_t taken = 0; taken < first_samples && sampler_.take(candidate); ++taken) {
      if (taken > 0 &&
          ratio(sampler_.estimate(candidate), sampler_.estimate(*next_leader())) > hopeless_variant)
        break;
    }
    if (sampler_.status(candidate) != Status::ok) return std::nullopt;
    // A fast but wrong one would steer the model to others like it, and mislead a reader of the
    // table.
    if (candidate != problem_.baseline && !sampler_.verify(candidate)) return std::nullopt;
    return sampler_.estimate(candidate);
  }

  void explore(Level level, uint64_t seed) {
    const size_t most =
        most_variants[static_cast<size_t>(level)] / (problem_.type == DeviceType::cpu ? 4 : 1);
    VariantExplorer explorer(variants_, problem_.limits, seed, level == Level::exhaustive);
    const std::optional<Duration> reference = measure(problem_.baseline);
    if (!reference) return;
    explorer.observe(variants_.reference(), reference);
    for (size_t tried = 1; tried < most && !sampler_.is_out_of_time();) {
      std::vector<Variants::Index> batch = explorer.propose();
      if (batch.empty()) break;
      batch.resize(std::min(batch.size(), most - tried));
      std::vector<Candidate> candidates;
      for (const Variants::Index index : batch) candidates.push_back(variants_.candidate(index));
      meter_.prepare(candidates);
      for (size_t at = 0; at < batch.size() && !sampler_.is_out_of_time(); ++at, ++tried)
        explorer.observe(batch[at], measure(candidates[at]));
      meter_.keep_only(leaders());
    }
    too_large_ = explorer.too_large();
  }

  const Problem& problem_;
  const Variants& variants_;
  Meter& meter_;
  Sampler sampler_;
  size_t too_large_ = 0;
};

}  // namespace

SearchResult search_variants(const Problem& problem, const Variants& variants, Meter& meter,
                             Level level, uint64_t seed) {
  return VariantSearch(problem, variants, meter).run(level, seed);
}

std::string variants_text(const SearchResult& result) {
  const Landscape& landscape = result.landscape;
  std::string text = counted(landscape.timings.size(), "variant");
  for (const Status status :
       {Status::unbuilt, Status::refused, Status::wrong, Status::crashed, Status::hung}) {
    if (const auto count = std::ranges::count(landscape.timings, status, &Timing::status);
        count > 0)
      text += fmt::format(", {} {}", count, name_of(status));
  }
  return result.too_large > 0
             ? fmt::format("{}, and {} too large for the device", text, result.too_large)
             : text;
}

}  // namespace lwstune
