#include "core/workload.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/files.hpp"
#include "core/random.hpp"

namespace lwstune {
namespace {

std::string generate(const Memory& memory, const ConstantFill& fill) {
  std::string bytes(memory.size.count, '\0');
  encode(memory.element, fill.value, bytes.data());
  for (size_t done = size_of(memory.element); done < bytes.size(); done *= 2) {
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
  }
  return bytes;
}

std::string generate(const Memory& memory, const RandomFill& fill) {
  std::string bytes(memory.size.count, '\0');
  Random random(fill.seed);
  if (memory.element == Element::f32) {
    // Nearly all test data is float, and extended precision is several times slower.
    const auto min = static_cast<double>(fill.min);
    const auto span = static_cast<double>(fill.max - fill.min);
    for (size_t at = 0; at < bytes.size(); at += sizeof(float)) {
      const auto number = static_cast<float>(min + random.unit() * span);
      std::memcpy(&bytes[at], &number, sizeof number);
    }
    return bytes;
  }
  const bool whole = is_integer(memory.element);
  const long double span = fill.max - fill.min + (whole ? 1 : 0);
  const size_t step = size_of(memory.element);
  for (size_t at = 0; at < bytes.size(); at += step) {
    const long double rise = random.unit() * span;
    encode(memory.element, fill.min + (whole ? static_cast<uint64_t>(rise) : rise), &bytes[at]);
  }
  return bytes;
}

std::string generate(const Memory& memory, const FileFill& fill) {
  std::string bytes = read_file(fill.path, memory.size);
  if (bytes.size() != memory.size.count ||
      (!fill.checksum.empty() && digest(bytes) != fill.checksum)) {
    fail("{} is damaged: its size or checksum has changed", fill.path);
  }
  return bytes;
}

}  // namespace

Shape Launch::shape() const {
  return {global, baseline, is_offset(offset)};
}

std::string contents(const Memory& memory) {
  return std::visit([&](const auto& fill) { return generate(memory, fill); }, memory.fill);
}

}  // namespace lwstune
