// Launches with each kind of argument and range.
#include "tests/hosts/host.hpp"

namespace {

void plain() {
  const Host host;
  host.use(host.build(twist_source));
}

// Prints the size that the launch really had.
void own_size() {
  const Host host;
  const cl::Buffer data = host.buffer(1);
  const cl::Program program = host.build(
      "kernel void own_size(global uint* out) { if (get_global_id(0) == 0) *out = "
      "get_local_size(0); }");
  host.queue.enqueueNDRangeKernel(
      kernel_of(program, "own_size", data), cl::NullRange, 1024,
      argument.empty() ? cl::NullRange : cl::NDRange(std::stoul(argument)));
  fmt::print("{}\n", host.checksum(data));
}

void driver_choice() {
  const Host host;
  const cl::Program program = host.build(R"(kernel void flip(global uint* out, global uint* in) {
    out[get_global_id(0) * 512 + get_global_id(1)] = in[get_global_id(1) * 512 + get_global_id(0)];
  })");
  const cl::Buffer out = host.buffer();
  const cl::Buffer in = host.buffer();
  host.queue.enqueueNDRangeKernel(kernel_of(program, "flip", out, in), cl::NullRange, {512, 512});
  host.print(out);
}

void buffers() {
  const Host host;
  const cl::Program program = host.build(R"(
    kernel void blend(global uint* whole, global uint* same, global uint* part, global uint* hidden,
                      global uint* nothing, uint4 step, ulong wide) {
      const size_t i = ((get_global_id(2) - 3) * 32 + get_global_id(1) - 2) * 256 + get_global_id(0) - 1;
      whole[i] += step.w + (nothing == 0);
      part[i] = same[i] + hidden[i] + (uint)(wide >> 32);
    })");
  cl::Buffer whole = host.buffer(2 * items);
  const cl_buffer_region upper{items * sizeof(cl_uint), items * sizeof(cl_uint)};
  const cl::Buffer part = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &upper);
  const cl::Buffer hidden = host.buffer(items, CL_MEM_HOST_NO_ACCESS);
  const cl::Kernel kernel = kernel_of(program, "blend", whole, whole, part, hidden, cl::Buffer(),
                                      cl_uint4{{1, 2, 3, 4}}, cl_ulong{5} << 32);
  host.queue.enqueueNDRangeKernel(kernel, {1, 2, 3}, {256, 32, 32}, {1, 1, 1});
  host.print(whole);
}

void images() {
  const Host host;
  const cl::Program program = host.build(R"(
    kernel void shift(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imageui(out, at, read_imageui(in, sampler, at - 3));
    })");
  const cl::ImageFormat format(CL_RGBA, CL_UNSIGNED_INT8);
  const cl::Image2D in(host.context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, format, 128, 64);
  const cl::Image2D out(host.context, CL_MEM_WRITE_ONLY, format, 128, 64);
  const cl::Buffer pixels = host.buffer(size_t{128} * 64);
  host.queue.enqueueCopyBufferToImage(pixels, in, 0, {}, {128, 64, 1});
  const cl::Sampler sampler(clCreateSampler(host.context(), CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE,
                                            CL_FILTER_NEAREST, nullptr));
  host.queue.enqueueNDRangeKernel(kernel_of(program, "shift", out, in, sampler), cl::NullRange,
                                  {128, 64}, {1, 1});
  host.queue.enqueueCopyImageToBuffer(out, pixels, {}, {128, 64, 1}, 0);
  host.print(pixels);
}

void scalars() {
  const Host host;
  const cl::Program program = host.build(twist_source);
  const cl::Buffer data = host.buffer();
  for (cl_uint factor = 3; factor < 20; factor += 2)
    host.launch(Host::twist(program, data, factor));
  host.print(data);
}

// The first three launches are on zeros.
void warm_up() {
  const Host host;
  const cl::Program program = host.build(twist_source);
  const cl::Buffer data = host.buffer();
  for (int frame = 0; frame < 12; ++frame) {
    host.queue.enqueueFillBuffer(data, frame < 3 ? 0U : 9U, 0, items * sizeof(cl_uint));
    host.launch(Host::twist(program, data)).wait();
  }
  host.print(data);
}

void task() {
  const Host host;
  const cl::Buffer data = host.buffer();
  clEnqueueTask(host.queue(), Host::twist(host.build(twist_source), data)(), 0, nullptr, nullptr);
  host.print(data);
}

void untunable() {
  const Host host;
  const cl::Program program = host.build(std::string(twist_source) + R"(
    kernel void reverse(global uint* data) {
      local uint tile[64];
      tile[get_local_id(0)] = data[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    }
    kernel void scratch(global uint* data, local uint* room) { data[get_global_id(0)] += 1; }
    __attribute__((reqd_work_group_size(64, 1, 1)))
    kernel void fixed(global uint* data) { data[get_global_id(0)] += 1; }
    kernel void shared(global uint* data) { data[get_global_id(0)] = 1; })");
  const cl::Buffer data = host.buffer();
  void* const memory = clSVMAlloc(host.context(), CL_MEM_READ_WRITE, items * sizeof(cl_uint), 0);
  const cl::Kernel shared(program, "shared");
  clSetKernelArgSVMPointer(shared(), 0, memory);
  for (const cl::Kernel& kernel :
       {kernel_of(program, "reverse", data), kernel_of(program, "fixed", data),
        kernel_of(program, "scratch", data, cl::Local(256)), shared}) {
    host.queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, 64);
  }
  host.launch(Host::twist(program, data));
  host.print(data);
}

// Its argument is a number of MiB, which are never touched.
void large() {
  const Host host;
  const cl::Program program = host.build(twist_source);
  cl::Buffer data(host.context, CL_MEM_READ_WRITE, std::stoul(argument) << 20);
  host.queue.enqueueFillBuffer(data, 1U, 0, items * sizeof(cl_uint));
  host.launch(Host::twist(program, data)).wait();
  host.use(host.build(twist_source, "-DOTHER"));
}

void shapes() {
  const Host host;
  const cl::Buffer data = host.buffer(1024);
  const cl::Program program = host.build(R"(kernel void mark(global uint* data) {
    if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0) *data += 1;
  })");
  const cl::Kernel kernel = kernel_of(program, "mark", data);
  for (size_t at = 0; at < std::stoul(argument); ++at) {
    host.queue.enqueueNDRangeKernel(kernel, cl::NullRange,
                                    {at % 47 + 1, at / 47 % 47 + 1, at / 2209 + 1}, {1, 1, 1});
    if (at % 1000 == 0) host.queue.finish();
  }
  host.print(data);
}

}  // namespace

Scenarios argument_scenarios() {
  return {{"plain", plain},         {"own_size", own_size}, {"driver_choice", driver_choice},
          {"buffers", buffers},     {"images", images},     {"scalars", scalars},
          {"untunable", untunable}, {"large", large},       {"shapes", shapes},
          {"warm_up", warm_up},     {"task", task}};
}
