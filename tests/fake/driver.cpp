// An ICD that is PoCL with a scripted clock and faults. Kernels still run on PoCL.
// FAKE_DRIVER_SCRIPT lists the rules, between spaces; vendors.cpp has more.
//   fast=N       the clock: a work-item takes 4 ns in work-groups of N, 4 ns more for each halving
//                and 1 ns for each doubling; a launch takes at least 1 µs, and follows the last
//                one. With fast=argument, N is the kernel's last argument of four bytes
//   host_fast=N  takes its place in the tests' hosts
//   pause=N      a host's launch comes 2 ms after the last one, and takes N ns longer
//   type=gpu     the device says that it is one
//   cost=NAME    a kernel that was built with -DNAME=V takes 1 + V times as long
//   copies=F     a specialized copy takes F times as long; with copies=any, its source decides F
//   log=FILE     a host's launches append the size of their work-groups to that file
//   refuse=N  wrong=N  crash=N  kill=N  hang=N  lose=N    what befalls a launch in groups of N
//   refuse=copies   every specialized copy's launch is refused
//   untimed=N    such a launch has timestamps of zero; reversed=N swaps them; N=all for all
//   noisy=FILE   while that file exists, the times of fast=N scatter as on a busy device
//   memory=N     buffers of over N bytes cannot be made, and reads of them fail
//   version=N    is added to the driver's version
//   binaries=refused     no binary loads
//   binaries=forgetful   a binary's kernels know nothing of their arguments, as on Intel's runtime
//   il=text      IL is accepted, and is OpenCL C
#include "tests/fake/driver.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstring>
#include <map>
#include <mutex>

#include "common/files.hpp"
#include "common/id.hpp"
#include "common/opencl/cl_headers.hpp"
#include "common/random.hpp"
#include "common/settings.hpp"
#include "common/specialization.hpp"
#include "common/text.hpp"

namespace lwstune {

std::string rule(const std::string& name) {
  for (const std::string& word : words(variable("FAKE_DRIVER_SCRIPT"))) {
    if (word.starts_with(name + '=')) return word.substr(name.size() + 1);
  }
  return {};
}

namespace {

cl_icd_dispatch real;

bool befalls(const std::string& name, size_t items) {
  const std::string script = ' ' + variable("FAKE_DRIVER_SCRIPT") + ' ';
  return contains(script, ' ' + name + "=all ") ||
         contains(script, ' ' + name + '=' + std::to_string(items) + ' ');
}

struct Launched {
  size_t group = 0;  // Zero for a command that is no launch.
  cl_ulong start = 0;
  cl_ulong end = 0;
};

std::mutex lock;
std::map<cl_event, Launched>& launches() {
  static auto& all = *new std::map<cl_event, Launched>;
  return all;
}

std::map<cl_kernel, cl_uint>& last_arguments() {
  static auto& all = *new std::map<cl_kernel, cl_uint>;
  return all;
}

bool is_host() {
  const std::string_view name = program_invocation_short_name;
  return name == "test_host" || name == "hook" || name == "test_finder";
}

template <class Function, class... Args>
std::string text_of(Function function, Args... args) {
  size_t size = 0;
  function(args..., 0, nullptr, &size);
  std::string text(size, '\0');
  function(args..., size, text.data(), nullptr);
  return text.c_str();
}

bool is_copy(cl_kernel kernel) {
  return text_of(real.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME) == copy_name;
}

double cost_of(cl_command_queue queue, cl_kernel kernel) {
  cl_program program = nullptr;
  cl_device_id device = nullptr;
  real.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
  real.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
  if (rule("copies") == "any" && is_copy(kernel))
    return std::pow(0.3,
                    1 + digest(text_of(real.clGetProgramInfo, program, CL_PROGRAM_SOURCE))[0] % 4);
  if (!rule("copies").empty() && is_copy(kernel)) return std::stod(rule("copies"));
  if (rule("cost").empty()) return 1;
  const std::string options =
      text_of(real.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS);
  const std::string macro = "-D" + rule("cost") + '=';
  const char* found = std::strstr(options.c_str(), macro.c_str());
  return found != nullptr ? 1 + std::atof(found + macro.size()) : 1;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (const std::lock_guard guard(lock); size == sizeof(cl_uint) && value != nullptr)
    std::memcpy(&last_arguments()[kernel], value, size);
  return real.clSetKernelArg(kernel, index, size, value);
}

// Called under the lock.
Launched schedule(bool has_hints, cl_kernel kernel, size_t range, size_t group, double cost) {
  if (rule("fast").empty()) return {group};
  static cl_ulong now = 1;
  static Random random(1);
  const std::string fast = has_hints && !rule("hinted_fast").empty() ? rule("hinted_fast")
                           : is_host() && !rule("host_fast").empty() ? rule("host_fast")
                                                                     : rule("fast");
  const double doublings =
      std::log2(static_cast<double>(group) /
                (fast == "argument" ? last_arguments()[kernel] : std::stod(fast)));
  const double distance = doublings < 0 ? -doublings : doublings / 4;
  const double delay = access(rule("noisy").c_str(), F_OK) == 0 ? std::exp(3 * random.unit()) : 1;
  const double time =
      std::max(1000.0, 4 * static_cast<double>(range) * (1 + distance)) * cost * delay;
  const bool has_paused = is_host() && !rule("pause").empty();
  const cl_ulong start = now += has_paused ? 2'000'000 : 0;
  return {group, start,
          now += static_cast<cl_ulong>(time) + (has_paused ? std::stoul(rule("pause")) : 0)};
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t* offset,
              const size_t* global, const size_t* local, cl_uint count, const cl_event* waits,
              cl_event* event) {
  const size_t items = Size(dims, local).items();
  if (befalls("refuse", items) || (rule("refuse") == "copies" && is_copy(kernel)))
    return CL_OUT_OF_RESOURCES;
  if (befalls("crash", items)) std::abort();
  if (befalls("kill", items)) std::raise(SIGKILL);
  while (befalls("hang", items)) pause();
  Size range(dims, global);
  if (befalls("wrong", items)) range[0] -= local[0];
  const cl_int error = real.clEnqueueNDRangeKernel(queue, kernel, dims, offset, range.data(), local,
                                                   count, waits, event);
  if (error != CL_SUCCESS) return error;
  if (!rule("log").empty() && is_host())
    append_file(rule("log"),
                std::to_string(items) +
                    (batch_of(kernel) != 0 ? '/' + std::to_string(batch_of(kernel)) : "") + ' ');
  const double cost =
      cost_of(queue, kernel) *
      (rule("batch").empty() ? 1 : 1 + std::abs(batch_of(kernel) - std::stod(rule("batch"))));
  const bool has_hints = is_hinted(queue);
  const std::lock_guard guard(lock);
  const Launched launched = schedule(has_hints, kernel, range.items(), items, cost);
  if (event != nullptr) launches()[*event] = launched;
  return error;
}

Launched launch_of(cl_event event) {
  const std::lock_guard guard(lock);
  return launches()[event];
}

cl_int wait(cl_uint count, const cl_event* events) {
  const cl_int error = real.clWaitForEvents(count, events);
  return befalls("lose", launch_of(events[0]).group) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                                                     : error;
}

cl_int stamp(cl_event event, cl_profiling_info name, size_t room, void* value, size_t* size) {
  const cl_int error = real.clGetEventProfilingInfo(event, name, room, value, size);
  const auto [items, start, end] = launch_of(event);
  if (error != CL_SUCCESS || value == nullptr || items == 0) return error;
  auto& time = *static_cast<cl_ulong*>(value);
  const bool is_end = (name == CL_PROFILING_COMMAND_END) != befalls("reversed", items);
  if (start != 0) time = is_end ? end : start;
  if (befalls("untimed", items)) time = 0;
  return error;
}

bool is_too_large(size_t size) {
  return !rule("memory").empty() && size > std::stoul(rule("memory"));
}

cl_mem buffer(cl_context context, cl_mem_flags flags, size_t size, void* data, cl_int* error) {
  // The hosts' own buffers come with their data, and those must work.
  if (data != nullptr || !is_too_large(size))
    return real.clCreateBuffer(context, flags, size, data, error);
  if (error != nullptr) *error = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return nullptr;
}

cl_int read(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset, size_t size,
            void* data, cl_uint count, const cl_event* waits, cl_event* event) {
  if (blocking == CL_FALSE && is_too_large(size)) return CL_OUT_OF_HOST_MEMORY;
  return real.clEnqueueReadBuffer(queue, memory, blocking, offset, size, data, count, waits, event);
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void* value,
                   size_t* size) {
  if (name == CL_DEVICE_TYPE && value != nullptr && rule("type") == "gpu") {
    if (size != nullptr) *size = sizeof(cl_device_type);
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
    return CL_SUCCESS;
  }
  if (name != CL_DRIVER_VERSION) return real.clGetDeviceInfo(device, name, room, value, size);
  const std::string version = "fake" + rule("version");
  if (size != nullptr) *size = version.size() + 1;
  if (value != nullptr) std::strncpy(static_cast<char*>(value), version.c_str(), room);
  return CL_SUCCESS;
}

cl_program from_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                       const size_t* sizes, const unsigned char** binaries, cl_int* status,
                       cl_int* error) {
  if (rule("binaries") != "refused")
    return real.clCreateProgramWithBinary(context, count, devices, sizes, binaries, status, error);
  if (error != nullptr) *error = CL_INVALID_BINARY;
  return nullptr;
}

cl_int argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room,
                     void* value, size_t* size) {
  cl_program program = nullptr;
  size_t source_size = 0;
  real.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
  real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &source_size);
  return source_size <= 1 ? CL_KERNEL_ARG_INFO_NOT_AVAILABLE
                          : real.clGetKernelArgInfo(kernel, index, name, room, value, size);
}

cl_program from_il(cl_context context, const void* il, size_t size, cl_int* error) {
  const auto* text = static_cast<const char*>(il);
  return real.clCreateProgramWithSource(context, 1, &text, &size, error);
}

// Every object of PoCL's points to its one table, so changing that table changes them all.
void* pocl() {
  static void* const library = [] {
    void* opened =
        dlopen(std::string(trimmed(read_file("/etc/OpenCL/vendors/pocl.icd"))).c_str(), RTLD_NOW);
    const auto find =
        reinterpret_cast<void* (*)(const char*)>(dlsym(opened, "clGetExtensionFunctionAddress"));
    cl_platform_id platform = nullptr;
    reinterpret_cast<decltype(real.clGetPlatformIDs)>(find("clIcdGetPlatformIDsKHR"))(1, &platform,
                                                                                      nullptr);
    cl_icd_dispatch& table = **reinterpret_cast<cl_icd_dispatch**>(platform);
    const uintptr_t into_page =
        reinterpret_cast<uintptr_t>(&table) % static_cast<uintptr_t>(getpagesize());
    mprotect(reinterpret_cast<char*>(&table) - into_page, into_page + sizeof table,
             PROT_READ | PROT_WRITE);
    add_vendors_extensions(table);
    real = table;
    table.clEnqueueNDRangeKernel = launch;
    table.clWaitForEvents = wait;
    table.clSetKernelArg = set_argument;
    table.clGetEventProfilingInfo = stamp;
    table.clCreateBuffer = buffer;
    table.clEnqueueReadBuffer = read;
    table.clGetDeviceInfo = device_info;
    table.clCreateProgramWithBinary = from_binary;
    if (rule("binaries") == "forgetful") table.clGetKernelArgInfo = argument_info;
    if (!rule("il").empty()) table.clCreateProgramWithIL = from_il;
    add_recordings(table);
    return opened;
  }();
  return library;
}

}  // namespace
}  // namespace lwstune

extern "C" __attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(
    const char* name) {
  return reinterpret_cast<void* (*)(const char*)>(
      dlsym(lwstune::pocl(), "clGetExtensionFunctionAddress"))(name);
}
