#include "tuner/measure/measurement_context.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include "common/opencl/build.hpp"
#include "common/opencl/events.hpp"
#include "common/opencl/properties.hpp"

namespace lwstune {
namespace {

constexpr std::array<size_t, 3> corner{};
constexpr size_t alignment = 4096;
constexpr size_t most_regions = 1024;
// OpenCL does not tell the size of a GPU's last cache. This is twice an H100's.
constexpr size_t evictor_size = 128 << 20;
// A longer time may come from other work on the device.
constexpr Duration longest_empty_launch = std::chrono::microseconds(6);

// Compares two buffers. A difference sets a flag to the round's number, so none needs clearing.
constexpr const char* comparer_source = R"(
kernel void differ(global const uchar* a, ulong a_start, global const uchar* b, ulong b_start,
                   ulong size, global uint* flags, uint slot, uint round) {
  a += a_start;
  b += b_start;
  uint4 bits = 0;
  for (ulong at = get_global_id(0); at < size / 16; at += get_global_size(0)) {
    bits |= ((global const uint4*)a)[at] ^ ((global const uint4*)b)[at];
  }
  const ulong tail = size / 16 * 16 + get_global_id(0);
  if (tail < size) bits.x |= a[tail] ^ b[tail];
  if (bits.x | bits.y | bits.z | bits.w) flags[slot] = round;
})";

}  // namespace

MeasurementContext::MeasurementContext(Device device, cl_context context, StepCallback on_step)
    : device_(std::move(device)),
      shares_context_(context != nullptr),
      on_step_(std::move(on_step)) {
  context_ =
      context != nullptr ? share(context) : create_context(device_.handle, device_.properties);
  queue_ =
      create_queue(context_.get(), device_.handle, CL_QUEUE_PROFILING_ENABLE, device_.properties);
}

Handle<cl_program> MeasurementContext::build(ProgramSpec spec) const {
  // PoCL shares program-scope variables between identical programs, so make this one differ.
  if (shares_context_) spec.code = *spec.code + "\n\nconstant int lwstune_own_copy = 1;\n";
  return build_afresh(context(), device_.handle, std::move(spec));
}

void MeasurementContext::prepare() {
  // A CPU device's buffers are mapped and compared with memcmp, which saves a compile.
  if (comparer_ || device_.facts.type == DeviceType::cpu) return;
  const auto program =
      during(Step::building, nullptr, [&] { return build({.code = comparer_source}); });
  std::vector<cl_uint> zeros(most_regions);
  flags_ = create("allocate", api.clCreateBuffer, context(), cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                  zeros.size() * sizeof(cl_uint), zeros.data());
  comparer_ = create("create a kernel", api.clCreateKernel, program.get(), "differ");
}

Duration MeasurementContext::empty_launch_time() {
  if (empty_launch_time_) return *empty_launch_time_;
  prepare();
  if (!comparer_) return {};
  std::array<Handle<cl_event>, 16> events;
  for (Handle<cl_event>& event : events)
    enqueue_comparison({flags_.get()}, {flags_.get()}, 0, 0, event.out());
  finish();
  Duration least = longest_empty_launch;
  for (const Handle<cl_event>& event : events)
    least = std::min(least, stamps_of(event.get()).run());
  return empty_launch_time_.emplace(least);
}

void MeasurementContext::set_duty(double duty) {
  duty_ = duty;
  awake_since_ = Clock::now();
}

void MeasurementContext::rest() const {
  // Not after every short launch, or the device would never be warm.
  const Duration worked = Clock::now() - awake_since_;
  if (duty_ >= 1 || worked < std::chrono::milliseconds(2)) return;
  std::this_thread::sleep_for(scaled(worked, 1 / duty_ - 1));
  awake_since_ = Clock::now();
}

bool MeasurementContext::recall(const std::string& key, const Region& region) const {
  const auto found = remembered_.find(key);
  if (found != remembered_.end()) restore(region, {found->second.first.get()});
  return found != remembered_.end();
}

void MeasurementContext::remember(const std::string& key, const Region& region) const {
  const uint64_t room = std::min<uint64_t>(device_.facts.memory.count / 8, uint64_t{4} << 30);
  if (key.empty() || shares_context_ || region.size.count > room) return;
  Bytes held = region.size;
  for (const auto& [other, copy] : remembered_) held += copy.second;
  if (held.count > room || remembered_.size() >= most_regions) forget_contents();
  Handle copy(
      api.clCreateBuffer(context(), CL_MEM_READ_WRITE, region.size.count, nullptr, nullptr));
  if (!copy) return;
  save(region, {copy.get()});
  remembered_[key] = {std::move(copy), region.size};
}

bool MeasurementContext::evict_caches() {
  if (!comparer_ || shares_context_ || device_.facts.memory.count < 32 * evictor_size) return false;
  if (!evictor_)
    evictor_ =
        Handle(api.clCreateBuffer(context(), CL_MEM_READ_WRITE, evictor_size, nullptr, nullptr));
  // Comparing memory with itself reads it all and writes nothing.
  if (evictor_) enqueue_comparison({evictor_.get()}, {evictor_.get()}, evictor_size, 0);
  return static_cast<bool>(evictor_);
}

Copy MeasurementContext::allot(Bytes size) {
  const size_t needed = (size.count + alignment - 1) / alignment * alignment;
  auto block = std::ranges::find_if(
      blocks_, [&](const Block& candidate) { return candidate.size - candidate.used >= needed; });
  if (block == blocks_.end()) {
    std::erase_if(blocks_, [](const Block& too_small) { return too_small.used == 0; });
    // In the host's context the memory is the host's, and is allocated anew for each launch.
    const size_t usual = std::min<uint64_t>(device_.facts.memory.count / 64,
                                            uint64_t{shares_context_ ? 8U : 512U} << 20);
    const size_t room = std::max(needed, std::min(usual, device_.facts.max_allocation.count));
    blocks_.push_back({create("allocate room for copies", api.clCreateBuffer, context(),
                              cl_mem_flags{CL_MEM_READ_WRITE}, room, nullptr),
                       room});
    block = blocks_.end() - 1;
  }
  return {block->buffer.get(), std::exchange(block->used, block->used + needed)};
}

void MeasurementContext::reset_scratch() {
  for (Block& block : blocks_) block.used = 0;
}

void MeasurementContext::save(const Region& region, const Copy& copy) const {
  check(region.image ? api.clEnqueueCopyImageToBuffer(queue(), region.memory, copy.buffer,
                                                      corner.data(), region.image->region.data(),
                                                      copy.offset, 0, nullptr, nullptr)
                     : api.clEnqueueCopyBuffer(queue(), region.memory, copy.buffer, 0, copy.offset,
                                               region.size.count, 0, nullptr, nullptr),
        "copy memory");
}

void MeasurementContext::restore(const Region& region, const Copy& copy) const {
  check(region.image ? api.clEnqueueCopyBufferToImage(
                           queue(), copy.buffer, region.memory, copy.offset, corner.data(),
                           region.image->region.data(), 0, nullptr, nullptr)
                     : api.clEnqueueCopyBuffer(queue(), copy.buffer, region.memory, copy.offset, 0,
                                               region.size.count, 0, nullptr, nullptr),
        "copy memory");
}

std::string MeasurementContext::read(const Copy& copy, Bytes size) const {
  std::string bytes(size.count, '\0');
  check(api.clEnqueueReadBuffer(queue(), copy.buffer, CL_TRUE, copy.offset, bytes.size(),
                                bytes.data(), 0, nullptr, nullptr),
        "read memory");
  return bytes;
}

std::vector<bool> MeasurementContext::differ(const std::vector<Pair>& pairs) {
  if (pairs.size() > most_regions) fail("a launch has over {} buffers and images", most_regions);
  prepare();
  ++round_;
  std::vector<bool> answers(pairs.size());
  for (cl_uint at = 0; at < pairs.size(); ++at) {
    const auto& [region, copy, spare] = pairs[at];
    if (region->image) save(*region, spare);
    const Copy live = region->image ? spare : Copy{region->memory};
    if (comparer_) {
      enqueue_comparison(live, copy, region->size.count, at);
    } else {
      answers[at] = differs_on_host(live, copy, region->size.count);
    }
  }
  if (!comparer_ || pairs.empty()) return answers;
  std::vector<cl_uint> flags(pairs.size());
  check(api.clEnqueueReadBuffer(queue(), flags_.get(), CL_TRUE, 0, flags.size() * sizeof(cl_uint),
                                flags.data(), 0, nullptr, nullptr),
        "compare memory");
  for (size_t at = 0; at < pairs.size(); ++at) answers[at] = flags[at] == round_;
  return answers;
}

bool MeasurementContext::differs_on_host(const Copy& a, const Copy& b, size_t size) const {
  const auto map = [&](const Copy& copy) {
    cl_int error = CL_SUCCESS;
    void* bytes = api.clEnqueueMapBuffer(queue(), copy.buffer, CL_TRUE, CL_MAP_READ, copy.offset,
                                         size, 0, nullptr, nullptr, &error);
    check(error, "compare memory");
    const auto unmap = [this, buffer = copy.buffer](void* mapped) {
      api.clEnqueueUnmapMemObject(queue(), buffer, mapped, 0, nullptr, nullptr);
    };
    return std::unique_ptr<void, decltype(unmap)>(bytes, unmap);
  };
  return std::memcmp(map(a).get(), map(b).get(), size) != 0;
}

void MeasurementContext::enqueue_comparison(const Copy& a, const Copy& b, size_t size, cl_uint slot,
                                            cl_event* event) const {
  cl_uint index = 0;
  const auto set = [&](const auto&... values) {
    (check(api.clSetKernelArg(comparer_.get(), index++, sizeof values, &values), "compare memory"),
     ...);
  };
  set(a.buffer, cl_ulong{a.offset}, b.buffer, cl_ulong{b.offset}, cl_ulong{size}, flags_.get(),
      slot, round_);
  // About 64 bytes per work-item, and a multiple of 256 so that the driver finds a good local size.
  const size_t items = (size / 64 / 256 + 1) * 256;
  check(api.clEnqueueNDRangeKernel(queue(), comparer_.get(), 1, nullptr, &items, nullptr, 0,
                                   nullptr, event),
        "compare memory");
}

}  // namespace lwstune
