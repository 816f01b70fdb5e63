#pragma once

#include <span>

#include "core/size.hpp"

namespace lwstune {

// One launch of a split range.
struct Piece {
  Size offset;
  Size global;
  Size local;
};

// Covers a range exactly once with whole groups of `local`, and smaller ones along the far edges.
// The edges come first, so that the last piece is the bulk of the work.
class Pieces {
 public:
  Pieces(const Size& offset, const Size& global, const Size& local);
  std::span<const Piece> all() const { return {pieces_.data(), count_}; }

 private:
  std::array<Piece, size_t{1} << Size::max_dims> pieces_;
  size_t count_ = 0;
};

// The sizes worth a split launch, none of which divides the range. Empty unless an axis is short of
// divisors.
std::vector<Size> split_sizes(const Size& global, const Limits& limits);

// The powers of two that do not divide the range, for a kernel that allows ragged groups.
std::vector<Size> ragged_sizes(const Size& global, const Limits& limits);

}  // namespace lwstune
