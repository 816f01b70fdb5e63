#include "tuner/measure/stage.hpp"

#include <algorithm>

#include "core/obstacle.hpp"

namespace lwstune {
namespace {

// What may bear on speed is kept. What would keep us from comparing the memory is not.
cl_mem_flags replay_flags(const Memory& memory) {
  const cl_mem_flags access =
      memory.image ? CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
  return memory.flags & (access | CL_MEM_ALLOC_HOST_PTR);
}

class StageHand {
 public:
  StageHand(const Workbench& bench, Stage& stage) : bench_(bench), stage_(stage) {}

  void add(const Memory& memory) {
    const Bytes limit = bench_.device().facts.max_allocation;
    if (memory.size > limit) {
      fail("{} is more than the device's largest allocation, {}", format_bytes(memory.size),
           format_bytes(limit));
    }
    cl_mem made =
        memory.image ? make_image(memory, contents(memory)) : make_buffer(memory, pattern(memory));
    stage_.regions.push_back({made, memory.size, memory.image});
  }

  void set(cl_uint index, const Argument& argument) {
    index_ = index;
    std::visit([this](const auto& kind) { this->set(kind); }, argument);
  }

 private:
  cl_mem keep(Handle<cl_mem> memory) { return stage_.memory.emplace_back(std::move(memory)).get(); }

  cl_mem make_buffer(const Memory& memory, const std::string& bytes) {
    const size_t size = memory.size.count;
    cl_mem buffer = keep(create("allocate a buffer", api.clCreateBuffer, bench_.context(),
                                replay_flags(memory), size, nullptr));
    check(api.clEnqueueWriteBuffer(bench_.queue(), buffer, CL_TRUE, 0, bytes.size(), bytes.data(),
                                   0, nullptr, nullptr),
          "fill a buffer");
    for (size_t done = bytes.size(); done < size; done *= 2) {
      check(api.clEnqueueCopyBuffer(bench_.queue(), buffer, buffer, 0, done,
                                    std::min(done, size - done), 0, nullptr, nullptr),
            "fill a buffer");
    }
    return buffer;
  }

  cl_mem make_image(const Memory& memory, const std::string& bytes) {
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
      shape.buffer = make_buffer({.size = memory.size}, bytes);
    const cl_mem_flags flags = replay_flags(memory) & ~cl_mem_flags{CL_MEM_ALLOC_HOST_PTR};
    cl_mem image = keep(create("allocate an image", api.clCreateImage, bench_.context(), flags,
                               &format, &shape, nullptr));
    constexpr std::array<size_t, 3> corner{};
    check(api.clEnqueueWriteImage(bench_.queue(), image, CL_TRUE, corner.data(),
                                  layout.region.data(), 0, 0, bytes.data(), 0, nullptr, nullptr),
          "fill an image");
    return image;
  }

  void set(size_t size, const void* value) const {
    check(api.clSetKernelArg(stage_.kernel.get(), index_, size, value),
          fmt::format("set args[{}]", index_));
  }
  void set(NullArgument /*argument*/) const { set(sizeof(cl_mem), nullptr); }
  void set(const ScalarArgument& argument) const {
    set(argument.bytes.size(), argument.bytes.data());
  }
  void set(const LocalArgument& argument) const { set(argument.size.count, nullptr); }

  void set(const MemoryArgument& argument) {
    cl_mem memory = stage_.regions[argument.index].memory;
    if (argument.size.count != 0) {
      const cl_buffer_region part{argument.origin.count, argument.size.count};
      memory =
          keep(create(fmt::format("cut args[{}] from its buffer", index_), api.clCreateSubBuffer,
                      memory, 0U, cl_uint{CL_BUFFER_CREATE_TYPE_REGION}, &part));
    }
    set(sizeof(cl_mem), &memory);
  }

  void set(const SamplerArgument& argument) {
    stage_.samplers.push_back(create("create a sampler", api.clCreateSampler, bench_.context(),
                                     argument.normalized, argument.addressing, argument.filter));
    cl_sampler sampler = stage_.samplers.back().get();
    set(sizeof(cl_sampler), &sampler);
  }

  const Workbench& bench_;
  Stage& stage_;
  cl_uint index_ = 0;
};

}  // namespace

Handle<cl_kernel> make_kernel(cl_program program, const std::string& name) {
  Handle kernel(api.clCreateKernel(program, name.c_str(), nullptr));
  if (kernel) return kernel;
  std::string names = info_text(api.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
  std::ranges::replace(names, ';', ' ');
  throw Obstacle(Reason::bad_workload,
                 fmt::format("kernel: there is no '{}'; the program has: {}", name, names));
}

Stage set_stage(const Workbench& bench, cl_program program, const Launch& launch) {
  Stage stage;
  restage(bench, stage, program, launch);
  return stage;
}

void restage(const Workbench& bench, Stage& stage, cl_program program, const Launch& launch) {
  stage.kernel = make_kernel(program, launch.kernel);
  stage.global = launch.global;
  stage.baseline = launch.baseline;
  stage.offset = launch.offset;
  stage.fit = launch.fit;
  try {
    const auto count = info<cl_uint>(api.clGetKernelInfo, stage.kernel.get(), CL_KERNEL_NUM_ARGS);
    if (count != launch.arguments.size()) {
      fail("args: the kernel takes {}, not {}", counted(count, "argument"),
           launch.arguments.size());
    }
    StageHand hand(bench, stage);
    while (stage.regions.size() < launch.memory.size())
      hand.add(launch.memory[stage.regions.size()]);
    for (cl_uint index = 0; index < count; ++index) hand.set(index, launch.arguments[index]);
    bench.finish();
  } catch (const Error& error) {
    throw Obstacle(is_out_of_memory(error) ? Reason::out_of_memory : Reason::bad_workload,
                   error.what());
  }
}

}  // namespace lwstune
