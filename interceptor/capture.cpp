#include "interceptor/capture.hpp"

#include <cstring>

#include "core/obstacle.hpp"
#include "runtime/origin.hpp"
#include "store/image_names.hpp"
#include "store/workload_file.hpp"

namespace lwstune {
namespace {

// Bytes of this process's captures that are not yet in the spool.
std::atomic<uint64_t> in_flight;

LiveArgument recall(const ArgumentRecord& argument, size_t index) {
  const std::string place = fmt::format("argument {}", index);
  if (argument.obstacle != Reason::none) throw Obstacle(argument.obstacle, place);
  if (argument.bytes.empty()) {
    // Eight bytes of local memory are set like a null buffer, and so they are replayed.
    if (argument.size == sizeof(cl_mem)) return NullArgument{};
    if (!session().settings.trust) throw Obstacle(Reason::not_shape_free, "local");
    return LocalArgument{{argument.size}};
  }
  if (argument.object == 0) return ScalarArgument{argument.bytes};
  void* handle = nullptr;
  std::memcpy(&handle, argument.bytes.data(), sizeof handle);
  const ObjectRecord* object = objects.find(handle);
  if (object == nullptr || object->serial != argument.object) {
    throw Obstacle(Reason::unknown_pointer, place + " has been released");
  }
  if (object->is_sampler) return static_cast<cl_sampler>(handle);
  return static_cast<cl_mem>(handle);
}

std::vector<LiveArgument> arguments_of(const KernelRecord& kernel) {
  std::vector<LiveArgument> arguments;
  for (const ArgumentRecord& argument : kernel.arguments)
    arguments.push_back(recall(argument, arguments.size()));
  return arguments;
}

}  // namespace

Capture::Capture(const LaunchCall& call, const KernelRecord& kernel, const KnownDevice& device)
    : snapshot_(call,
                {.program = kernel.build->spec,
                 .kernel = kernel.name,
                 .captured = provenance(device.facts, kernel.build->id)},
                arguments_of(kernel)) {
  try {
    // A workload file has no words for a vendor's own formats.
    for (const Memory& memory : snapshot_.launch().memory) {
      if (memory.image) size_of(*memory.image);
    }
  } catch (const Error& error) {
    throw Obstacle(Reason::interop_argument, error.what());
  }
}

Capture::~Capture() {
  in_flight -= reserved_.count;
}

bool Capture::reserve(const fs::path& folder, const std::string& name) {
  const Settings& settings = session().settings;
  // Another process of this pass, or an earlier pass, may have captured it.
  if (fs::exists(folder) && (fs::exists(folder / (name + ".json")) ||
                             workload_files(folder).size() >= settings.scalar_sets)) {
    return false;
  }
  folder_ = folder;
  name_ = name;
  reserved_ = snapshot_.size();
  const Bytes claimed{in_flight += reserved_.count};
  if (claimed > settings.capture_limit ||
      claimed + Spool(settings.store).size() > settings.capture_limit) {
    throw Obstacle(Reason::capture_limit, format_bytes(reserved_));
  }
  return true;
}

void Capture::publish() const {
  if (snapshot_.is_whole())
    Spool(session().settings.store).publish(folder_, name_, snapshot_.launch());
}

}  // namespace lwstune
