#include "store/formats/image_names.hpp"
#include "common/text.hpp"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <algorithm>
#include <span>

namespace lwstune {
namespace {

struct Word {
  std::string_view name;
  uint32_t constant;
  unsigned count = 0;  // Axes of an image type, channels of an order, 1 for a packed channel type.
  Element element = Element::u8;
};

constexpr Word image_types[] = {{"1d", CL_MEM_OBJECT_IMAGE1D, 1},
                                {"1d_buffer", CL_MEM_OBJECT_IMAGE1D_BUFFER, 1},
                                {"1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY, 2},
                                {"2d", CL_MEM_OBJECT_IMAGE2D, 2},
                                {"2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY, 3},
                                {"3d", CL_MEM_OBJECT_IMAGE3D, 3}};

constexpr Word channel_orders[] = {{"r", CL_R, 1},         {"a", CL_A, 1},
                                   {"rg", CL_RG, 2},       {"ra", CL_RA, 2},
                                   {"rgb", CL_RGB, 3},     {"rgba", CL_RGBA, 4},
                                   {"bgra", CL_BGRA, 4},   {"argb", CL_ARGB, 4},
                                   {"abgr", CL_ABGR, 4},   {"srgba", CL_sRGBA, 4},
                                   {"sbgra", CL_sBGRA, 4}, {"intensity", CL_INTENSITY, 1},
                                   {"depth", CL_DEPTH, 1}, {"luminance", CL_LUMINANCE, 1}};

using enum Element;
constexpr Word channel_types[] = {{"unorm_int8", CL_UNORM_INT8, 0, u8},
                                  {"unorm_int16", CL_UNORM_INT16, 0, u16},
                                  {"snorm_int8", CL_SNORM_INT8, 0, i8},
                                  {"snorm_int16", CL_SNORM_INT16, 0, i16},
                                  {"signed_int8", CL_SIGNED_INT8, 0, i8},
                                  {"signed_int16", CL_SIGNED_INT16, 0, i16},
                                  {"signed_int32", CL_SIGNED_INT32, 0, i32},
                                  {"unsigned_int8", CL_UNSIGNED_INT8, 0, u8},
                                  {"unsigned_int16", CL_UNSIGNED_INT16, 0, u16},
                                  {"unsigned_int32", CL_UNSIGNED_INT32, 0, u32},
                                  {"half_float", CL_HALF_FLOAT, 0, f16},
                                  {"float", CL_FLOAT, 0, f32},
                                  {"unorm_short_565", CL_UNORM_SHORT_565, 1, u16},
                                  {"unorm_short_555", CL_UNORM_SHORT_555, 1, u16},
                                  {"unorm_int_101010", CL_UNORM_INT_101010, 1, u32},
                                  {"unorm_int_101010_2", CL_UNORM_INT_101010_2, 1, u32}};

constexpr Word addressing_modes[] = {{"none", CL_ADDRESS_NONE},
                                     {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
                                     {"clamp", CL_ADDRESS_CLAMP},
                                     {"repeat", CL_ADDRESS_REPEAT},
                                     {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT}};

constexpr Word filters[] = {{"nearest", CL_FILTER_NEAREST}, {"linear", CL_FILTER_LINEAR}};

std::span<const Word> words_of(Vocabulary vocabulary) {
  constexpr std::span<const Word> all[] = {image_types, channel_orders, channel_types,
                                           addressing_modes, filters};
  return all[static_cast<size_t>(vocabulary)];
}

const Word& word_for(Vocabulary vocabulary, uint32_t constant) {
  for (const Word& word : words_of(vocabulary)) {
    if (word.constant == constant) return word;
  }
  fail("the image or sampler constant {:#x} is a vendor's own", constant);
}

}  // namespace

uint32_t constant_named(Vocabulary vocabulary, std::string_view word) {
  std::string choices;
  for (const Word& known : words_of(vocabulary)) {
    if (known.name == lowercase(word)) return known.constant;
    choices.append(choices.empty() ? "" : ", ").append(known.name);
  }
  fail("'{}' is not one of {}", word, choices);
}

std::string_view name_of_constant(Vocabulary vocabulary, uint32_t constant) {
  return word_for(vocabulary, constant).name;
}

Element element_of(const ImageLayout& layout) {
  return word_for(Vocabulary::channel_type, layout.channel_type).element;
}

Bytes size_of(const ImageLayout& layout) {
  const Word& type = word_for(Vocabulary::channel_type, layout.channel_type);
  const unsigned channels = word_for(Vocabulary::channel_order, layout.channel_order).count;
  return {layout.region.items() * size_of(type.element) * (type.count == 1 ? 1 : channels)};
}

unsigned axes_of(uint32_t image_type) {
  return word_for(Vocabulary::image_type, image_type).count;
}

bool is_standard(const ImageLayout& layout) {
  return std::ranges::count(channel_types, layout.channel_type, &Word::constant) > 0 &&
         std::ranges::count(channel_orders, layout.channel_order, &Word::constant) > 0;
}

bool is_normalized(const ImageLayout& layout) {
  return is_standard(layout) &&
         contains(word_for(Vocabulary::channel_type, layout.channel_type).name, "norm");
}

}  // namespace lwstune
