#include "interceptor/hooks/live_arguments.hpp"

#include <cstring>

#include "common/skip_launch.hpp"
#include "interceptor/hooks/callbacks.hpp"

namespace lwstune {
namespace {

bool is_live(const ArgumentRecord& argument) {
  const ObjectRecord* object = objects.find(argument.handle());
  return object != nullptr && object->serial == argument.object;
}

MemoryExtent cached_extent(const ArgumentRecord& argument) {
  ObjectRecord& object = *objects.find(argument.handle());
  if (std::atomic_ref(object.has_extent).load(std::memory_order_acquire)) return object.extent;
  const MemoryExtent extent = extent_of(static_cast<cl_mem>(argument.handle()));
  const std::lock_guard lock(state_mutex());
  if (!object.has_extent) object.extent = extent;
  std::atomic_ref(object.has_extent).store(true, std::memory_order_release);
  return extent;
}

LiveArgument recall(const ArgumentRecord& argument, size_t index) {
  const std::string place = fmt::format("argument {}", index);
  if (argument.skip_reason != Reason::none) throw SkipLaunch(argument.skip_reason, place);
  if (argument.bytes.empty()) {
    // clSetKernelArg looks the same for a null buffer and for pointer-sized local memory. Both are
    // recorded as null, which repeats the same call on replay.
    if (argument.size == sizeof(cl_mem)) return NullArgument{};
    return LocalArgument{{argument.size}};
  }
  if (argument.object == 0) return ScalarArgument{argument.bytes};
  if (!is_live(argument)) throw SkipLaunch(Reason::unknown_pointer, place + " has been released");
  void* handle = argument.handle();
  if (objects.find(handle)->is_sampler) return static_cast<cl_sampler>(handle);
  return static_cast<cl_mem>(handle);
}

}  // namespace

std::vector<LiveArgument> arguments_of(const KernelRecord& kernel) {
  std::vector<LiveArgument> arguments;
  for (const ArgumentRecord& argument : kernel.arguments.all)
    arguments.push_back(recall(argument, arguments.size()));
  return arguments;
}

constinit const ObjectLookup host_objects{is_live, cached_extent, [] { return !is_in_callback(); }};

}  // namespace lwstune
