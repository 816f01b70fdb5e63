#include "interceptor/hooks/live_arguments.hpp"

#include <cstring>
#include "common/skip_launch.hpp"

namespace lwstune {
namespace {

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
  void* handle = nullptr;
  std::memcpy(&handle, argument.bytes.data(), sizeof handle);
  const ObjectRecord* object = objects.find(handle);
  if (object == nullptr || object->serial != argument.object) {
    throw SkipLaunch(Reason::unknown_pointer, place + " has been released");
  }
  if (object->is_sampler) return static_cast<cl_sampler>(handle);
  return static_cast<cl_mem>(handle);
}

}  // namespace

std::vector<LiveArgument> arguments_of(const KernelRecord& kernel) {
  std::vector<LiveArgument> arguments;
  for (const ArgumentRecord& argument : kernel.arguments)
    arguments.push_back(recall(argument, arguments.size()));
  return arguments;
}

}  // namespace lwstune
