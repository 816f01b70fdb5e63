#pragma once

#include <functional>

#include "tuner/measure/stage.hpp"
#include "tuner/search/meter.hpp"

namespace lwstune {

// A launch failed on the device. On some drivers nothing in its context works afterwards.
class DeviceLost : public Error {
 public:
  using Error::Error;
};

// Launches a stage's kernel, waits, and reads its event's timestamps.
Sample time_launch(const Workbench& bench, const Stage& stage, const Size& local);

// The sizes that the driver advertises for a kernel.
Problem problem_of(const Device& device, cl_kernel kernel, const Shape& shape);

inline Problem problem_of(const Workbench& bench, const Stage& stage) {
  return problem_of(bench.device(), stage.kernel.get(), {stage.global, stage.baseline});
}

// Told before each launch, so that whoever supervises knows what crashed or hangs.
using Herald = std::function<void(const Size&)>;

// Runs a stage again and again from the same inputs. One at a time on a workbench.
class Replay : public Meter {
 public:
  // Learns the baseline's output. Throws Obstacle if it fails or does not repeat.
  Replay(Workbench& bench, const Stage& stage,
         Clock::time_point deadline = Clock::time_point::max(), Herald herald = {});

  Sample run(const Size& local) override;
  Status verify(const Size& local) override;
  bool is_out_of_time() const override { return Clock::now() >= deadline_; }

 private:
  struct Tracked {
    const Region* region;
    Copy input;
    Copy output;  // The same as `input` for memory that the kernel leaves alone.
    Copy spare;
    bool changes = false;
  };

  Sample launch(const Size& local) const;
  void run_baseline() const;
  void refill(bool everything) const;
  std::vector<bool> compare();
  bool matches();

  Workbench& bench_;
  const Stage& stage_;
  Clock::time_point deadline_;
  Herald herald_;
  std::vector<Tracked> tracked_;
  bool needs_refills_ = false;
};

}  // namespace lwstune
