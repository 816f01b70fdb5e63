#include "interceptor/capture/snapshot.hpp"

#include <algorithm>

#include "common/opencl/events.hpp"
#include "common/opencl/memory_extent.hpp"
#include "common/skip_launch.hpp"

namespace lwstune {
namespace {

constexpr cl_mem_flags unreadable = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY;

template <class Value>
Value memory_info(cl_mem memory, cl_mem_info name) {
  return info<Value>(api.clGetMemObjectInfo, memory, name);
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

}  // namespace

Snapshot::Snapshot(const LaunchCall& call, Launch launch,
                   const std::vector<LiveArgument>& arguments)
    : call_(call), launch_(std::move(launch)) {
  launch_.global = {call.dims, call.global};
  launch_.baseline = {call.dims, call.local};
  launch_.offset = {call.dims, call.offset};
  for (const LiveArgument& argument : arguments) launch_.arguments.push_back(describe(argument));
  settle_spans();
}

Snapshot::~Snapshot() {
  for (cl_event event : events_) release(event);
}

Argument Snapshot::describe(const LiveArgument& argument) {
  if (const auto* scalar = std::get_if<ScalarArgument>(&argument)) return *scalar;
  if (const auto* local = std::get_if<LocalArgument>(&argument)) return *local;
  if (const auto* sampler = std::get_if<cl_sampler>(&argument)) return describe_sampler(*sampler);
  const auto* memory = std::get_if<cl_mem>(&argument);
  if (memory == nullptr || *memory == nullptr) return NullArgument{};
  const auto type = memory_info<cl_mem_object_type>(*memory, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_PIPE) throw SkipLaunch(Reason::pipe_argument);
  return type == CL_MEM_OBJECT_BUFFER ? add_buffer(*memory) : add_image(*memory, type);
}

MemoryArgument Snapshot::add_buffer(cl_mem buffer) {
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

MemoryArgument Snapshot::add_image(cl_mem image, cl_mem_object_type type) {
  const auto known = std::ranges::find(spans_, image, &Span::root);
  if (known != spans_.end()) return {static_cast<size_t>(known - spans_.begin())};
  Memory memory{.flags = memory_info<cl_mem_flags>(image, CL_MEM_FLAGS),
                .image = layout_of(image, type)};
  memory.size = {memory.image->region.items() *
                 info<size_t>(api.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE)};
  if (cl_mem root = root_of(image); root != image) image_parents_.push_back(root);
  spans_.push_back({image, 0, memory.size.count, (memory.flags & unreadable) != 0});
  launch_.memory.push_back(std::move(memory));
  return {spans_.size() - 1};
}

// Sizes the spans and makes argument origins relative to them, once all arguments are known.
void Snapshot::settle_spans() {
  for (cl_mem parent : image_parents_) {
    if (std::ranges::count(image_parents_, parent) +
            std::ranges::count(spans_, parent, &Span::root) >
        1) {
      throw SkipLaunch(Reason::shared_image);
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

Bytes Snapshot::size() const {
  Bytes total;
  for (const Memory& memory : launch_.memory) total += memory.size;
  return total;
}

void Snapshot::start() noexcept {
  try {
    events_.reserve(2 * spans_.size());
    for (size_t at = 0; at < spans_.size(); ++at) copy(spans_[at], launch_.memory[at]);
    is_enqueued_ = true;
  } catch (const std::exception&) {
    // Most likely the host's own call is invalid. Either way `is_complete` stays false.
  }
}

void Snapshot::copy(Span& span, Memory& memory) {
  const size_t size = memory.size.count;
  const auto bytes = std::make_shared<std::string>(size, '\0');
  memory.fill = BytesFill{bytes};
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
      after_host(api.clEnqueueReadImage, CL_FALSE, corner.data(), region, 0U, 0U, bytes->data());
    } else {
      after_host(api.clEnqueueReadBuffer, CL_FALSE, span.begin, size, bytes->data());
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
          bytes->data());
}

bool Snapshot::is_over() const {
  return std::ranges::all_of(events_,
                             [](cl_event event) { return status_of(event) <= CL_COMPLETE; });
}

bool Snapshot::is_complete() const {
  return is_enqueued_ && std::ranges::all_of(events_, [](cl_event event) {
           return status_of(event) == CL_COMPLETE;
         });
}

LaunchCall Snapshot::after_copies(LaunchCall call) const {
  if (events_.empty()) return call;
  call.wait_count = static_cast<cl_uint>(events_.size());
  call.waits = events_.data();
  return call;
}

}  // namespace lwstune
