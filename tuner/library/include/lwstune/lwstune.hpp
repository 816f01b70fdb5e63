// Tuning, a kernel registry and a binary cache for a compute scheduler. The manual is
// docs/library.md. Calls throw lwstune::Error, and may come from many threads but not from an
// event's callback.
#pragma once

#include <functional>
#include <lwstune/attach.hpp>
#include <lwstune/device_info.hpp>
#include <lwstune/kernel.hpp>
#include <lwstune/operation.hpp>
#include <lwstune/profiler.hpp>
#include <lwstune/queues.hpp>
#include <lwstune/recording.hpp>
#if __cplusplus >= 202002L
#include <span>
#endif

namespace lwstune {

struct Options {
  // By default the command line's store. An empty path keeps everything in memory.
  std::optional<std::string> store{};
  std::optional<std::string> shipped_store{};
  Level level = Level::normal;
  std::chrono::nanoseconds budget = std::chrono::minutes(10);  // For all of this tuner's searches.
  Precision precision = Precision::fp32;
  bool binaries = true;
  bool split = true;         // Allows launching in pieces where no good local work size divides.
  bool nearest = false;      // Predicts local work sizes from nearby tuned global work sizes.
  bool trust = false;        // Skips proving the kernel safe to resize; output is still compared.
  bool use_service = false;  // Launches go to `lwstune serve` and are not tuned in this process.
  std::function<void(Severity, std::string_view)> log{};  // It must not call the tuner.
};

// A tuned or predicted local work size.
struct Pick {
  Size local;
  bool is_split = false;  // It does not divide the global work size; use `enqueue`.
  bool is_predicted = false;
};

// A variant of a kernel with parameters, built and with its local memory set.
struct Tiling {
  Values parameters;
  Range range;
  Kernel kernel;
};

// One run of a job at the local work size `local`. Launch on `queue` through `enqueue`; the times
// of several launches are added up.
struct Attempt {
  cl_command_queue queue;
  Size local;
  lwstune_enqueue_function enqueue;

  // The usual call of `enqueue`. Returns what that does.
  int32_t launch(Ref<cl_kernel> kernel, const Size& global, const Size& offset = {}) const {
    return enqueue(queue, kernel, global.dims(), offset.data(), global.data(), local.data(), 0,
                   nullptr, nullptr);
  }
};

// A launch that your callback makes itself, on live memory. You guarantee that it is correct at
// every local work size that `terms` allow.
struct Job {
  Ref<cl_command_queue> queue{};  // Its earlier work is waited for; nothing is added to it.
  Range range{};
  Ref<cl_kernel> kernel{};  // For CL_KERNEL_WORK_GROUP_SIZE; else the device's limit holds.
  Terms terms{};
  std::function<void(const Attempt&)> run{};
  std::function<void(cl_command_queue)> reset{};  // Before each run, and after the last.
  std::function<bool(cl_command_queue)> check{};  // After a run of the winner: is the output right?
};

struct BuildFailure {
  std::string name;
  std::string log;
};

// What a tuner has had to do so far.
struct Activity {
  size_t built_from_source = 0;
  size_t built_from_binary = 0;
  size_t swept = 0;
  size_t handed_to_service = 0;
};

using SizeTable = std::map<std::string, Size>;

class LWSTUNE_API Tuner {
 public:
  Tuner(cl_context context, cl_device_id device, Options options = {});
  template <class Context, class Device, IfWraps<Context, cl_context> = 0>
  Tuner(const Context& context, const Device& device, Options options = {})
      : Tuner(context(), device(), std::move(options)) {}
  // For the queue's context and device. Launches are then timed with that queue's hints.
  explicit Tuner(Ref<cl_command_queue> queue, Options options = {});
  Tuner(Tuner&& other) noexcept;
  Tuner& operator=(Tuner&& other) noexcept;
  // Flushes, so it must run while OpenCL still works: not as a static object.
  ~Tuner();

  const DeviceInfo& device() const;
  // The precision in use, after any fallback on this device.
  Precision precision() const;
  Activity activity() const;

  // Whether searches also try specialized copies of a kernel. Call it before `add`. Stored copies
  // are used either way.
  void set_specialize(bool specialize);

  // Builds the kernel or loads its binary. The error's message holds the build log.
  void add(const KernelSpec& spec);
  // With more parameters than those of `spec.space`, whose values are words.
  void add(const KernelSpec& spec, const Words& words);
  // Adds each kernel of a workload file under its own name, so that what `lwstune tune` has found
  // for that file applies.
  void add_file(const std::string& path);
  // Adds those that build, and returns the rest.
  std::vector<BuildFailure> add_all(const std::vector<KernelSpec>& specs);
  Kernel kernel(std::string_view name);

  // Launches at the best local work size. A new configuration is tuned first, on copied memory.
  template <class Queue, IfWraps<Queue, cl_command_queue> = 0>
  void enqueue(const Queue& queue, const Kernel& kernel, const Range& range,
               const Waits& waits = {}, EventOut event = {}) {
    launch(queue(), kernel, range, waits, event);
  }
#if __cplusplus >= 202002L
  void enqueue(cl_command_queue queue, const Kernel& kernel, const Range& range,
               std::span<const cl_event> waits = {}, cl_event* event = nullptr);
#else
  void enqueue(cl_command_queue queue, const Kernel& kernel, const Range& range,
               const Waits& waits = {}, EventOut event = {}) {
    launch(queue, kernel, range, waits, event);
  }
#endif

  // The name of the fastest alternative. The first call for an operation that the store does not
  // know compares and tunes them, on copied memory.
  std::string choose(Ref<cl_command_queue> queue, Operation& operation);
  // Makes the launches of that alternative, one after the other. The event is the last one's.
  void enqueue(Ref<cl_command_queue> queue, Operation& operation, const Waits& waits = {},
               EventOut event = {});
  // The local work size that is known or predicted for this NDRange, if any. Never tunes.
  std::optional<Pick> lookup(std::string_view name, const Range& range);

  // The tuned parameter values for a problem size, or with `Options::nearest` those of the nearest
  // tuned problem. Never tunes.
  std::optional<Values> parameters(std::string_view name, const Size& problem);
  // The same as build options: "-DTILE=8 -DTYPE=half".
  std::optional<std::string> defines(std::string_view name, const Size& problem);
  // The variant for those values, or the reference variant if there are none. Never tunes.
  Tiling tiling(std::string_view name, const Size& problem);

  // Returns the local work size known for `id`, or else runs the job to find the best. An empty id
  // and Arm Compute Library's "no_config_id" get the job's own size.
  Size tune(std::string_view id, const Job& job);
  // The local work size that was imported or tuned for `id`, if any. Never tunes.
  std::optional<Size> lookup(std::string_view id);
  // Arm's work-group batch-size modifier for `id`, on a device that has one. `tune` sets it on the
  // job's kernel.
  std::optional<int32_t> batch_modifier(std::string_view id);
  // Local work sizes by id, 3D as in Arm Compute Library. Imported sizes override tuned ones.
  SizeTable export_sizes();
  void import_sizes(const SizeTable& sizes);

  void set_integer(std::string_view name, int64_t value);
  std::optional<int64_t> integer(std::string_view name);
  // Stores bytes of your own for this device. Name and bytes together are at most 1 MiB.
  void set_record(std::string_view name, std::string_view bytes);
  std::optional<std::string> record(std::string_view name);

  // Tunes, or hands to the service, the launches whose copies are complete, and stores binaries.
  void flush();
  // Serializes this device's results and binaries as a store. Binaries are native code, so load
  // only bytes that you saved yourself.
  std::vector<unsigned char> save();
  // Merges bytes from `save`. Call it before `add`, so that the binaries are used.
  void load(const void* bytes, size_t size);
#if __cplusplus >= 202002L
  void load(std::span<const unsigned char> bytes);
#else
  void load(const std::vector<unsigned char>& bytes) {
    load(bytes.data(), bytes.size());
  }
#endif

 private:
  friend class Profiler;
  friend class Recording;
  struct Parts;
  Parts& parts() const;
  void launch(cl_command_queue queue, const Kernel& kernel, const Range& range, const Waits& waits,
              EventOut event);

  std::unique_ptr<Parts> parts_;
};

}  // namespace lwstune
