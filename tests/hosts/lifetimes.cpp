// Hosts whose threads, events or lifetimes would trip a careless interceptor.
#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <future>
#include <thread>

#include "tests/hosts/host.hpp"

namespace {

// Half share a context; each makes a kernel for each launch, which another thread releases.
void threads() {
  const Host common;
  const cl::Program program = common.build(twist_source);
  std::vector<std::future<uint64_t>> answers;
  for (int thread = 0; thread < 6; ++thread) {
    answers.push_back(std::async(std::launch::async, [&, thread] {
      Host host = thread % 2 == 0 ? common : Host();
      host.queue = cl::CommandQueue(host.context, host.device);
      const cl::Program own = thread % 2 == 0 ? program : host.build(twist_source);
      const cl::Buffer data = host.buffer();
      for (int round = 0; round < 10; ++round) {
        cl::Kernel kernel = Host::twist(own, data);
        host.launch(kernel);
        std::thread([last = std::move(kernel)] {}).join();
      }
      return host.checksum(data);
    }));
  }
  for (auto& answer : answers) fmt::print("{:x}\n", answer.get());
}

void sub_device() {
  const std::array<cl_device_partition_property, 3> singly{CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  std::vector<cl::Device> parts;
  Host::first_device().createSubDevices(singly.data(), &parts);
  const Host host(parts.back());
  host.use(host.build(twist_source));
}

// The launches wait for an event that is set only after they, and a wait elsewhere, are through.
void late_event() {
  const Host host(Host::first_device(),
                  argument.empty() ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const cl::Program program = host.build(twist_source);
  const cl::Buffer data = host.buffer();
  cl::UserEvent gate(host.context);
  const cl::Event first = host.launch(Host::twist(program, data, 3), {gate});
  const cl::Event second = host.launch(Host::twist(program, data, 5), {first});
  cl::CommandQueue(host.context, host.device).finish();
  fmt::print("held back: {}\n", first.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING);
  gate.setStatus(CL_COMPLETE);
  second.wait();
  host.print(data);
}

void callback() {
  struct Relay {
    Host host;
    cl::Buffer data = host.buffer();
    cl::Kernel kernel = Host::twist(host.build(twist_source), data);
    std::promise<void> sent;
  } relay;
  cl::UserEvent trigger(relay.host.context);
  const auto pass_on = [](cl_event /*event*/, cl_int /*status*/, void* data) {
    auto& own = *static_cast<Relay*>(data);
    own.host.launch(own.kernel);
    own.sent.set_value();
  };
  trigger.setCallback(CL_COMPLETE, pass_on, &relay);
  trigger.setStatus(CL_COMPLETE);
  relay.sent.get_future().wait();
  relay.host.print(relay.data);
}

// Kernels of two programs, with one name, take each other's addresses.
void reused_handles() {
  const Host host;
  const cl::Program free = host.build(twist_source);
  const cl::Program bound = host.build(
      "kernel void twist(global uint* data, uint factor) { data[get_global_id(0)] += "
      "get_local_size(0); }");
  for (int round = 0; round < 20; ++round) host.use(round % 2 == 0 ? free : bound);
}

void cloned() {
  const Host host;
  const cl::Buffer data = host.buffer();
  const cl::Kernel clone = Host::twist(host.build(twist_source), data).clone();
  host.launch(clone);
  host.print(data);
}

void children() {
  const pid_t child = fork();
  if (child == 0) {
    execl("/proc/self/exe", "test_host", "plain", nullptr);
    _exit(1);
  }
  waitpid(child, nullptr, 0);
  const Host host;
  host.use(host.build(twist_source, "-DPARENT"));
  if (fork() == 0) _exit(0);
  wait(nullptr);
}

void after_exit() {
  static const Host* host = nullptr;
  // Registered before the interceptor is loaded, so it runs after anything of the interceptor's.
  static cl::Kernel* kernel = nullptr;
  static cl::Buffer* data = nullptr;
  std::atexit([] {
    host->launch(*kernel);
    host->print(*data);
    delete kernel;
    delete data;
  });
  host = new Host;
  data = new cl::Buffer(host->buffer());
  kernel = new cl::Kernel(Host::twist(host->build(twist_source), *data));
  host->launch(*kernel).wait();
}

void killed() {
  const Host host;
  const cl::Buffer data = host.buffer();
  host.launch(Host::twist(host.build(twist_source), data), {cl::UserEvent(host.context)});
  std::raise(SIGKILL);
}

void own_sqlite() {
  sqlite3* database = nullptr;
  sqlite3_open("own.db", &database);
  sqlite3_exec(database, "BEGIN; CREATE TABLE IF NOT EXISTS own (x)", nullptr, nullptr, nullptr);
  const Host host;
  host.use(host.build(twist_source));
  fmt::print("{}\n", sqlite3_exec(database, "INSERT INTO own VALUES (1); COMMIT", nullptr, nullptr,
                                  nullptr));
  sqlite3_close(database);
}

// SQLite refuses this once anything in the process has used it.
void configures_sqlite() {
  const Host host;
  host.use(host.build(twist_source));
  fmt::print("{}\n", sqlite3_config(SQLITE_CONFIG_MULTITHREAD));
}

// The file takes the number of the stream that was closed.
void reuses_stderr() {
  close(STDERR_FILENO);
  std::FILE* file = std::fopen("own.txt", "w");
  const Host host;
  host.use(host.build(twist_source));
  std::fclose(file);
}

void mistakes() {
  const Host host;
  const cl::Program program = host.build(twist_source);
  const cl::Buffer data = host.buffer();
  const cl::Kernel good = Host::twist(program, data);

  const cl::Kernel unset(program, "twist");
  const size_t one = 1;
  const size_t seven = 7;
  const auto attempt = [&](cl_kernel kernel, cl_uint dims, const size_t* global,
                           const size_t* local) {
    fmt::print("{}\n", clEnqueueNDRangeKernel(host.queue(), kernel, dims, nullptr, global, local, 0,
                                              nullptr, nullptr));
  };
  attempt(good(), 1, &items, &seven);
  attempt(good(), 0, &items, &one);

  attempt(unset(), 1, &items, &one);
  fmt::print("{}\n", clSetKernelArg(good(), 9, sizeof one, &one));
  attempt(good(), 1, &items, &one);
  host.print(data);
}

void introspection() {
  const Host host(Host::first_device(), argument.empty() ? 0 : CL_QUEUE_PROFILING_ENABLE);
  const cl::Buffer data = host.buffer();
  const cl::Kernel kernel = Host::twist(host.build(twist_source), data);
  const cl::Event event = host.launch(kernel);
  host.queue.finish();
  // PoCL lets go of a command a moment after it reports it done, but for one hold on its event.
  while (kernel.getInfo<CL_KERNEL_REFERENCE_COUNT>() > 1 ||
         data.getInfo<CL_MEM_REFERENCE_COUNT>() > 1 ||
         event.getInfo<CL_EVENT_REFERENCE_COUNT>() > 2)
    std::this_thread::yield();
  cl_ulong time = 0;
  fmt::print("timestamps: {}\n", clGetEventProfilingInfo(event(), CL_PROFILING_COMMAND_END,
                                                         sizeof time, &time, nullptr));
  fmt::print("properties: {}\n", host.queue.getInfo<CL_QUEUE_PROPERTIES>());
  fmt::print("references: {} {} {}\n", event.getInfo<CL_EVENT_REFERENCE_COUNT>(),
             kernel.getInfo<CL_KERNEL_REFERENCE_COUNT>(), data.getInfo<CL_MEM_REFERENCE_COUNT>());
}

// Launches until a file named `stop` appears.
void looping() {
  const Host host;
  const cl::Program program = host.build(twist_source);
  for (bool is_last = false; !is_last;) {
    is_last = access("stop", F_OK) == 0;
    host.use(program);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

// Deletes the folder that the argument names, between two launches with different ranges.
void deletes_folder() {
  const Host host;
  const cl::Buffer data = host.buffer();
  const cl::Kernel twist = Host::twist(host.build(twist_source), data);
  host.queue.enqueueNDRangeKernel(twist, cl::NullRange, 1024, 1);
  host.queue.finish();
  // The interceptor may be writing into it.
  for (std::error_code busy; std::filesystem::exists(argument);)
    std::filesystem::remove_all(argument, busy);
  host.launch(twist);
  host.print(data);
}

}  // namespace

Scenarios lifetime_scenarios() {
  return {{"threads", threads},
          {"sub_device", sub_device},
          {"late_event", late_event},
          {"callback", callback},
          {"reused_handles", reused_handles},
          {"cloned", cloned},
          {"children", children},
          {"after_exit", after_exit},
          {"killed", killed},
          {"own_sqlite", own_sqlite},
          {"mistakes", mistakes},
          {"introspection", introspection},
          {"looping", looping},
          {"deletes_folder", deletes_folder},
          {"configures_sqlite", configures_sqlite},
          {"reuses_stderr", reuses_stderr}};
}
