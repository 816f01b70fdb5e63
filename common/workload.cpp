#include "common/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>

#include "common/files.hpp"
#include "common/random.hpp"

namespace lwstune {
namespace {

// Generated data repeats after this many elements. It is prime, so that the repeats do not line up
// with the rows or planes of a typical array.
constexpr size_t period = 65521;
constexpr size_t file_part_size = 2 << 20;

std::string room_for_period(const Memory& memory) {
  return std::string(std::min<uint64_t>(memory.size.count, period * size_of(memory.element)), '\0');
}

// Fills `bytes` with copies of its first `length` bytes.
void repeat(std::string& bytes, size_t length) {
  for (; length < bytes.size(); length *= 2) {
    std::memcpy(&bytes[length], bytes.data(), std::min(length, bytes.size() - length));
  }
}

std::string generate(const Memory& memory, const ConstantFill& fill) {
  std::string bytes = room_for_period(memory);
  encode(memory.element, fill.value, bytes.data());
  repeat(bytes, size_of(memory.element));
  return bytes;
}

std::string generate(const Memory& memory, const RandomFill& fill) {
  const bool whole = is_integer(memory.element);
  const long double span = fill.max - fill.min + (whole ? 1 : 0);
  // Integers of a wide range may be indices. A repeating pattern would reach only part of the table
  // that they index, so generate them all.
  std::string bytes =
      whole && span > period ? std::string(memory.size.count, '\0') : room_for_period(memory);
  Random random(fill.seed);
  const size_t step = size_of(memory.element);
  for (size_t at = 0; at < bytes.size(); at += step) {
    const long double rise = random.unit() * span;
    encode(memory.element, fill.min + (whole ? static_cast<uint64_t>(rise) : rise), &bytes[at]);
  }
  return bytes;
}

template <class Generated>
void read_parts(const Memory& memory, const Generated& fill, const TakePart& take) {
  take(generate(memory, fill));
}

void read_parts(const Memory& /*memory*/, const BytesFill& fill, const TakePart& take) {
  const std::string_view bytes = *fill.bytes;
  take(bytes.substr(fill.start));
  if (fill.start != 0) take(bytes.substr(0, fill.start));
}

void read_parts(const Memory& memory, const FileFill& fill, const TakePart& take) {
  std::error_code missing;
  uint64_t left = memory.size.count;
  const bool has_its_size = fs::file_size(fill.path, missing) == left;
  if (missing) fail("cannot read {}: {}", fill.path, missing.message());
  std::ifstream file(fill.path, std::ios::binary);
  if (!file) fail_on_file("read", fill.path);
  std::string part(std::min<uint64_t>(left, file_part_size), '\0');
  const std::string checksum = digest_parts([&]() -> std::string_view {
    part.resize(std::min<uint64_t>(left, part.size()));
    if (!has_its_size || part.empty() || !file.read(part.data(), std::ssize(part))) return {};
    left -= part.size();
    take(part);
    return part;
  });
  if (left != 0 || (!fill.checksum.empty() && checksum != fill.checksum))
    fail("{} is damaged: its size or checksum has changed", fill.path);
}

void add_fill(Hasher& hasher, const Memory& memory) {
  hasher.add(std::to_string(memory.size.count)).add(content_key(memory));
  if (const auto* constant = std::get_if<ConstantFill>(&memory.fill))
    hasher.add(fmt::format("{}", constant->value));
  if (const auto* file = std::get_if<FileFill>(&memory.fill)) {
    std::string start(std::min<uint64_t>(memory.size.count, 1 << 16), '\0');
    std::ifstream(file->path, std::ios::binary).read(start.data(), std::ssize(start));
    hasher.add(start);
  }
}

}  // namespace

Shape Launch::shape() const {
  return {global, baseline, is_offset(offset)};
}

Config Launch::config(const CodeIds& ids) const {
  return Config::of(ids, kernel, shape(),
                    space ? terms_of(*space, words) : terms_of(fit, candidates));
}

std::string digest_of_arguments(const Launch& launch) {
  Hasher hasher;
  for (const Argument& argument : launch.arguments) {
    if (const auto* scalar = std::get_if<ScalarArgument>(&argument)) hasher.add(scalar->bytes);
    if (const auto* local = std::get_if<LocalArgument>(&argument))
      hasher.add(fmt::format("{} {}", local->size.count, local->expression));
    if (const auto* part = std::get_if<MemoryArgument>(&argument))
      hasher.add(fmt::format("{} {} {}", part->index, part->origin.count, part->size.count));
    if (const auto* sampler = std::get_if<SamplerArgument>(&argument))
      hasher.add(
          fmt::format("{} {} {}", sampler->normalized, sampler->addressing, sampler->filter));
  }
  for (const Memory& memory : launch.memory) {
    add_fill(hasher, memory);
    if (memory.expected)
      add_fill(hasher, {.size = memory.size, .element = memory.element, .fill = *memory.expected});
  }
  return hasher.finish();
}

std::string terms_of(Fit fit, const std::vector<Size>& candidates) {
  std::string terms(fit == Fit::exact ? "" : name_of(fit));
  for (const Size& local : candidates) terms.append(terms.empty() ? "" : " ").append(local.text());
  return terms;
}

std::vector<std::string> parameter_macros(const Launch& launch) {
  std::vector<std::string> macros;
  for (size_t at = 0; launch.space && at < launch.space->parameters.size(); ++at)
    macros.push_back(launch.space->parameters[at].name);
  for (const auto& [name, list] : launch.words) {
    for (const std::string& word : list) macros.push_back(fmt::format("{} {}", name, word));
  }
  return macros;
}

std::string terms_of(const Space& space, const Words& words) {
  Hasher hasher;
  for (const auto& [name, list] : words)
    hasher.add(fmt::format("{} {}", name, fmt::join(list, " ")));
  for (const auto& [name, values] : space.parameters) {
    hasher.add(name);
    for (const int64_t value : values) hasher.add(std::to_string(value));
  }
  for (const auto* texts : {&space.constraints, &space.extents, &space.global, &space.local}) {
    hasher.add(std::to_string(texts->size()));
    for (const std::string& text : *texts) hasher.add(text);
  }
  for (const auto& [name, value] : space.reference) hasher.add(name).add(std::to_string(value));
  if (space.tolerance)
    hasher.add(fmt::format("{} {}", space.tolerance->absolute, space.tolerance->relative));
  return "space " + hasher.finish();
}

void read_pattern(const Memory& memory, const TakePart& take) {
  std::visit([&](const auto& fill) { read_parts(memory, fill, take); }, memory.fill);
}

std::string pattern(const Memory& memory) {
  std::string bytes;
  if (std::holds_alternative<FileFill>(memory.fill)) bytes.reserve(memory.size.count);
  read_pattern(memory, [&](std::string_view part) { bytes += part; });
  return bytes;
}

std::string contents(const Memory& memory) {
  std::string bytes = pattern(memory);
  const size_t length = bytes.size();
  bytes.resize(memory.size.count);
  repeat(bytes, length);
  return bytes;
}

std::string content_key(const Memory& memory) {
  std::string key;
  if (const auto* file = std::get_if<FileFill>(&memory.fill)) key = file->checksum;
  if (const auto* bytes = std::get_if<BytesFill>(&memory.fill)) key = bytes->key;
  if (const auto* random = std::get_if<RandomFill>(&memory.fill))
    key =
        fmt::format("{} {} {} {}", name_of(memory.element), random->seed, random->min, random->max);
  return key.empty() ? key : fmt::format("{} {}", key, memory.size.count);
}

}  // namespace lwstune
