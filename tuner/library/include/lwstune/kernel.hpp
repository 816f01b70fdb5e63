#pragma once

#include <lwstune/handles.h>

#include <chrono>
#include <lwstune/types.hpp>
#include <lwstune/wrappers.hpp>
#include <memory>
#include <type_traits>

namespace lwstune {

// Selects the types behind the kernel macros LWS_TYPE (storage) and LWS_COMPUTE (arithmetic).
// Without cl_khr_fp16, `fp16` becomes `fp16_storage`.
enum class Precision : uint8_t { fp32, fp16_storage, fp16 };

// Limits on a search: which local work sizes it may try, and how long it may take.
struct Terms {
  Fit fit = Fit::exact;
  std::vector<Size> candidates{};                    // Empty means every size that fits.
  std::optional<Level> level{};                      // By default the tuner's.
  std::optional<std::chrono::nanoseconds> budget{};  // For one search, within the tuner's.
};

struct KernelSpec {
  std::string name;
  std::string source;
  std::string options{};
  std::string function{};                // The kernel's name in the source, if that is not `name`.
  std::optional<Precision> precision{};  // By default the tuner's.
  std::map<std::string, Element> tensors{};  // IN gives the macros IN_TYPE, IN_LOAD and IN_STORE.
  Terms terms{};

  // For a kernel with compile-time parameters.
  std::optional<Space> space{};
  Size problem{};  // A typical problem size, at which the space is checked.
  std::map<uint32_t, std::string> local_memory{};  // By argument, an expression for its bytes.
};

// An NDRange.
struct Range {
  Size global;   // For a kernel with parameters, the problem's size.
  Size local{};  // The baseline local work size; by default the driver's choice.
  Size offset{};
};

// A `local` argument.
struct LocalBytes {
  size_t count = 0;
};

// A pooled cl_kernel that remembers its arguments. Use it from one thread at a time. It starts with
// no argument set, and memory objects that are set must outlive the next `enqueue`.
class LWSTUNE_API Kernel {
 public:
  struct State;
  explicit Kernel(std::unique_ptr<State> state);
  Kernel(Kernel&& other) noexcept;
  Kernel& operator=(Kernel&& other) noexcept;
  ~Kernel();

  Kernel& set(uint32_t index, cl_mem memory);
  Kernel& set(uint32_t index, cl_sampler sampler);
  Kernel& set(uint32_t index, LocalBytes bytes);
  Kernel& set_bytes(uint32_t index, const void* value, size_t size);

  // A number, a vector, a struct, or cl::Local(bytes).
  template <
      class Value,
      std::enable_if_t<std::is_trivially_copyable_v<Value> && !std::is_pointer_v<Value>, int> = 0>
  Kernel& set(uint32_t index, const Value& value) {
    if constexpr (is_local_space<Value>) {
      return set(index, LocalBytes{value.size_});
    } else {
      return set_bytes(index, &value, sizeof value);
    }
  }
  // A cl::Buffer, a cl::Image or a cl::Sampler.
  template <class Wrapper, std::enable_if_t<!std::is_trivially_copyable_v<Wrapper>, int> = 0>
  Kernel& set(uint32_t index, const Wrapper& object) {
    return set(index, object());
  }

  // Sets the arguments in order, passing over those that `KernelSpec::local_memory` gives.
  template <class... Arguments>
  Kernel& args(const Arguments&... arguments) {
    uint32_t position = 0;
    (set(index_of(position++), arguments), ...);
    return *this;
  }

  // The index of the argument that `args` sets from this position.
  uint32_t index_of(uint32_t position) const;

  // The underlying cl_kernel, for queries and for launches of your own.
  cl_kernel get() const;
  // The same as a cl::Kernel.
  template <class Wrapper, IfWraps<Wrapper, cl_kernel> = 0>
  operator Wrapper() const {
    return Wrapper(get(), true);
  }

 private:
  friend class Tuner;
  friend class Operation;
  friend class Recording;

  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace lwstune
