#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "common/opencl/devices.hpp"
#include "common/program.hpp"
#include "common/workload.hpp"

namespace lwstune {

// A buffer or an image that a launch can reach.
struct Region {
  cl_mem memory = nullptr;
  Bytes size;
  std::optional<ImageLayout> image;
  Element element = Element::u8;
  bool is_scratch = false;  // It is restored, but never compared.
};

// Where a saved copy of a region lies in a MeasurementContext's scratch memory.
struct Copy {
  cl_mem buffer = nullptr;
  size_t offset = 0;
};

// What the worker is doing, so that its supervisor can tell what crashed or hung.
enum class Step : uint8_t { other, building, launching };

// How a launch's inputs are changed for the second replay, from the most telling to the safest.
enum class Variation : uint8_t {
  everything,  // New floating-point numbers, scalars of both signs, and ones among integer zeros.
  floats,      // New floating-point numbers; scalars keep their sign.
  permuted,    // The captured floating-point numbers, in other places.
};

constexpr std::array<std::string_view, 3> names(Variation /*tag*/) {
  return {"everything", "floats", "permuted"};
}

// Varied inputs can make a kernel crash, or loop for ever. That is no fault of a candidate.
struct VariedRun {
  Variation variation{};
  Duration timeout{};
};

// The candidate is null unless the step is `launching`.
using StepCallback = std::function<void(Step, const Candidate*, const std::optional<VariedRun>&)>;

// Builds programs in other processes. Gives nothing for one that it could not build. With
// `may_give_up`, it gives a binary without bytes for one that takes far longer than the rest.
using BuildElsewhere = std::function<std::vector<std::optional<Binary>>(
    const std::vector<ProgramSpec>&, bool may_give_up)>;

// A profiling queue on a device, and the means to save, restore and compare memory without taking
// it off that device. Nothing here waits but `read`, `differ` and `finish`.
class MeasurementContext {
 public:
  // Creates an OpenCL context, unless it is given the host's.
  explicit MeasurementContext(Device device, cl_context context = nullptr,
                              StepCallback on_step = {});

  const Device& device() const { return device_; }
  cl_context context() const { return context_.get(); }
  cl_command_queue queue() const { return queue_.get(); }
  void finish() const { check(api.clFinish(queue()), "wait for the device"); }

  bool shares_context() const { return shares_context_; }
  // Reports a step for as long as `work` runs.
  template <class Work>
  auto during(Step step, const Candidate* candidate, const Work& work) const {
    if (on_step_) on_step_(step, candidate, varied_);
    auto result = work();
    if (on_step_) on_step_(Step::other, nullptr, varied_);
    return result;
  }

  // Passed to the callback with each later step.
  void set_varied(std::optional<VariedRun> run) { varied_ = run; }

  // In the host's context, the new program does not share the host's program-scope variables.
  Handle<cl_program> build(ProgramSpec spec) const;

  // Empty where there are no other processes to build in.
  BuildElsewhere build_elsewhere;

  // From now on `rest` sleeps, so that only this share of the time is spent working.
  void set_duty(double duty);
  void rest() const;

  // Builds the kernel that compares memory now, instead of at the first comparison.
  void prepare();
  // What a launch takes that has nothing to do. Zero where that is not measured, as on a CPU.
  Duration empty_launch_time();
  // `allot` reserves scratch memory, and `reset_scratch` ends all reservations. The buffers are
  // reused until `free_scratch`, because allocating costs more than copying.
  Copy allot(Bytes size);
  void reset_scratch();
  void free_scratch() { blocks_.clear(); }

  // Fills a region from a copy that `remember` made of contents with this key. False if there is
  // none.
  bool recall(const std::string& key, const Region& region) const;
  // Keeps such a copy on the device, if there is room. Launches often share their memory.
  void remember(const std::string& key, const Region& region) const;
  void forget_contents() const { remembered_.clear(); }

  // Enqueues reads of other memory that push a launch's out of the device's caches. False if it
  // cannot.
  bool evict_caches();

  void save(const Region& region, const Copy& copy) const;
  void restore(const Region& region, const Copy& copy) const;
  // Waits for the device.
  std::string read(const Copy& copy, Bytes size) const;

  struct Pair {
    const Region* region;
    Copy copy;
    Copy spare;  // Scratch for an image's pixels, since only buffers can be compared.
  };
  // For each pair, whether the region now differs from its copy in any bit.
  std::vector<bool> differ(const std::vector<Pair>& pairs);

 private:
  struct Block {
    Handle<cl_mem> buffer;
    size_t size = 0;
    size_t used = 0;
  };

  bool differs_on_host(const Copy& a, const Copy& b, size_t size) const;
  void enqueue_comparison(const Copy& a, const Copy& b, size_t size, cl_uint slot,
                          cl_event* event = nullptr) const;

  Device device_;
  bool shares_context_;
  StepCallback on_step_;
  std::optional<VariedRun> varied_;
  Handle<cl_context> context_;
  Handle<cl_command_queue> queue_;
  std::vector<Block> blocks_;
  Handle<cl_kernel> comparer_;
  Handle<cl_mem> flags_;
  cl_uint round_ = 0;
  std::optional<Duration> empty_launch_time_;
  Handle<cl_mem> evictor_;
  mutable std::map<std::string, std::pair<Handle<cl_mem>, Bytes>> remembered_;
  double duty_ = 1;
  mutable Clock::time_point awake_since_;
};

}  // namespace lwstune
