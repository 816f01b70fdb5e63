#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace lwstune {

// A global or local size of one to three axes. With no axes it is NULL: the driver's choice.
class Size {
 public:
  static constexpr unsigned max_dims = 3;

  constexpr Size() = default;
  constexpr Size(unsigned dims, const size_t* axes) {
    if (axes == nullptr || dims > max_dims) return;
    dims_ = dims;
    for (unsigned axis = 0; axis < dims; ++axis) axes_[axis] = axes[axis];
  }
  constexpr Size(std::initializer_list<size_t> axes)
      : Size(static_cast<unsigned>(axes.size()), axes.begin()) {}

  // Reads what `text` writes.
  static Size parse(std::string_view text);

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
  std::string text() const;

  auto operator<=>(const Size&) const = default;

 private:
  unsigned dims_ = 0;
  std::array<size_t, max_dims> axes_{1, 1, 1};
};

// The geometry of a launch as its caller made it.
struct Shape {
  Size global;
  Size baseline;
  bool has_offset = false;

  auto operator<=>(const Shape&) const = default;
};

// What a device and a kernel allow of a work-group.
struct Limits {
  Size max_axes{1, 1, 1};
  size_t max_group = 1;
};

bool divides(const Size& local, const Size& global);
bool is_legal(const Size& local, const Size& global, const Limits& limits);
std::vector<Size> legal_sizes(const Size& global, const Limits& limits);

}  // namespace lwstune
