// Tuning, a kernel registry and a binary cache for a compute scheduler. The manual is
// docs/library.md. Calls throw lwstune::Error, and may come from many threads but not from an
// event's callback.
#pragma once

#include <functional>
#include <lwstune/device_info.hpp>
#include <lwstune/kernel.hpp>
#include <lwstune/profiler.hpp>
#include <span>

namespace lwstune {

enum class Severity : uint8_t { info, warning };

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

// An NDRange.
struct Range {
  Size global;   // For a kernel with parameters, the problem's size.
  Size local{};  // The baseline local work size; by default the driver's choice.
  Size offset{};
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
};

// A launch that your callback makes itself, on live memory. You guarantee that it is correct at
// every local work size that `terms` allow.
struct Job {
  cl_command_queue queue = nullptr;  // Its earlier work is waited for; nothing is added to it.
  Range range{};
  cl_kernel kernel = nullptr;  // For CL_KERNEL_WORK_GROUP_SIZE; else the device's limit holds.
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
  // Adds those that build, and returns the rest.
  std::vector<BuildFailure> add_all(const std::vector<KernelSpec>& specs);
  Kernel kernel(std::string_view name);

  // Launches at the best local work size. A new configuration is tuned first, on copied memory.
  void enqueue(cl_command_queue queue, const Kernel& kernel, const Range& range,
               std::span<const cl_event> waits = {}, cl_event* event = nullptr);
  // The local work size that is known or predicted for this NDRange, if any. Never tunes.
  std::optional<Pick> lookup(std::string_view name, const Range& range);

  // The tuned parameter values for a problem size, or with `Options::nearest` those of the nearest
  // tuned problem. Never tunes.
  std::optional<Values> parameters(std::string_view name, const Size& problem);
  // The variant for those values, or the reference variant if there are none. Never tunes.
  Tiling tiling(std::string_view name, const Size& problem);

  // Returns the local work size known for `id`, or else runs the job to find the best. An empty id
  // and Arm Compute Library's "no_config_id" get the job's own size.
  Size tune(std::string_view id, const Job& job);
  // The local work size that was imported or tuned for `id`, if any. Never tunes.
  std::optional<Size> lookup(std::string_view id);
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
  void load(std::span<const unsigned char> bytes);

 private:
  friend class Profiler;
  struct Parts;
  Parts& parts() const;

  std::unique_ptr<Parts> parts_;
};

struct QueueOptions {
  bool profiling = false;
  bool low_priority = false;  // Where the device has cl_khr_priority_hints.
};

// An in-order queue, which the caller releases.
LWSTUNE_API cl_command_queue make_queue(cl_context context, cl_device_id device,
                                        QueueOptions options = {});

}  // namespace lwstune
