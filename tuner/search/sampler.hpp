#pragma once

#include <optional>
#include <set>

#include "tuner/search/meter.hpp"

namespace lwstune {

// How far repeated samples of one candidate scatter.
struct Noise {
  double deviation = 0;  // The standard deviation of log(time).
  size_t evidence = 0;   // Degrees of freedom behind it.
  double widest = 0;     // The largest change in log(time) between successive samples.
};

// Times candidates and keeps every sample. A candidate that fails is barred: it is not run again.
class Sampler {
 public:
  Sampler(const Problem& problem, Meter& meter);

  // Times one launch. Returns nothing if the candidate is barred, or fails now.
  std::optional<Duration> take(const Candidate& candidate);
  // Whether the candidate gives the baseline's output. Checks it once, and bars it if not.
  bool verify(const Candidate& candidate);
  bool is_out_of_time() const { return meter_->is_out_of_time(); }

  const Landscape& landscape() const { return landscape_; }
  Status status(const Candidate& candidate) const;
  size_t count(const Candidate& candidate) const;
  size_t count(Status status) const;
  // The candidate's time: the lower median, since noise only adds time. Zero without samples.
  Duration estimate(const Candidate& candidate) const;
  // Whether two samples have shown it to be so slow that no more are worth their time. It may time
  // the baseline once to know.
  bool is_far_slower(const Candidate& candidate);
  // The candidates that have samples and are not barred, fastest first.
  std::vector<Candidate> ranking() const;
  Noise noise() const;
  // The resolution of the device's timer, as far as the samples show it.
  Duration tick() const;
  // Ignores all but the candidate's last sample so far, as the device was still speeding up.
  void forget_warm_up(const Candidate& candidate);

 private:
  std::vector<Duration> steady_samples(const Timing& timing) const;

  Meter* meter_;
  Candidate baseline_;
  Landscape landscape_;
  std::set<Candidate> verified_;
  Candidate warmed_;
  size_t warm_up_ = 0;
};

}  // namespace lwstune
