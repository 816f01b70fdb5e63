#pragma once

#include <optional>
#include <vector>

#include "core/program.hpp"
#include "core/workload.hpp"
#include "runtime/devices.hpp"

namespace lwstune {

// A buffer or an image that a launch can reach.
struct Region {
  cl_mem memory = nullptr;
  Bytes size;
  std::optional<ImageLayout> image;
};

// Room in the workbench's scratch memory.
struct Copy {
  cl_mem buffer = nullptr;
  size_t offset = 0;
};

// A profiling queue on a device, and the means to save, restore and compare memory without taking
// it off that device. Nothing here waits but `differ` and `finish`.
class Workbench {
 public:
  // Makes a context of its own unless given one.
  explicit Workbench(Device device, cl_context context = nullptr);

  const Device& device() const { return device_; }
  cl_context context() const { return context_.get(); }
  cl_command_queue queue() const { return queue_.get(); }
  void finish() const { check(api.clFinish(queue()), "wait for the device"); }

  bool is_guest() const { return is_guest_; }
  // A program of its own, which shares no variable with any of the context's owner.
  Handle<cl_program> build(ProgramSpec spec) const;

  // Builds the comparing kernel now, and not at the first comparison.
  void prepare();
  // Scratch memory is kept from launch to launch, because allocating costs more than copying.
  Copy allot(Bytes size);
  void take_back_all();
  void free_scratch() { blocks_.clear(); }

  void save(const Region& region, const Copy& copy) const;
  void restore(const Region& region, const Copy& copy) const;

  struct Pair {
    const Region* region;
    Copy copy;
    Copy spare;  // For an image's pixels.
  };
  // For each pair, whether any bit differs.
  std::vector<bool> differ(const std::vector<Pair>& pairs);

 private:
  struct Block {
    Handle<cl_mem> buffer;
    size_t size = 0;
    size_t used = 0;
  };

  bool differs_on_host(const Copy& a, const Copy& b, size_t size) const;
  void enqueue_comparison(const Copy& a, const Copy& b, size_t size, cl_uint slot) const;

  Device device_;
  bool is_guest_;
  Handle<cl_context> context_;
  Handle<cl_command_queue> queue_;
  std::vector<Block> blocks_;
  Handle<cl_kernel> comparer_;
  Handle<cl_mem> flags_;
  cl_uint round_ = 0;
};

}  // namespace lwstune
