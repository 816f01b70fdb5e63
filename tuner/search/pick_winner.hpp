#pragma once

#include <optional>

#include "common/result.hpp"
#include "tuner/search/paired_test.hpp"
#include "tuner/search/sampler.hpp"

namespace lwstune {

struct SearchResult {
  Candidate candidate;           // The baseline unless the reason is `none`.
  Reason reason = Reason::none;  // Why the baseline is kept.
  Comparison comparison;
  Landscape landscape;
  bool is_complete = true;  // False if time ran out first.
  bool is_noisy = false;    // Something else was using the device.
  double noise = 0;
  size_t too_large = 0;  // Variants that were left out because the device has no such work-group.
};

// The standard deviation of log(time) that is assumed where there is no better estimate.
constexpr double usual_noise = 0.02;

// A search method, from which `pick_winner` gets leaders: the candidates that look fastest.
class Explorer {
 public:
  virtual ~Explorer() = default;
  // Samples as needed, and returns the candidate that looks fastest and has not failed.
  virtual std::optional<Candidate> next_leader() = 0;
  // Called when a leader did not win. Its test added this many samples, and may have barred it.
  virtual void learn(const Candidate& /*leader*/, uint32_t /*samples*/) {}
  virtual double noise() const { return usual_noise; }
};

struct Confirmation {
  size_t most_pairs = 32;
  bool may_try_runner_up = false;  // After a leader with correct output but no gain.
};

// Decides every search. To win, a candidate must lead, beat the baseline on fresh samples, and give
// the baseline's output.
SearchResult pick_winner(const Problem& problem, Sampler& sampler, Explorer& explorer,
                         const Confirmation& confirmation);

// Applies the tests of `pick_winner` to an earlier winner, without a search.
SearchResult confirm_winner(const Problem& problem, Meter& meter, const Candidate& winner);

// Times a winner on another set of kernel arguments. Returns nothing if its output differs there.
std::optional<PairedTest> check_on_other_arguments(const Problem& problem, Meter& meter,
                                                   const Candidate& winner);

// The sizes that came closest to a winner, fastest first. Their output has not been compared.
std::vector<Candidate> runners_up(const SearchResult& found, size_t most);

// Whether a search that found no gain may have missed one for noise. `program_time` is what the
// baseline took in the program, or zero.
bool may_hide_gain(const Problem& problem, const SearchResult& found, Duration program_time);

}  // namespace lwstune
