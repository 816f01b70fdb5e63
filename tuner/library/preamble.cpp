#include "tuner/library/preamble.hpp"

#include "common/element.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

constexpr std::array<std::string_view, 6> widths{"", "2", "3", "4", "8", "16"};

// Loads give LWS_COMPUTE values and stores take them, whatever the tensor holds.
std::string tensor_macros(std::string_view name, Element element, Element compute) {
  std::string text = fmt::format("#define {}_TYPE {}\n", name, name_of(element));
  for (const std::string_view width : widths) {
    std::string load = width.empty() ? "(p)[i]" : fmt::format("vload{}(i, p)", width);
    const std::string value = fmt::format("convert_{}{}{}(v)", name_of(element), width,
                                          is_integer(element) ? "_sat_rte" : "");
    std::string store = width.empty() ? "((p)[i] = " + value + ")"
                                      : fmt::format("vstore{}({}, i, p)", width, value);
    if (element == Element::f16 && compute != Element::f16) {
      load = fmt::format("vload_half{}(i, p)", width);
      store = fmt::format("vstore_half{}(v, i, p)", width);
    }
    text += fmt::format(
        "#define {0}_LOAD{1}(i, p) convert_{2}{1}({3})\n#define {0}_STORE{1}(v, i, p) {4}\n", name,
        width, name_of(compute), load, store);
  }
  return text;
}

}  // namespace

std::string preamble(Precision precision, const std::map<std::string, Element>& tensors) {
  const Element compute = precision == Precision::fp16 ? Element::f16 : Element::f32;
  std::string text =
      compute == Element::f16 ? "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" : "";
  for (const std::string_view width : widths)
    text += fmt::format("#define LWS_COMPUTE{0} {1}{0}\n", width, name_of(compute));
  text += tensor_macros("LWS", precision == Precision::fp32 ? Element::f32 : Element::f16, compute);
  for (const auto& [name, element] : tensors) {
    if (!is_identifier(name) || name == "LWS")
      fail<UsageError>("'{}' cannot name a tensor's macros", name);
    text += tensor_macros(name, element, compute);
  }
  return text + "#line 1\n";
}

}  // namespace lwstune
