#include "interceptor/capture.hpp"

#include <algorithm>
#include <cstring>

#include "store/image_names.hpp"
#include "store/workload_file.hpp"

namespace lwstune {
namespace {

constexpr cl_mem_flags unreadable = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY;

// Bytes of this process's captures that are not yet in the spool.
std::atomic<uint64_t> in_flight;

template <class Value>
Value memory_info(cl_mem memory, cl_mem_info name) {
  return info<Value>(api.clGetMemObjectInfo, memory, name);
}

cl_mem root_of(cl_mem memory) {
  auto* const parent = memory_info<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  return parent != nullptr ? root_of(parent) : memory;
}

SamplerArgument describe_sampler(cl_sampler sampler) {
  const auto ask = [&](cl_sampler_info name) {
    return info<cl_uint>(api.clGetSamplerInfo, sampler, name);
  };
  return {ask(CL_SAMPLER_NORMALIZED_COORDS) != 0, ask(CL_SAMPLER_ADDRESSING_MODE),
          ask(CL_SAMPLER_FILTER_MODE)};
}

ImageLayout layout_of(cl_mem image, cl_mem_object_type type) {
  const auto extent = [&](cl_image_info name) {
    return std::max<size_t>(1, info<size_t>(api.clGetImageInfo, image, name));
  };
  const auto format = info<cl_image_format>(api.clGetImageInfo, image, CL_IMAGE_FORMAT);
  Size region{extent(CL_IMAGE_WIDTH), extent(CL_IMAGE_HEIGHT), extent(CL_IMAGE_DEPTH)};
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) region[1] = extent(CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) region[2] = extent(CL_IMAGE_ARRAY_SIZE);
  return {type, format.image_channel_order, format.image_channel_data_type, region};
}

cl_int status_of(cl_event event) {
  cl_int status = CL_INVALID_EVENT;
  api.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status;
}

}  // namespace

Capture::Capture(const LaunchCall& call, const KernelRecord& kernel, const KnownDevice& device)
    : call_(call),
      launch_{.program = kernel.build->spec,
              .kernel = kernel.name,
              .global = {call.dims, call.global},
              .baseline = {call.dims, call.local},
              .offset = {call.dims, call.offset},
              .captured = provenance(device, kernel.build->id)} {
  for (const ArgumentRecord& argument : kernel.arguments) {
    launch_.arguments.push_back(describe(argument));
  }
  settle_spans();
}

Capture::~Capture() {
  for (cl_event event : events_) release(event);
  in_flight -= reserved_.count;
}

Argument Capture::describe(const ArgumentRecord& argument) {
  const std::string place = fmt::format("argument {}", launch_.arguments.size());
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
  if (object->is_sampler) return describe_sampler(static_cast<cl_sampler>(handle));
  auto* const memory = static_cast<cl_mem>(handle);
  const auto type = memory_info<cl_mem_object_type>(memory, CL_MEM_TYPE);
  return type == CL_MEM_OBJECT_BUFFER ? add_buffer(memory) : add_image(memory, type);
}

MemoryArgument Capture::add_buffer(cl_mem buffer) {
  cl_mem root = root_of(buffer);
  const size_t begin = root == buffer ? 0 : memory_info<size_t>(buffer, CL_MEM_OFFSET);
  const auto size = memory_info<size_t>(buffer, CL_MEM_SIZE);
  const auto index =
      static_cast<size_t>(std::ranges::find(spans_, root, &Span::root) - spans_.begin());
  if (index == spans_.size()) {
    const auto flags = memory_info<cl_mem_flags>(root, CL_MEM_FLAGS);
    spans_.push_back({root, begin, begin + size, (flags & unreadable) != 0});
    launch_.memory.push_back({.flags = flags});
  }
  spans_[index].begin = std::min(spans_[index].begin, begin);
  spans_[index].end = std::max(spans_[index].end, begin + size);
  return {index, {begin}, {size}};
}

MemoryArgument Capture::add_image(cl_mem image, cl_mem_object_type type) {
  const auto known = std::ranges::find(spans_, image, &Span::root);
  if (known != spans_.end()) return {static_cast<size_t>(known - spans_.begin())};
  Memory memory{.flags = memory_info<cl_mem_flags>(image, CL_MEM_FLAGS),
                .image = layout_of(image, type)};
  try {
    memory.size = size_of(*memory.image);
  } catch (const Error& error) {
    throw Obstacle(Reason::interop_argument, error.what());
  }
  if (cl_mem root = root_of(image); root != image) image_parents_.push_back(root);
  spans_.push_back({image, 0, memory.size.count, (memory.flags & unreadable) != 0});
  launch_.memory.push_back(std::move(memory));
  return {spans_.size() - 1};
}

// Only now is it known where each span begins.
void Capture::settle_spans() {
  for (cl_mem parent : image_parents_) {
    if (std::ranges::count(image_parents_, parent) +
            std::ranges::count(spans_, parent, &Span::root) >
        1) {
      throw Obstacle(Reason::shared_image);
    }
  }
  for (size_t at = 0; at < spans_.size(); ++at) {
    launch_.memory[at].size = {spans_[at].end - spans_[at].begin};
  }
  for (Argument& argument : launch_.arguments) {
    auto* const part = std::get_if<MemoryArgument>(&argument);
    if (part == nullptr) continue;
    part->origin.count -= spans_[part->index].begin;
    if (part->size == launch_.memory[part->index].size) part->size = {};
  }
}

Bytes Capture::size() const {
  Bytes total;
  for (const Memory& memory : launch_.memory) total += memory.size;
  return total;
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
  reserved_ = size();
  const Bytes claimed{in_flight += reserved_.count};
  if (claimed > settings.capture_limit ||
      claimed + Spool(settings.store).size() > settings.capture_limit) {
    throw Obstacle(Reason::capture_limit, format_bytes(reserved_));
  }
  return true;
}

void Capture::start() noexcept {
  try {
    events_.reserve(2 * spans_.size());
    for (size_t at = 0; at < spans_.size(); ++at) copy(spans_[at], launch_.memory[at]);
    is_whole_ = true;
  } catch (const std::exception&) {
    // Most likely the host's own call is faulty. If not, the launch stays pending.
  }
}

void Capture::copy(Span& span, const Memory& memory) {
  const size_t size = memory.size.count;
  span.bytes.resize(size);
  constexpr std::array<size_t, 3> corner{};
  const size_t* region = memory.image ? memory.image->region.data() : nullptr;
  const auto enqueue = [&](auto function, cl_uint count, const cl_event* waits, auto... args) {
    cl_event event = nullptr;
    check(function(call_.queue, args..., count, waits, &event), "copy memory");
    events_.push_back(event);
  };
  const auto after_host = [&](auto function, auto... args) {
    enqueue(function, call_.wait_count, call_.waits, span.root, args...);
  };
  if (!span.is_hidden) {
    if (memory.image) {
      after_host(api.clEnqueueReadImage, CL_FALSE, corner.data(), region, 0U, 0U,
                 span.bytes.data());
    } else {
      after_host(api.clEnqueueReadBuffer, CL_FALSE, span.begin, size, span.bytes.data());
    }
    return;
  }
  auto* const context = memory_info<cl_context>(span.root, CL_MEM_CONTEXT);
  span.staging = create("allocate", api.clCreateBuffer, context, CL_MEM_READ_WRITE, size, nullptr);
  if (memory.image) {
    after_host(api.clEnqueueCopyImageToBuffer, span.staging.get(), corner.data(), region, 0U);
  } else {
    after_host(api.clEnqueueCopyBuffer, span.staging.get(), span.begin, 0U, size);
  }
  enqueue(api.clEnqueueReadBuffer, 1, &events_.back(), span.staging.get(), CL_FALSE, 0U, size,
          span.bytes.data());
}

bool Capture::is_over() const {
  return std::ranges::all_of(events_,
                             [](cl_event event) { return status_of(event) <= CL_COMPLETE; });
}

void Capture::publish() {
  const auto failed = [](cl_event event) { return status_of(event) != CL_COMPLETE; };
  if (!is_whole_ || std::ranges::any_of(events_, failed)) return;
  const Spool spool(session().settings.store);
  for (size_t at = 0; at < spans_.size(); ++at) {
    launch_.memory[at].fill = spool.add_blob(folder_, spans_[at].bytes);
  }
  spool.publish(folder_, name_, launch_);
}

}  // namespace lwstune
