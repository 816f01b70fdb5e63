#include "common/lower.hpp"

#include <fmt/format.h>

namespace lwstune {

ProgramSpec Lowered::program(ProgramSpec own) const {
  if (variant_ == nullptr) return own;
  for (const auto& [name, value] : variant_->parameters)
    own.options += fmt::format(" -D{}={}", name, variant_->text_of(name));
  return own;
}

std::optional<Bytes> Lowered::local_memory(uint32_t argument) const {
  if (variant_ == nullptr || !variant_->local_memory.contains(argument)) return std::nullopt;
  return variant_->local_memory.at(argument);
}

Guards Lowered::guards() const {
  if (specialization_ == nullptr) return {};
  return {specialization_->constants, specialization_->restricted, true};
}

void Lowered::split() {
  for (unsigned axis = 0; axis < whole_.global.dims(); ++axis) {
    whole_.local[axis] = std::min(whole_.local[axis], whole_.global[axis]);
    if (whole_.global[axis] % whole_.local[axis] == 0) continue;
    split_axes_ |= 1U << axis;
    range_count_ *= 2;
  }
}

NDRange Lowered::piece(unsigned index) const {
  NDRange piece{whole_.global, whole_.global, whole_.local};
  for (unsigned axis = 0; axis < whole_.global.dims(); ++axis) {
    piece.offset[axis] = whole_.offset.is_null() ? 0 : whole_.offset[axis];
    if ((split_axes_ >> axis & 1) == 0) continue;
    // Each split axis takes one bit of the index: 0 for its edge, 1 for its whole work-groups.
    const size_t edge = whole_.global[axis] % whole_.local[axis];
    if (index % 2 == 0) {
      piece.offset[axis] += whole_.global[axis] - edge;
      piece.global[axis] = piece.local[axis] = edge;
    } else {
      piece.global[axis] -= edge;
    }
    index /= 2;
  }
  return piece;
}

}  // namespace lwstune
