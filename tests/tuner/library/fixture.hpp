#pragma once

#include <lwstune/lwstune.hpp>
#include <numeric>

#include "common/opencl/devices.hpp"
#include "tests/support.hpp"

namespace lwstune {

// A scheduler's own context and queue, in this process.
class WithContext : public Scratch {
 protected:
  static constexpr size_t items = 1 << 18;
  // In place. The scripted clock times work-groups of one as seven times too slow.
  static constexpr const char* bump_source =
      "kernel void bump(global int* data, int by) { data[get_global_id(0)] += by; }";
  static inline const Range singly{{items}, {1}};

  WithContext() {
    setenv("LWSTUNE_LOCK_FOLDER", path("").c_str(), 1);
    options.log = [this](Severity /*severity*/, std::string_view line) {
      log.append(line).append("\n");
    };
  }

  Tuner make_tuner() const { return {context.get(), device, options}; }

  Tuner with_bump(const Terms& terms = {}) const {
    Tuner tuner = make_tuner();
    tuner.add({.name = "bump", .source = bump_source, .terms = terms});
    return tuner;
  }

  Handle<cl_command_queue> new_queue(cl_command_queue_properties properties = 0) const {
    return create("create a queue", api.clCreateCommandQueue, context.get(), device, properties);
  }

  template <class Number = int>
  Handle<cl_mem> buffer(size_t count = items, Number value = 0) const {
    std::vector<Number> numbers(count, value);
    return create("allocate", api.clCreateBuffer, context.get(), cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                  count * sizeof(Number), numbers.data());
  }

  template <class Number = int>
  std::vector<Number> read(const Handle<cl_mem>& memory) const {
    std::vector<Number> numbers(info<size_t>(api.clGetMemObjectInfo, memory.get(), CL_MEM_SIZE) /
                                sizeof(Number));
    check(api.clEnqueueReadBuffer(queue.get(), memory.get(), CL_TRUE, 0,
                                  numbers.size() * sizeof(Number), numbers.data(), 0, nullptr,
                                  nullptr),
          "read");
    return numbers;
  }

  // The distinct numbers in a buffer.
  template <class Number = int>
  std::set<Number> values(const Handle<cl_mem>& memory) const {
    const std::vector<Number> numbers = read<Number>(memory);
    return {numbers.begin(), numbers.end()};
  }

  void bump(Tuner& tuner, const Range& range = singly) const {
    tuner.enqueue(queue.get(), tuner.kernel("bump").args(data.get(), 1), range);
  }

  cl_device_id device = (open_loader(), all_devices().front().handle);
  Handle<cl_context> context =
      create("create a context", api.clCreateContext, nullptr, 1U, &device, nullptr, nullptr);
  Handle<cl_command_queue> queue = new_queue();
  Handle<cl_mem> data = buffer();
  Options options{.store = store_path, .level = Level::fast};
  std::string log;
};

}  // namespace lwstune
