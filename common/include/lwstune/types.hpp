// The values that the library shares with the rest of lwstune. No OpenCL header is needed here.
#pragma once

#if __cplusplus < 201703L
#error "lwstune's C++ headers need C++17; lwstune.h does not"
#endif

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>
#if __cplusplus >= 202002L
#include <compare>
#endif

#include "lwstune/export.h"

namespace lwstune {

// A failure whose message is fit to show to the user as it stands.
class LWSTUNE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A failure of an OpenCL call.
class LWSTUNE_API OpenclError : public Error {
 public:
  OpenclError(const std::string& message, int32_t code) : Error(message), code_(code) {}
  int32_t code() const { return code_; }

 private:
  int32_t code_;
};

enum class Severity : uint8_t { info, warning };

// A global or local work size, or an offset, of one to three axes. With no axes it is NULL, which
// for a local work size leaves the choice to the driver.
class Size {
 public:
  static constexpr unsigned max_dims = 3;

  constexpr Size() = default;
  constexpr Size(unsigned dims, const size_t* axes) {
    if (axes == nullptr || dims > max_dims) return;
    dims_ = dims;
    // Unrolled, since compilers turn a loop into a library call and this runs at every launch.
    axes_ = {dims > 0 ? axes[0] : 1, dims > 1 ? axes[1] : 1, dims > 2 ? axes[2] : 1};
  }
  constexpr Size(std::initializer_list<size_t> axes)
      : Size(static_cast<unsigned>(axes.size()), axes.begin()) {}

  // From and to a cl::NDRange.
  template <class NDRange, class = decltype(std::declval<const NDRange&>().dimensions())>
  Size(const NDRange& range) : Size(static_cast<unsigned>(range.dimensions()), range.get()) {}
  template <class NDRange, class = decltype(std::declval<const NDRange&>().dimensions())>
  operator NDRange() const {
    if (dims_ < 2) return dims_ == 0 ? NDRange() : NDRange(axes_[0]);
    return dims_ == 2 ? NDRange(axes_[0], axes_[1]) : NDRange(axes_[0], axes_[1], axes_[2]);
  }

  // Reads what `text` writes.
  LWSTUNE_API static Size parse(std::string_view text);

  constexpr unsigned dims() const { return dims_; }
  constexpr bool is_null() const { return dims_ == 0; }
  // Axes past `dims` read as 1.
  constexpr size_t operator[](unsigned axis) const { return axes_[axis]; }
  constexpr size_t& operator[](unsigned axis) { return axes_[axis]; }
  constexpr size_t items() const { return axes_[0] * axes_[1] * axes_[2]; }
  // As clEnqueueNDRangeKernel takes it.
  const size_t* data() const { return is_null() ? nullptr : axes_.data(); }
  const size_t* begin() const { return axes_.data(); }
  const size_t* end() const { return axes_.data() + dims_; }
  // "16x8", or "" for NULL.
  LWSTUNE_API std::string text() const;

#if __cplusplus >= 202002L
  auto operator<=>(const Size&) const = default;
#else
  bool operator<(const Size& other) const {
    return std::tie(dims_, axes_) < std::tie(other.dims_, other.axes_);
  }
  constexpr bool operator!=(const Size& other) const {
    return !(*this == other);
  }
#endif
  constexpr bool operator==(const Size& other) const {
    return dims_ == other.dims_ && axes_[0] == other.axes_[0] && axes_[1] == other.axes_[1] &&
           axes_[2] == other.axes_[2];
  }

 private:
  unsigned dims_ = 0;
  std::array<size_t, max_dims> axes_{1, 1, 1};
};

// The global work size with each axis raised to a multiple of the local work size.
constexpr Size round_up(Size global, const Size& local) {
  const auto raised = [&](unsigned axis) {
    const size_t rest = local[axis] > 1 ? global[axis] % local[axis] : 0;
    return rest == 0 ? global[axis] : global[axis] + local[axis] - rest;
  };
  const std::array<size_t, Size::max_dims> axes{raised(0), raised(1), raised(2)};
  return {global.dims(), axes.data()};
}

// How hard to search. `none` only applies what is stored.
enum class Level : uint8_t { none, fast, normal, wide, exhaustive };

// What the caller allows when a local work size does not divide the global work size.
enum class Fit : uint8_t {
  exact,        // Exactly the requested work-items run.
  round_up,     // The global size grows, so the kernel must check its bounds.
  non_uniform,  // The last work-groups are smaller; `exact` if the device cannot do that.
};

// OpenCL C's scalar types.
enum class Element : uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

// The values of a kernel's compile-time parameters, by name.
using Values = std::map<std::string, int64_t>;

// Parameters whose values are words, such as types, by name. In `Values` each has its word's index.
using Words = std::map<std::string, std::vector<std::string>>;

// The search space of a kernel with compile-time parameters. `constraints`, `global` and `local`
// are expressions, which may name the parameters and the extents.
struct Space {
  struct Parameter {
    std::string name;  // Passed as -DNAME=VALUE.
    std::vector<int64_t> values;
  };
  // An output value matches the reference's if it is within `absolute + relative * |reference|`.
  struct Tolerance {
    double absolute = 0;
    double relative = 0;
  };

  std::vector<Parameter> parameters;
  std::vector<std::string> constraints;
  std::vector<std::string> extents;  // A name for each axis of the problem size.
  std::vector<std::string> global;
  std::vector<std::string> local;      // Empty to let the driver choose.
  Values reference;                    // The baseline; by default the first valid variant.
  std::optional<Tolerance> tolerance;  // By default the output must match bit for bit.
};

}  // namespace lwstune
