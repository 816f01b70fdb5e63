#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/workload.hpp"

namespace lwstune {

// OpenCL's image and sampler constants as workload files spell them.
enum class Vocabulary : uint8_t { image_type, channel_order, channel_type, addressing, filter };

// Throws, listing the choices, for an unknown word.
uint32_t constant_named(Vocabulary vocabulary, std::string_view word);
// Throws for a vendor's constant.
std::string_view name_of_constant(Vocabulary vocabulary, uint32_t constant);

// The scalar type of an image's data, and the image's size in bytes without padding.
Element element_of(const ImageLayout& layout);
Bytes size_of(const ImageLayout& layout);
// How many numbers an image's size has.
unsigned axes_of(uint32_t image_type);

// False for a vendor's own format, for which the functions above throw.
bool is_standard(const ImageLayout& layout);

// Whether its integers stand for numbers from -1 or 0 to 1.
bool is_normalized(const ImageLayout& layout);

}  // namespace lwstune
