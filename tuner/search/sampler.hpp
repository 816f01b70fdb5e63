#pragma once

#include <optional>

#include "tuner/search/meter.hpp"

namespace lwstune {

// How far repeated samples of one size scatter.
struct Noise {
  double deviation = 0;  // Of the logarithm of a time.
  size_t evidence = 0;   // Degrees of freedom behind it.
  double widest = 0;     // The largest step between two samples of one size, likewise.
};

// Takes samples, keeps them all, and bars a size that cannot give one.
class Sampler {
 public:
  Sampler(const Problem& problem, Meter& meter);

  // Nothing if the size is barred, or becomes so.
  std::optional<Duration> take(const Size& local);
  bool verify(const Size& local);
  bool is_out_of_time() const { return meter_->is_out_of_time(); }

  const Landscape& landscape() const { return landscape_; }
  Status status(const Size& local) const;
  size_t count(const Size& local) const;
  // The lower median, since a busy machine only ever adds time. Zero for no samples.
  Duration estimate(const Size& local) const;
  // The sizes that have samples and are not barred, fastest first.
  std::vector<Size> ranking() const;
  Noise noise() const;
  // The step of the device's timer, as far as the samples show it.
  Duration tick() const;
  // Sets aside a size's samples but the last, as taken while the clock was still rising.
  void forget_warm_up(const Size& local);

 private:
  std::vector<Duration> steady_samples(const Timing& timing) const;

  Meter* meter_;
  Landscape landscape_;
  Size warmed_;
  size_t warm_up_ = 0;
};

}  // namespace lwstune
