#pragma once

#include <span>

#include "tuner/search/pick_winner.hpp"
#include "tuner/worker/tuning_job.hpp"

namespace lwstune {

// A search's winner, on its way through the checks that follow the search.
struct Finalists {
  CandidatePrograms& programs;
  Candidate winner;
  Comparison comparison;                // On the launch that was searched.
  std::vector<Candidate> runners_up{};  // One whose output differs anywhere is removed.
};

// Arguments are not part of a configuration, so the winner is timed on each other set of them.
// Returns a test for each launch; the first is the one that was searched. Throws SkipLaunch if its
// output differs.
std::vector<PairedTest> test_on_each(TuningJob& job, std::span<const Launch> launches,
                                     Finalists& finalists);

struct Weighed {
  double replayed_gain = 1;  // Which decides, since it has the less noise.
  Comparison expected;       // What the program should see.
};

// The gain over all of the launches, by their time in the program. Throws SkipLaunch if that is too
// little, or if their times are not known and the winner loses on any.
Weighed weigh(std::span<const Launch> launches, std::span<const PairedTest> tests);

// Replays the launches with other floating-point inputs. Throws SkipLaunch if the winner's output
// differs.
void check_varied_inputs(TuningJob& job, std::span<const Launch> launches, Finalists& finalists);

// A GPU's shortest launches vary by more than this gain from one process to the next, so it would
// not carry over to the program.
bool is_within_noise(const TuningJob& job, const Comparison& comparison);
// The first launch's time, if each takes so little longer than an empty kernel that any gain would
// be within noise. This needs no proof, since only the baseline runs.
std::optional<Duration> time_if_too_short_to_gain(TuningJob& job);

}  // namespace lwstune
