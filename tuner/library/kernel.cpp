#include "tuner/library/registered_kernel.hpp"

namespace lwstune {

namespace {

void record(KernelArguments& recorded, uint32_t index, const LiveArgument& argument) {
  const auto set = [&](size_t size, const void* value, bool is_object) {
    // A handle's address may be reused, so each object counts as new.
    recorded.set(index, size, value, is_object ? recorded.version : 0, Reason::none);
  };
  if (const auto* memory = std::get_if<cl_mem>(&argument))
    return set(sizeof(cl_mem), memory, *memory != nullptr);
  if (const auto* sampler = std::get_if<cl_sampler>(&argument))
    return set(sizeof(cl_sampler), sampler, true);
  if (const auto* scalar = std::get_if<ScalarArgument>(&argument))
    return set(scalar->bytes.size(), scalar->bytes.data(), false);
  const auto* local = std::get_if<LocalArgument>(&argument);
  set(local != nullptr ? local->size.count : sizeof(cl_mem), nullptr, false);
}

}  // namespace

void Kernel::State::set(uint32_t index, LiveArgument argument) {
  // Local memory sized by an expression depends on the variant, which sets it on its own kernel.
  const auto* local = std::get_if<LocalArgument>(&argument);
  const bool is_formula = local != nullptr && !local->expression.empty();
  if (const cl_int error = is_formula ? CL_SUCCESS : set_argument(handle.get(), index, argument);
      error != CL_SUCCESS || index >= arguments.size()) {
    check(error != CL_SUCCESS ? error : CL_INVALID_ARG_INDEX,
          fmt::format("set argument {} of {}", index, entry->launch.kernel));
  }
  record(recorded, index, argument);
  arguments[index] = std::move(argument);
  if (!is_set[index]) --unset;
  is_set[index] = true;
}

std::unique_ptr<Kernel::State> borrow(const std::shared_ptr<RegisteredKernel>& entry) {
  std::unique_ptr<Kernel::State> state;
  if (const std::lock_guard lock(entry->mutex); !entry->pool.empty()) {
    state = std::move(entry->pool.back());
    entry->pool.pop_back();
  }
  if (!state) {
    state = std::make_unique<Kernel::State>();
    state->handle = create("create a kernel", api.clCreateKernel, entry->program.get(),
                           entry->launch.kernel.c_str());
    state->arguments.resize(
        info<cl_uint>(api.clGetKernelInfo, state->handle.get(), CL_KERNEL_NUM_ARGS));
    state->recorded.all.resize(state->arguments.size());
  }
  state->entry = entry;
  state->unset = state->arguments.size();
  state->is_set.assign(state->unset, false);
  for (uint32_t index = 0; index < entry->launch.arguments.size(); ++index) {
    if (entry->is_given(index))
      state->set(index, std::get<LocalArgument>(entry->launch.arguments[index]));
  }
  return state;
}

Kernel::Kernel(std::unique_ptr<State> state) : state_(std::move(state)) {}
Kernel::Kernel(Kernel&& other) noexcept = default;

Kernel& Kernel::operator=(Kernel&& other) noexcept {
  std::swap(state_, other.state_);
  return *this;
}

Kernel::~Kernel() {
  if (!state_) return;
  const std::shared_ptr<RegisteredKernel> entry = std::move(state_->entry);
  const std::lock_guard lock(entry->mutex);
  entry->pool.push_back(std::move(state_));
}

Kernel::State& Kernel::state() const {
  if (!state_) fail<UsageError>("the kernel has been moved from");
  return *state_;
}

Kernel& Kernel::set(uint32_t index, cl_mem memory) {
  state().set(index, memory);
  return *this;
}

Kernel& Kernel::set(uint32_t index, cl_sampler sampler) {
  state().set(index, sampler);
  return *this;
}

Kernel& Kernel::set(uint32_t index, LocalBytes bytes) {
  state().set(index, LocalArgument{{bytes.count}});
  return *this;
}

Kernel& Kernel::set_bytes(uint32_t index, const void* value, size_t size) {
  if (value == nullptr) fail<UsageError>("argument {} has no value", index);
  state().set(index, ScalarArgument{{static_cast<const char*>(value), size}});
  return *this;
}

uint32_t Kernel::index_of(uint32_t position) const {
  const RegisteredKernel& entry = *state().entry;
  for (uint32_t index = 0; index <= position; ++index) position += entry.is_given(index) ? 1 : 0;
  return position;
}

cl_kernel Kernel::get() const {
  return state().handle.get();
}

void check_axes(const Range& range) {
  for (const Size* size : {&range.local, &range.offset}) {
    if (!size->is_null() && size->dims() != range.global.dims())
      fail<UsageError>("{} has not as many axes as the global size {}", size->text(),
                       range.global.text());
  }
}

std::unique_ptr<Kernel::State> copy_for_later(const Kernel::State& given, const Range& range) {
  const std::string& name = given.entry->launch.kernel;
  if (given.unset != 0) fail<UsageError>("not all arguments of {} are set", name);
  if (given.entry->launch.space) fail<UsageError>("{} has parameters; use a tiling of it", name);
  if (range.global.is_null() || range.global.items() == 0)
    fail<UsageError>("{} has an empty range", name);
  check_axes(range);
  std::unique_ptr<Kernel::State> own = borrow(given.entry);
  for (uint32_t index = 0; index < given.arguments.size(); ++index)
    own->set(index, given.arguments[index]);
  return own;
}

}  // namespace lwstune
