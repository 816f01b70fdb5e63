#include "store/formats/workload_arguments.hpp"

#include <algorithm>
#include <charconv>

#include "common/expression.hpp"
#include "store/formats/image_names.hpp"

namespace lwstune {
namespace {

constexpr uint64_t largest_memory = uint64_t{1} << 40;

uint32_t read_constant(const Field& field, Vocabulary vocabulary) {
  const std::string word = field.text();
  return field.blame([&] { return constant_named(vocabulary, word); });
}

// A number, or a formula of the problem's sizes.
long double read_formula(const Field& field, const Expression::Scope& sizes) {
  if (!field.json().is_string() || sizes.empty()) return field.number();
  return field.blame([&] { return Expression("the formula", field.text(), sizes).value(); });
}

long double read_number(const Field& field, Element element, const Expression::Scope& sizes = {}) {
  const long double number = read_formula(field, sizes);
  if (!can_hold(element, number)) {
    field.reject(fmt::format("{} does not fit in a {}", dump(field.json()), name_of(element)));
  }
  return number;
}

// In OpenCL C a 3-component vector has the size of a 4-component one.
size_t padded(size_t width) {
  return width == 3 ? 4 : width;
}

ScalarArgument read_scalar(const Field& field, Element element, size_t width,
                           const Expression::Scope& sizes) {
  const std::vector<Field> parts = width == 1 ? std::vector{field} : field.elements();
  if (parts.size() != width) field.reject(fmt::format("expected {} numbers", width));
  std::string bytes(padded(width) * size_of(element), '\0');
  for (size_t at = 0; at < width; ++at) {
    encode(element, read_number(parts[at], element, sizes), &bytes[at * size_of(element)]);
  }
  return {bytes, element};
}

ScalarArgument read_hex(const Field& field) {
  const std::string digits = field.text();
  std::string bytes;
  for (size_t at = 0; at + 1 < digits.size(); at += 2) {
    uint8_t byte = 0;
    const char* const end = digits.data() + at + 2;
    if (std::from_chars(end - 2, end, byte, 16).ptr != end) break;
    bytes += static_cast<char>(byte);
  }
  if (bytes.empty() || 2 * bytes.size() != digits.size()) {
    field.reject("expected pairs of hex digits");
  }
  return {bytes};
}

SamplerArgument read_sampler(const Field& field) {
  field.only({"normalized", "addressing", "filter"});
  const auto normalized = field.find("normalized");
  const auto word = [&](std::string_view key, Vocabulary vocabulary, std::string_view fallback) {
    const auto given = field.find(key);
    return given ? read_constant(*given, vocabulary) : constant_named(vocabulary, fallback);
  };
  return {normalized && normalized->flag(), word("addressing", Vocabulary::addressing, "clamp"),
          word("filter", Vocabulary::filter, "nearest")};
}

class ArgumentReader {
 public:
  ArgumentReader(const std::optional<Field>& named, const fs::path& folder, Launch& launch)
      : named_(named), folder_(folder), launch_(launch) {
    for (unsigned axis = 0; launch.space && axis < launch.global.dims(); ++axis)
      sizes_[launch.space->extents[axis]] = static_cast<double>(launch.global[axis]);
  }

  Argument read(const Field& field) {
    if (field.json().is_null()) return NullArgument{};
    if (!field.json().is_object()) field.reject(R"(give the type too, as in {"int": 3})");
    if (field.find("buffer") || field.find("image")) return MemoryArgument{add_memory(field, "")};
    if (field.find("memory")) return read_reference(field);
    const auto members = field.members();
    if (members.size() != 1) field.reject("expected a buffer, an image, or one type and its value");
    const auto& [kind, value] = members.front();
    if (kind == "local" && launch_.space && value.json().is_string())
      return LocalArgument{{}, value.text()};
    if (kind == "local") return LocalArgument{{value.whole(1, largest_memory)}};
    if (kind == "sampler") return read_sampler(value);
    if (kind == "bytes") return read_hex(value);
    if (const auto type = vector_type(kind))
      return read_scalar(value, type->first, type->second, sizes_);
    value.reject("expected buffer, image, memory, local, sampler, bytes or a type such as float4");
  }

 private:
  MemoryArgument read_reference(const Field& field) {
    const Field name_field = field.only({"memory", "origin", "size"}).at("memory");
    const std::string name = name_field.text();
    const auto declared = named_ ? named_->find(name) : std::nullopt;
    if (!declared || name.empty()) {
      name_field.reject(fmt::format("'{}' is not declared in the field memory", name));
    }
    const auto known = std::ranges::find(launch_.memory, name, &Memory::name);
    MemoryArgument argument{static_cast<size_t>(known - launch_.memory.begin())};
    if (known == launch_.memory.end()) add_memory(*declared, name);
    const auto origin = field.find("origin");
    const auto size = field.find("size");
    if (!origin && !size) return argument;
    const Memory& memory = launch_.memory[argument.index];
    if (memory.image) field.reject("only a buffer can have an origin and a size");
    argument.origin = {origin ? origin->whole(0, memory.size.count - 1) : 0};
    const uint64_t rest = memory.size.count - argument.origin.count;
    argument.size = {size ? size->whole(1, rest) : rest};
    return argument;
  }

  size_t add_memory(const Field& field, const std::string& name) {
    Memory memory = field.find("image") ? read_image(field) : read_buffer(field);
    if (memory.size.count > largest_memory) field.reject("this is over the limit of 1 TiB");
    memory.name = name;
    if (const auto flags = field.find("flags")) memory.flags = flags->whole();
    if (const auto fill = field.find("fill")) memory.fill = read_fill(*fill, memory);
    if (const auto expected = field.find("expected")) {
      if (!launch_.space) expected->reject("this needs the field parameters");
      memory.expected = read_fill(*expected, memory);
    }
    launch_.memory.push_back(std::move(memory));
    return launch_.memory.size() - 1;
  }

  Size read_extent(const Field& field) const {
    Json numbers = field.json();
    const auto evaluate = [&](const Field& part, Json& place) {
      if (part.json().is_string()) place = static_cast<double>(read_formula(part, sizes_));
    };
    evaluate(field, numbers);
    for (size_t at = 0; numbers.is_array() && at < numbers.size(); ++at)
      evaluate(field.elements()[at], numbers[at]);
    return field.with(numbers).size();
  }

  Memory read_buffer(const Field& field) const {
    const Field type_field =
        field.only({"buffer", "count", "fill", "expected", "flags"}).at("buffer");
    const auto type = vector_type(type_field.text());
    if (!type) type_field.reject("expected an OpenCL type such as uchar, float or int4");
    const Field count = field.at("count");
    const Size extent = read_extent(count);
    if (extent.is_null()) count.reject("expected a number");
    return {.size = {extent.items() * padded(type->second) * size_of(type->first)},
            .element = type->first};
  }

  Memory read_image(const Field& field) const {
    field.only({"image", "size", "order", "type", "fill", "expected", "flags"});
    ImageLayout layout{read_constant(field.at("image"), Vocabulary::image_type),
                       read_constant(field.at("order"), Vocabulary::channel_order),
                       read_constant(field.at("type"), Vocabulary::channel_type)};
    const Size size = read_extent(field.at("size"));
    if (size.dims() != axes_of(layout.type)) {
      field.at("size").reject("expected " + counted(axes_of(layout.type), "number"));
    }
    layout.region = {size[0], size[1], size[2]};
    return {.size = size_of(layout), .image = layout, .element = element_of(layout)};
  }

  Fill read_fill(const Field& field, const Memory& memory) const {
    if (field.json().is_number()) return ConstantFill{read_number(field, memory.element)};
    // Each buffer gets a different seed unless the file gives one.
    RandomFill random{launch_.memory.size() + 1, 0, is_integer(memory.element) ? 127.0L : 1.0L};
    if (field.json() == "random") return random;
    if (!field.json().is_object()) field.reject(R"(expected a number, "random" or an object)");
    if (field.find("file")) return read_file_fill(field, memory);
    field.only({"seed", "min", "max", "file"});
    if (const auto seed = field.find("seed")) random.seed = seed->whole();
    if (const auto min = field.find("min")) random.min = read_number(*min, memory.element);
    if (const auto max = field.find("max")) random.max = read_number(*max, memory.element);
    if (random.min > random.max) field.reject("min is more than max");
    return random;
  }

  FileFill read_file_fill(const Field& field, const Memory& memory) const {
    const Field name = field.only({"file", "checksum"}).at("file");
    const auto checksum = field.find("checksum");
    FileFill fill{folder_ / name.text(), checksum ? checksum->text() : ""};
    std::error_code error;
    const uint64_t size = fs::file_size(fill.path, error);
    if (error) name.reject(fmt::format("cannot read {}: {}", fill.path, error.message()));
    if (size != memory.size.count) {
      name.reject(
          fmt::format("{} has {} bytes, but {} are needed", fill.path, size, memory.size.count));
    }
    return fill;
  }

  const std::optional<Field>& named_;
  const fs::path& folder_;
  Launch& launch_;
  Expression::Scope sizes_;
};

}  // namespace

void read_arguments(const Field& args, const std::optional<Field>& named_memory,
                    const fs::path& folder, Launch& launch) {
  ArgumentReader reader(named_memory, folder, launch);
  for (const Field& field : args.elements()) launch.arguments.push_back(reader.read(field));
  const bool has_expected = std::ranges::any_of(
      launch.memory, [](const Memory& memory) { return memory.expected.has_value(); });
  for (Memory& memory : launch.memory) memory.is_scratch = has_expected && !memory.expected;
}

}  // namespace lwstune
