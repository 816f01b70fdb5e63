#include "tuner/measure/prepared_launch.hpp"

#include <algorithm>

#include "common/lower.hpp"
#include "common/opencl/launch_call.hpp"
#include "common/skip_launch.hpp"
#include "tuner/transform/variants.hpp"

namespace lwstune {
namespace {

// Keeps the flags that may affect speed, and drops those that would prevent comparing the memory.
cl_mem_flags replay_flags(const Memory& memory) {
  const cl_mem_flags access =
      memory.image ? CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
  return memory.flags & (access | CL_MEM_ALLOC_HOST_PTR);
}

// Makes the OpenCL objects that a launch's arguments describe.
class ObjectMaker {
 public:
  ObjectMaker(const MeasurementContext& measurement, PreparedLaunch& prepared)
      : measurement_(measurement), prepared_(prepared) {}

  void add(const Memory& memory) {
    const Bytes limit = measurement_.device().facts.max_allocation;
    if (memory.size > limit) {
      fail("{} is more than the device's largest allocation, {}", format_bytes(memory.size),
           format_bytes(limit));
    }
    cl_mem made = memory.image ? make_image(memory) : make_buffer(memory);
    const Region& region = prepared_.regions.emplace_back(
        Region{made, memory.size, memory.image, memory.element, memory.is_scratch});
    const std::string key = content_key(memory);
    if (measurement_.recall(key, region)) return;
    memory.image ? fill_image(region, contents(memory)) : fill_buffer(region, memory);
    measurement_.remember(key, region);
  }

  void add(const Argument& argument) {
    prepared_.arguments.push_back(
        std::visit([this](const auto& kind) { return this->make(kind); }, argument));
  }

 private:
  cl_mem keep(Handle<cl_mem> memory) {
    return prepared_.memory.emplace_back(std::move(memory)).get();
  }

  cl_mem make_buffer(const Memory& memory) {
    return keep(create("allocate a buffer", api.clCreateBuffer, measurement_.context(),
                       replay_flags(memory), memory.size.count, nullptr));
  }

  void fill_buffer(const Region& region, const Memory& memory) const {
    const size_t size = region.size.count;
    cl_mem buffer = region.memory;
    size_t done = 0;
    read_pattern(memory, [&](std::string_view part) {
      check(api.clEnqueueWriteBuffer(measurement_.queue(), buffer, CL_TRUE, done, part.size(),
                                     part.data(), 0, nullptr, nullptr),
            "fill a buffer");
      done += part.size();
    });
    // A short pattern is repeated by doubling on the device.
    for (; done < size; done *= 2) {
      check(api.clEnqueueCopyBuffer(measurement_.queue(), buffer, buffer, 0, done,
                                    std::min(done, size - done), 0, nullptr, nullptr),
            "fill a buffer");
    }
  }

  cl_mem make_image(const Memory& memory) {
    const ImageLayout& layout = *memory.image;
    const cl_image_format format{layout.channel_order, layout.channel_type};
    cl_image_desc shape{};
    shape.image_type = layout.type;
    shape.image_width = layout.region[0];
    if (layout.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
      shape.image_array_size = layout.region[1];
    } else {
      shape.image_height = layout.region[1];
      (layout.type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? shape.image_array_size : shape.image_depth) =
          layout.region[2];
    }
    if (layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
      shape.buffer = make_buffer({.size = memory.size});
    const cl_mem_flags flags = replay_flags(memory) & ~cl_mem_flags{CL_MEM_ALLOC_HOST_PTR};
    return keep(create("allocate an image", api.clCreateImage, measurement_.context(), flags,
                       &format, &shape, nullptr));
  }

  void fill_image(const Region& region, const std::string& bytes) const {
    constexpr std::array<size_t, 3> corner{};
    check(api.clEnqueueWriteImage(measurement_.queue(), region.memory, CL_TRUE, corner.data(),
                                  region.image->region.data(), 0, 0, bytes.data(), 0, nullptr,
                                  nullptr),
          "fill an image");
  }

  template <class Plain>
  LiveArgument make(const Plain& argument) const {
    return argument;
  }

  LiveArgument make(const MemoryArgument& argument) {
    cl_mem memory = prepared_.regions[argument.index].memory;
    if (argument.size.count == 0) return memory;
    const cl_buffer_region part{argument.origin.count, argument.size.count};
    return keep(create(fmt::format("cut args[{}] from its buffer", prepared_.arguments.size()),
                       api.clCreateSubBuffer, memory, 0U, cl_uint{CL_BUFFER_CREATE_TYPE_REGION},
                       &part));
  }

  LiveArgument make(const SamplerArgument& argument) {
    return prepared_.samplers
        .emplace_back(create("create a sampler", api.clCreateSampler, measurement_.context(),
                             argument.normalized, argument.addressing, argument.filter))
        .get();
  }

  const MeasurementContext& measurement_;
  PreparedLaunch& prepared_;
};

}  // namespace

Handle<cl_kernel> make_kernel(cl_program program, const std::string& name) {
  Handle kernel(api.clCreateKernel(program, name.c_str(), nullptr));
  if (kernel) return kernel;
  std::string names = info_text(api.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
  std::ranges::replace(names, ';', ' ');
  throw SkipLaunch(Reason::bad_workload,
                   fmt::format("kernel: there is no '{}'; the program has: {}", name, names));
}

PreparedLaunch prepare_launch(const MeasurementContext& measurement, cl_program program,
                              const Launch& launch, SharedMemory* shared) {
  PreparedLaunch prepared{.range = launch.range(),
                          .baseline = baseline_of(launch),
                          .name = launch.kernel,
                          .own_batch = launch.captured ? launch.captured->batch : 0};
  try {
    ObjectMaker maker(measurement, prepared);
    for (const Memory& memory : launch.memory) {
      if (memory.expected)
        prepared.expected[prepared.regions.size()] =
            contents({.size = memory.size, .element = memory.element, .fill = *memory.expected});
      const bool is_shared = shared != nullptr && !memory.name.empty();
      is_shared && shared->contains(memory.name)
          ? prepared.regions.push_back(shared->at(memory.name))
          : maker.add(memory);
      if (is_shared) shared->emplace(memory.name, prepared.regions.back());
    }
    for (const Argument& argument : launch.arguments) maker.add(argument);
    measurement.finish();
  } catch (const Error& error) {
    throw SkipLaunch(is_out_of_memory(error) ? Reason::out_of_memory : Reason::bad_workload,
                     error.what());
  }
  use_program(prepared, program, prepared.baseline);
  return prepared;
}

void use_program(PreparedLaunch& prepared, cl_program program, const Candidate& candidate) {
  Handle<cl_kernel> kernel =
      make_kernel(program, candidate.specialization ? copy_name : prepared.name);
  const auto count = info<cl_uint>(api.clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS);
  if (count != prepared.arguments.size())
    throw SkipLaunch(Reason::bad_workload,
                     fmt::format("args: the kernel takes {}, not {}", counted(count, "argument"),
                                 prepared.arguments.size()));
  const Lowered lowered = lower(prepared.range, candidate);
  for (cl_uint index = 0; index < count; ++index) {
    const std::optional<Bytes> room = lowered.local_memory(index);
    const cl_int error =
        set_argument(kernel.get(), index, room ? LocalArgument{*room} : prepared.arguments[index]);
    if (error != CL_SUCCESS)
      throw SkipLaunch(Reason::bad_workload,
                       fmt::format("cannot set args[{}]: {}", index, error_name(error)));
  }
  // Arm's modifier is not carried over to a copy under `run`, so it is not here.
  if (prepared.own_batch != 0 && !candidate.specialization)
    set_batch_modifier(kernel.get(), prepared.own_batch);
  prepared.kernel = std::move(kernel);
}

}  // namespace lwstune
