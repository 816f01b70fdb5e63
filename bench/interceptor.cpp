// What the interceptor adds under `run`, beside the bare driver in one process.
//   [LWSTUNE_DEVICE=...] interceptor [--benchmark_...]
// A real launch takes microseconds and varies by more than we add, so the `idle-driver` cases end
// in a function that returns at once.
#include <dlfcn.h>
#include <sys/resource.h>

#include "bench/judge.hpp"
#include "bench/main.hpp"
#include "common/lower.hpp"
#include "common/opencl/build.hpp"
#include "store/database/store.hpp"
#include "tuner/worker/engine.hpp"
#include "tuner/worker/installation.hpp"

namespace lwstune {
namespace {

using Table = cl_icd_dispatch;

constexpr size_t stored_shapes = 100;
constexpr size_t smallest_range = 64;
constexpr size_t copied_range = 4096;

bool is_driver_idle = false;

template <class... Args>
cl_int launch_unless_idle(Args... args) {
  return is_driver_idle ? CL_SUCCESS : api.clEnqueueNDRangeKernel(args...);
}

struct Program {
  std::string name;
  ProgramSpec spec;
  Binary binary;
};

struct Rig {
  Rig() {
    setenv("LWSTUNE_STORE", (scratch.path() / "store.db").c_str(), 1);
    const Store store = Store::open(scratch.path() / "store.db");
    for (size_t shape = 1; shape <= stored_shapes; ++shape) {
      Result result = Result::pending(device.facts.id,
                                      {identify(line.spec).id, "k", {{shape * smallest_range}}});
      result.win({{smallest_range}});
      store.put(result);
    }
    for (const std::string& kernel : words("bias_relu conv3x3 depthwise3x3 gemv max_pool softmax"))
      network.spec.code =
          *network.spec.code + read_file(Installation::own().corpus / (kernel + ".cl"));
    for (Program* program : {&line, &network}) {
      program->binary = Engine(device).take_binary(program->spec, identify(program->spec).id, {});
      store.put(device.facts.id, identify(program->spec).id, program->binary);
    }

    add_copy(store);
    bare.clEnqueueNDRangeKernel = launch_unless_idle;
    void* layer = dlopen(Installation::own().layer.c_str(), RTLD_NOW);
    if (layer == nullptr) fail("{}", dlerror());
    using Init = cl_int(cl_uint, const Table*, cl_uint*, const Table**);
    cl_uint length = sizeof bare / sizeof(void*);
    check(reinterpret_cast<Init*>(dlsym(layer, "clInitLayer"))(length, &bare, &length, &hooked),
          "load the layer");
  }

  // A copy of `copied` with every kind of guard.
  void add_copy(const Store& store) const {
    Result result =
        Result::pending(device.facts.id, {identify(copied.spec).id, "k", {{copied_range}}});
    result.keep_baseline(Reason::no_gain);
    store.put(result);
    const std::string one("\1\0\0\0", 4);
    result.win(
        {{64},
         Cover::round_up,
         nullptr,
         std::make_shared<const Specialization>(Specialization{.restricted = {0, 1},
                                                               .constants = {{2, one}, {3, one}},
                                                               .has_virtual_ids = true,
                                                               .memory = {0, 1}})});
    result.guards = lower({}, result.candidate).guards();
    result.candidate_program = {"copy"};
    store.put(result);
    store.put(device.facts.id, result.candidate_program,
              Engine(device).build_binary(
                  {.code = copied.spec.code, .options = fmt::format("-Dk={}", copy_name)}));
  }

  cl_program build_through(const Table& table, const Program& from,
                           const std::string& options = "") const {
    const char* text = from.spec.code->c_str();
    cl_program program = table.clCreateProgramWithSource(context.get(), 1, &text, nullptr, nullptr);
    check(table.clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr), "build");
    return program;
  }

  ScratchFolder scratch;
  Device device = chosen_device();
  Handle<cl_context> context = create("create a context", api.clCreateContext, nullptr, 1U,
                                      &device.handle, nullptr, nullptr);
  Program line{
      "one-line",
      {.code = "kernel void k(global float* p) { if (p) p[get_global_id(0)] = tanh(*p); }"}};
  Program copied{
      "copied",
      {.code = "kernel void k(global int* a, global int* b, int c, int d, float e) { *a = *b; }"}};
  Program network{"six-kernels"};
  Table bare = api;
  const Table* hooked = nullptr;
};

// What a host holds, made through one table.
struct Host {
  Host(const Rig& rig, const Table& through)
      : table(through),
        queue(table.clCreateCommandQueue(rig.context.get(), rig.device.handle, 0, nullptr)),
        program(rig.build_through(table, rig.line)) {}

  cl_kernel make_kernel() const { return table.clCreateKernel(program, "k", nullptr); }
  cl_int launch(cl_kernel kernel, size_t range) const {
    return table.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &range, nullptr, 0, nullptr,
                                        nullptr);
  }

  const Table& table;
  cl_command_queue queue;
  cl_program program;
};

void launches(benchmark::State& state, const Host& host, cl_kernel kernel, size_t range,
              bool is_idle) {
  if (state.thread_index() == 0) is_driver_idle = is_idle;
  for (size_t count = 1; state.KeepRunning(); ++count) {
    benchmark::DoNotOptimize(host.launch(kernel, range));
    if (!is_idle && count % 1000 == 0) host.table.clFinish(host.queue);
  }
}

double peak_kib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss);
}

void kernel_objects(benchmark::State& state, const Host& host) {
  is_driver_idle = true;
  const double before = peak_kib();
  for (size_t range = 1; state.KeepRunning(); ++range) {
    cl_kernel kernel = host.make_kernel();
    host.launch(kernel, range);
    host.table.clReleaseKernel(kernel);
  }
  state.counters["grown_KiB"] = peak_kib() - before;
}

void add_host_benchmarks(const std::string& name, const Host& host) {
  cl_kernel kernel = host.make_kernel();
  check(host.table.clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr), "set an argument");
  for (const size_t range : {smallest_range, smallest_range + 1}) {
    const char* found = range == smallest_range ? "hit" : "miss";
    add(fmt::format("launch/idle-driver/{}/{}", found, name),
        [&host, kernel, range](benchmark::State& state) {
          launches(state, host, kernel, range, true);
        })
        ->Threads(1)
        ->Threads(8);
  }
  add("launch/real-driver/" + name, [&host, kernel](benchmark::State& state) {
    launches(state, host, kernel, smallest_range, false);
  })->UseRealTime();
  add("create-launch-release/" + name, [&host](benchmark::State& state) {
    kernel_objects(state, host);
  })->Iterations(1'000'000);
}

void add_copy_benchmarks(const std::string& name, const Rig& rig, const Host& host) {
  const Table& table = host.table;
  cl_kernel kernel = table.clCreateKernel(rig.build_through(table, rig.copied), "k", nullptr);
  std::array<cl_mem, 3> buffers{};
  for (cl_mem& buffer : buffers)
    buffer = table.clCreateBuffer(rig.context.get(), CL_MEM_READ_WRITE, 4, nullptr, nullptr);
  const cl_int one = 1;
  for (cl_uint index = 0; index < 5; ++index)
    index < 2 ? table.clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[index])
              : table.clSetKernelArg(kernel, index, sizeof one, &one);
  add("launch/idle-driver/copy/" + name, [&host, kernel](benchmark::State& state) {
    launches(state, host, kernel, copied_range, true);
  });
  add("launch/idle-driver/copy-new-buffer/" + name,
      [&host, kernel, buffers](benchmark::State& state) {
        is_driver_idle = true;
        for (size_t count = 0; state.KeepRunning(); ++count) {
          host.table.clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[1 + count % 2]);
          host.launch(kernel, copied_range);
        }
      });
}

void add_build_benchmarks(const Rig& rig, const Program& program) {
  const auto add_way = [&](const char* way, const Table& table,
                           const std::function<cl_program()>& make) {
    add(fmt::format("build/{}/{}", program.name, way),
        [&table, make](benchmark::State& state) {
          while (state.KeepRunning()) table.clReleaseProgram(make());
        })
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond)
        ->MinTime(2);
  };
  add_way("cold", rig.bare,
          [&] { return rig.build_through(rig.bare, program, "-DCOLD_" + digest(unique_name())); });
  add_way("warm-driver-cache", rig.bare, [&] { return rig.build_through(rig.bare, program); });
  add_way("bare-binary", rig.bare, [&] {
    return build(rig.context.get(), rig.device.handle, {CodeKind::binary, program.binary.bytes})
        .disown();
  });
  add_way("served", *rig.hooked, [&] { return rig.build_through(*rig.hooked, program); });
}

}  // namespace

void add_benchmarks(const std::vector<std::string>& /*operands*/) {
  static const Rig rig;
  static const Host bare(rig, rig.bare);
  static const Host hooked(rig, *rig.hooked);

  add_host_benchmarks("bare", bare);
  add_host_benchmarks("lwstune", hooked);

  add_copy_benchmarks("bare", rig, bare);
  add_copy_benchmarks("lwstune", rig, hooked);
  add_build_benchmarks(rig, rig.line);
  add_build_benchmarks(rig, rig.network);
}

}  // namespace lwstune
