// The ways in which programs are made, and all that can be asked about them.
#include <fstream>
#include <sstream>

#include "tests/hosts/host.hpp"

namespace {

std::string text_of(const std::string& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

// Builds the file twist.cl, with the argument as its options.
void from_file() {
  const Host host;
  host.use(host.build(text_of("twist.cl"), argument));
}

// Like `from_file`, but step.h is another by the time that the program ends.
void edits_header() {
  std::ofstream("step.h") << "#define STEP get_local_size(0)\n";
  from_file();
  std::ofstream("step.h") << "#define STEP 1\n";
}

// As OpenCV and pyopencl do.
void own_cache() {
  const Host host;
  const std::string cached = text_of("cache.bin");
  if (cached.empty()) {
    const cl::Program program = host.build(twist_source);
    const auto bytes = program.getInfo<CL_PROGRAM_BINARIES>().front();
    std::ofstream("cache.bin") << std::string(bytes.begin(), bytes.end());
    return host.use(program);
  }
  cl::Program program(host.context, {host.device},
                      cl::Program::Binaries{{cached.begin(), cached.end()}});
  program.build();
  host.use(program);
}

void linked() {
  const Host host;
  const cl::Program part(host.context, twist_source);
  part.compile();
  host.use(cl::linkProgram({part}));
}

void from_il() {
  const Host host;
  const std::string il = twist_source;
  cl::Program program(clCreateProgramWithIL(host.context(), il.data(), il.size(), nullptr));
  program.build();
  host.use(program);
}

void two_devices() {
  std::vector<cl::Device> devices;
  cl::Platform::getDefault().getDevices(CL_DEVICE_TYPE_ALL, &devices);
  fmt::print("{} devices\n", devices.size());
  Host host;
  host.context = cl::Context(devices);
  const cl::Program program = host.build(twist_source);
  for (const cl::Device& device : devices) {
    host.queue = cl::CommandQueue(host.context, device);
    host.use(program);
  }
}

template <class Function, class... Args>
void show(const char* what, Function function, Args... args) {
  size_t size = 0;
  const cl_int error = function(args..., 0, nullptr, &size);
  std::string value(size, '\0');
  if (error == CL_SUCCESS) function(args..., size, value.data(), nullptr);
  fmt::print("{}: {} {}\n", what, error, value);
}

void interrogate(const Host& host, cl::Program& program) {
  for (const cl_uint name : std::initializer_list<cl_uint>{
           CL_PROGRAM_SOURCE, CL_PROGRAM_KERNEL_NAMES, CL_PROGRAM_NUM_KERNELS,
           CL_PROGRAM_NUM_DEVICES, CL_PROGRAM_REFERENCE_COUNT}) {
    show("program", clGetProgramInfo, program(), name);
  }
  for (const cl_uint name :
       std::initializer_list<cl_uint>{CL_PROGRAM_BUILD_STATUS, CL_PROGRAM_BUILD_OPTIONS,
                                      CL_PROGRAM_BUILD_LOG, CL_PROGRAM_BINARY_TYPE}) {
    show("build", clGetProgramBuildInfo, program(), host.device(), name);
  }
  std::vector<cl::Kernel> kernels;
  program.createKernels(&kernels);
  for (const cl::Kernel& kernel : kernels) {
    show("name", clGetKernelInfo, kernel(), cl_uint{CL_KERNEL_FUNCTION_NAME});
    show("attributes", clGetKernelInfo, kernel(), cl_uint{CL_KERNEL_ATTRIBUTES});
    fmt::print("own program: {}\n", kernel.getInfo<CL_KERNEL_PROGRAM>()() == program());
    for (cl_uint name = CL_KERNEL_ARG_ADDRESS_QUALIFIER; name <= CL_KERNEL_ARG_NAME; ++name) {
      show("argument", clGetKernelArgInfo, kernel(), 0U, name);
      show("no such argument", clGetKernelArgInfo, kernel(), 9U, name);
    }
    show("no such question", clGetKernelArgInfo, kernel(), 0U, cl_uint{CL_DEVICE_NAME});
  }
  show("references", clGetProgramInfo, program(), cl_uint{CL_PROGRAM_REFERENCE_COUNT});
  show("context", clGetContextInfo, host.context(), cl_uint{CL_CONTEXT_REFERENCE_COUNT});
  fmt::print("rebuilt with kernels: {}\n",
             clBuildProgram(program(), 0, nullptr, "", nullptr, nullptr));
}

void questions() {
  const Host host;
  cl::Program program(host.context, R"(
    kernel void twist(global uint* data, uint factor) { data[get_global_id(0)] *= factor + STEP; }
    __attribute__((work_group_size_hint(8, 1, 1))) kernel void other(constant float* restrict in) {})");
  const auto notify = [](cl_program built, void* expected) {
    const cl::Kernel kernel(cl::Program(built, true), "twist");
    fmt::print("called back with its program: {}\n", built == expected);
  };
  for (const char* options : {"-DSTEP=1 -cl-kernel-arg-info", "-DSTEP=2"}) {
    program.build(options, notify, program());
    interrogate(host, program);
    host.use(program);
  }
  {
    const cl::Kernel attached(program, "twist");
    fmt::print(
        "compiling it while it has a kernel: {}\n",
        clCompileProgram(program(), 0, nullptr, "-DSTEP=2", 0, nullptr, nullptr, nullptr, nullptr));
  }
  fmt::print("a faulty rebuild: {}\n",
             clBuildProgram(program(), 0, nullptr, "-DSTEP=)", nullptr, nullptr));
  fmt::print("a kernel of it: {}\n", clCreateKernel(program(), "twist", nullptr) != nullptr);
}

void cycles() {
  const Host host;
  const cl::Buffer data = host.buffer();
  for (size_t cycle = 0; cycle < std::stoul(argument); ++cycle) {
    host.launch(Host::twist(host.build(twist_source), data)).wait();
  }
  host.queue.finish();
  fmt::print("{}\n", host.context.getInfo<CL_CONTEXT_REFERENCE_COUNT>());
}

}  // namespace

Scenarios build_scenarios() {
  return {{"from_file", from_file}, {"own_cache", own_cache},      {"linked", linked},
          {"from_il", from_il},     {"two_devices", two_devices},  {"questions", questions},
          {"cycles", cycles},       {"edits_header", edits_header}};
}
