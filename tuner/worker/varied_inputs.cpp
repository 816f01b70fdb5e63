#include "tuner/worker/varied_inputs.hpp"

#include <algorithm>
#include <cstring>

#include "common/random.hpp"
#include "store/formats/image_names.hpp"

namespace lwstune {
namespace {

// The device repeats this many elements to fill larger memory. It is prime, so rows differ.
constexpr size_t period = 65521;
// Moving elements by a multiple of this keeps vectors and small records together.
constexpr size_t record_length = 48;
constexpr size_t most_known_bytes = 512 << 20;

bool is_only_floating(const Elements& elements) {
  return !elements.empty() && std::ranges::none_of(elements, is_integer);
}
bool is_plain_float(const Elements& elements) {
  return elements.size() == 1 && is_only_floating(elements);
}
bool may_be_floating(const Elements& elements) {
  return elements.empty() || !std::ranges::all_of(elements, is_integer);
}

// Null for no bytes.
std::shared_ptr<const std::string> shared(std::string bytes) {
  return bytes.empty() ? nullptr : std::make_shared<const std::string>(std::move(bytes));
}

uint32_t word_at(const std::string& bytes, size_t index) {
  uint32_t word = 0;
  std::memcpy(&word, &bytes[4 * index], sizeof word);
  return word;
}

// A float, or the upper half of a double, of a usual size. As an integer it is too large to be an
// index.
bool looks_like_float(uint32_t word) {
  const uint32_t exponent = word >> 23 & 255;
  return exponent >= 127 - 30 && exponent <= 127 + 30;
}

// Many kernels take `uchar*` and cast it, so the contents are the only sign of floats.
bool looks_like_floats(const std::string& bytes) {
  const size_t words = bytes.size() / 4;
  size_t floats = 0;
  size_t others = 0;
  for (size_t index = 0; index < words; index += words / 4096 | 1) {
    const uint32_t word = word_at(bytes, index);
    if (word != 0) ++(looks_like_float(word) ? floats : others);
  }
  return floats > 9 * others;
}

// What the kernel reads one buffer or image as, through all the arguments that reach it.
Elements elements_in(const Launch& launch, size_t index, const std::vector<Elements>& types) {
  const Memory& memory = launch.memory[index];
  if (memory.image)
    return is_standard(*memory.image) ? Elements{element_of(*memory.image)}
                                      : Elements{Element::u32};
  if (!is_integer(memory.element)) return {memory.element};
  Elements elements;
  for (size_t at = 0; at < launch.arguments.size(); ++at) {
    const auto* argument = std::get_if<MemoryArgument>(&launch.arguments[at]);
    if (argument != nullptr && argument->index == index)
      elements.insert(types[at].begin(), types[at].end());
  }
  return elements;
}

class InputVarier {
 public:
  InputVarier(const std::vector<Elements>& types, Variation variation, VariedContents& known)
      : types_(types), variation_(variation), known_(known) {}

  std::vector<Launch> vary(Launch launch) {
    bool has_varied = false;
    for (Memory& memory : launch.memory) memory.expected.reset();
    for (size_t index = 0; index < launch.memory.size(); ++index) {
      const BytesFill fill =
          other_fill(launch.memory[index], elements_in(launch, index, types_), index);
      if (!fill.bytes) continue;
      launch.memory[index].fill = fill;
      has_varied = true;
    }
    random_ = Random(1);
    const bool has_scalars = variation_ != Variation::permuted && scale_scalars(launch, 1);
    if (!has_varied && !has_scalars) return {};
    std::vector<Launch> launches{launch};
    if (has_scalars && variation_ == Variation::everything)
      scale_scalars(launches.emplace_back(launch), -1);
    return launches;
  }

 private:
  // Both signs throughout. Most are small, where rounding shows; every fourth block has magnitudes
  // that pass the range of each integer type up to 32 bits.
  double number(size_t index, size_t count, Element element) {
    const size_t block = std::clamp<size_t>(count / 4, 1, 4096);
    if (index / block % 4 != 1) return 8 * random_.unit() - 4;
    const double magnitude =
        std::exp2(std::lerp(-6, element == Element::f16 ? 15 : 33, random_.unit()));
    return random_.below(2) == 0 ? magnitude : -magnitude;
  }

  template <class Value>
  static std::string filled(const Memory& memory, Element element, const Value& value) {
    const size_t step = size_of(element);
    std::string bytes(std::min<size_t>(memory.size.count, period * step), '\0');
    const size_t count = bytes.size() / step;
    for (size_t index = 0; index < count; ++index)
      encode(element, value(index, count), &bytes[index * step]);
    return bytes;
  }

  std::string floats(const Memory& memory, Element element) {
    return filled(memory, element,
                  [&](size_t index, size_t count) { return number(index, count, element); });
  }

  std::string integers(const Memory& memory, Element element, uint64_t bound) {
    return filled(memory, element, [&](size_t /*index*/, size_t /*count*/) {
      return static_cast<long double>(random_.below(bound));
    });
  }

  BytesFill rotated(const Memory& memory, Element element) {
    const size_t size = memory.size.count;
    const size_t step = record_length * size_of(element);
    if (size < 2 * step) return {};
    const auto* own = std::get_if<BytesFill>(&memory.fill);
    return {own != nullptr && own->bytes->size() == size ? own->bytes : shared(contents(memory)),
            {},
            step * (1 + random_.below(size / step - 1))};
  }

  // Empty to leave the memory as it is.
  std::string other_contents(const Memory& memory, const Elements& elements) {
    if (is_plain_float(elements)) return floats(memory, *elements.begin());
    if (memory.image && is_normalized(*memory.image)) return integers(memory, Element::u8, 256);

    std::string bytes = pattern(memory);
    if (bytes.find_first_not_of('\0') == std::string::npos) {
      // Floats that are read as doubles are still numbers of both signs.
      if (is_only_floating(elements)) return floats(memory, Element::f32);
      if (variation_ != Variation::everything) return {};
      if (may_be_floating(elements) || size_of(*elements.begin()) == 1)
        return floats(memory, Element::f32);
      // Integers may be indices or counts, so zeros only become zeros and ones.
      return integers(memory, *elements.begin(), 2);
    }
    if (!may_be_floating(elements) && !looks_like_floats(bytes)) return {};
    const size_t count = bytes.size() / 4;
    for (size_t index = 0; index < count; ++index) {
      if (looks_like_float(word_at(bytes, index)))
        encode(Element::f32, number(index, count, Element::f32), &bytes[4 * index]);
    }
    return bytes;
  }

  BytesFill other_fill(const Memory& memory, const Elements& elements, size_t index) {
    // New floating-point numbers do not depend on the old ones.
    const bool is_replaced = variation_ != Variation::permuted && is_plain_float(elements);
    std::string key = is_replaced ? std::to_string(std::min<size_t>(
                                        memory.size.count, period * size_of(*elements.begin())))
                                  : content_key(memory);
    if (!key.empty())
      key += fmt::format(" {} {} {}", name_of(variation_), index,
                         memory.image && is_normalized(*memory.image));
    for (const Element element : elements) key += key.empty() ? "" : name_of(element);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;

    random_ = Random(index + 2);
    BytesFill made;
    if (variation_ != Variation::permuted) {
      made.bytes = shared(other_contents(memory, elements));
    } else if (is_plain_float(elements)) {
      made = rotated(memory, *elements.begin());
    }
    made.key = key;
    size_t held = 0;
    for (const auto& [other, fill] : known_) held += fill.bytes ? fill.bytes->size() : 1;
    if (held > most_known_bytes) known_.clear();
    if (!key.empty()) known_[key] = made;
    return made;
  }

  // A scalar may be a bound or a step, so it only shrinks a little, to a number that is not round.
  bool scale_scalars(Launch& launch, double sign) {
    bool has_scaled = false;
    for (size_t index = 0; index < launch.arguments.size(); ++index) {
      auto* const scalar = std::get_if<ScalarArgument>(&launch.arguments[index]);
      if (scalar == nullptr || !may_be_floating(types_[index])) continue;
      const bool is_known = types_[index].size() == 1;
      const Element element = is_known ? *types_[index].begin() : Element::f32;
      for (size_t at = 0; at + size_of(element) <= scalar->bytes.size(); at += size_of(element)) {
        if (!is_known && !looks_like_float(word_at(scalar->bytes, at / 4))) continue;
        const long double value = decode(element, &scalar->bytes[at]);
        encode(element,
               sign * std::lerp(0.6, 0.95, random_.unit()) *
                   (value != 0 && std::isfinite(value) ? value : 1),
               &scalar->bytes[at]);
        has_scaled = true;
      }
    }
    return has_scaled;
  }

  const std::vector<Elements>& types_;
  Variation variation_;
  VariedContents& known_;
  Random random_{1};
};

}  // namespace

std::vector<Launch> vary_inputs(const Launch& launch, const std::vector<Elements>& types,
                                Variation variation, VariedContents& known) {
  return InputVarier(types, variation, known).vary(launch);
}

void set_float_elements(Launch& launch, const std::vector<Elements>& types) {
  for (size_t index = 0; index < launch.memory.size(); ++index) {
    Memory& memory = launch.memory[index];
    const Elements elements = elements_in(launch, index, types);
    const bool is_raw = std::holds_alternative<BytesFill>(memory.fill) ||
                        std::holds_alternative<FileFill>(memory.fill);
    if (is_raw && is_plain_float(elements) && memory.size.count % size_of(*elements.begin()) == 0)
      memory.element = *elements.begin();
  }
}

}  // namespace lwstune
