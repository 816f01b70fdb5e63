#include "store/formats/t1_file.hpp"

#include <algorithm>
#include <cmath>

#include "common/element.hpp"
#include "common/expression.hpp"
#include "common/text.hpp"
#include "store/formats/python_list.hpp"

namespace lwstune {
namespace {

constexpr std::array axes{"X", "Y", "Z"};

std::vector<Field> elements_at(const Field& field, std::string_view key) {
  const auto list = field.find(key);
  return list && !list->json().is_null() ? list->elements() : std::vector<Field>{};
}

std::string text_at(const Field& field, std::string_view key, std::string_view fallback = {}) {
  const auto found = field.find(key);
  return found ? found->text() : std::string(fallback);
}

std::string type_of(const Field& argument) {
  static const std::map<std::string, std::string> names{
      {"bool", "uchar"},  {"int8", "char"},     {"uint8", "uchar"},
      {"int16", "short"}, {"uint16", "ushort"}, {"int32", "int"},
      {"uint32", "uint"}, {"int64", "long"},    {"uint64", "ulong"}};
  const std::string type = argument.at("Type").text();
  if (type == "custom")
    argument.at("Type").reject("lwstune cannot make up values of a custom type");
  return names.contains(type) ? names.at(type) : type;
}

Json fill_of(const Field& field) {
  const std::string kind = text_at(field, "FillType", "Constant");
  const auto value = field.find("FillValue");
  if (kind == "Constant") return value ? value->json() : Json(0);
  if (kind == "BinaryRaw") return {{"file", field.at("DataSource").text()}};
  if (kind != "Random")
    field.at("FillType")
        .reject("lwstune reads Constant, Random and BinaryRaw; save the data as a raw file");
  Json fill = Json::object();
  if (value && value->number() > 0) fill["max"] = value->json();
  if (const auto seed = field.find("RandomSeed")) fill["seed"] = seed->json();
  return fill;
}

class Converter {
 public:
  Converter(const Field& top, const fs::path& folder)
      : space_(top.at("ConfigurationSpace")),
        kernel_(top.at("KernelSpecification")),
        folder_(folder) {}

  Json run() {
    if (const std::string language = kernel_.at("Language").text(); lowercase(language) != "opencl")
      kernel_.at("Language").reject("lwstune tunes OpenCL, not " + language);
    // Published collections name the file from the folder above.
    const std::string source = kernel_.at("KernelFile").text();
    json_ = {{"source", !fs::exists(folder_ / source) && fs::exists(folder_ / ".." / source)
                            ? "../" + source
                            : source},
             {"kernel", kernel_.at("KernelName").text()}};
    std::string options;
    for (const Field& option : elements_at(kernel_, "CompilerOptions"))
      options += (options.empty() ? "" : " ") + option.text();
    json_["options"] = options;
    read_parameters();
    read_range();
    for (const Field& condition : elements_at(space_, "Conditions"))
      json_["constraints"].push_back(formula(condition.at("Expression")));
    json_["args"] = Json::array();
    for (const Field& argument : elements_at(kernel_, "Arguments"))
      json_["args"].push_back(read_argument(argument));
    read_references();
    return json_;
  }

 private:
  void read_parameters() {
    json_["parameters"] = Json::object();
    Json defaults = Json::object();
    for (const Field& parameter : space_.at("TuningParameters").elements()) {
      const std::string name = parameter.at("Name").text();
      const Field list = parameter.at("Values");
      if (json_["parameters"].contains(name)) parameter.at("Name").reject("it is given twice");
      const Json values = json_["parameters"][name] =
          list.json().is_array() ? list.json()
                                 : list.blame([&] { return read_python_list(list.text()); });
      if (values.empty()) list.reject("there are none");
      const auto usual = parameter.find("Default");
      if (usual && std::ranges::count(values, usual->json()) > 0) defaults[name] = usual->json();
      if (values.size() == 1) defaults[name] = values.front();
      if (!values.front().is_number()) continue;
      first_values_[name] = values.front().get<double>();
      spellings_[fmt::format("max({})", name)] =
          dump(*std::max_element(values.begin(), values.end()));
      spellings_[fmt::format("min({})", name)] =
          dump(*std::min_element(values.begin(), values.end()));
    }
    if (defaults.size() == json_["parameters"].size()) json_["reference"] = defaults;
  }

  std::string formula(const Field& field) const {
    std::string text = field.json().is_string() ? field.text() : std::to_string(field.whole());
    for (const auto& [theirs, ours] : spellings_) {
      for (size_t at = 0; (at = text.find(theirs)) != std::string::npos;)
        text.replace(at, theirs.size(), ours);
    }
    return text;
  }

  void read_range() {
    const auto problem = kernel_.find("ProblemSize");
    const Size sizes = problem ? problem->size() : Size{};
    for (unsigned axis = 0; axis < sizes.dims(); ++axis) {
      json_["problem"][spellings_[fmt::format("ProblemSize[{}]", axis)] =
                           fmt::format("problem_{}", axis)] = sizes[axis];
    }
    const bool counts_groups = text_at(kernel_, "GlobalSizeType", "OpenCL") != "OpenCL";
    const unsigned dims = kernel_.at("GlobalSize").find("Z")   ? 3
                          : kernel_.at("GlobalSize").find("Y") ? 2
                                                               : 1;
    for (unsigned axis = 0; axis < dims; ++axis) {
      const auto size = [&](const char* key) {
        return kernel_.at(key).find(axes[axis]) ? formula(kernel_.at(key).at(axes[axis])) : "1";
      };
      std::string divisors;
      for (const Field& divisor : elements_at(kernel_, fmt::format("GridDiv{}", axes[axis])))
        divisors += fmt::format(" / ({})", formula(divisor));
      std::string global = counts_groups
                               ? fmt::format("({}) * ({})", size("GlobalSize"), size("LocalSize"))
                               : size("GlobalSize");
      if (!divisors.empty() && axis < sizes.dims())
        global = fmt::format("ceil(problem_{}{}) * ({})", axis, divisors, size("LocalSize"));
      json_["global"].push_back(global);
      json_["local"].push_back(size("LocalSize"));
      // Without a problem size, results are listed under the first variant's global work size.
      if (sizes.is_null())
        json_["problem"][fmt::format("problem_{}", axis)] =
            std::max(1.0, std::ceil(Expression("GlobalSize", global, first_values_).value()));
    }
  }

  Json read_argument(const Field& argument) {
    names_.push_back(text_at(argument, "Name"));
    const std::string kind = argument.at("MemoryType").text();
    const std::string type = type_of(argument);
    const auto vector = vector_type(type);
    if (!vector) argument.at("Type").reject("expected a type such as int32 or float4");
    if (kind == "Scalar")
      return {{type, vector->second == 1 ? argument.at("FillValue").json()
                                         : Json(vector->second, argument.at("FillValue").json())}};
    if (kind == "Local")
      return {{"local", fmt::format("({}) * {}", formula(argument.at("Size")),
                                    size_of(vector->first) * vector->second)}};
    if (kind != "Vector") argument.at("MemoryType").reject("OpenCL has Scalar, Vector and Local");
    return {{"buffer", type}, {"count", formula(argument.at("Size"))}, {"fill", fill_of(argument)}};
  }

  void read_references() {
    // Variants usually add in another order, and other tuners compare nothing unless they are told
    // to.
    json_["tolerance"] = {{"absolute", 1e-4}, {"relative", 1e-3}};
    for (const Field& reference : elements_at(kernel_, "ReferenceArguments")) {
      const auto target = std::ranges::find(names_, reference.at("TargetName").text());
      if (target == names_.end()) reference.at("TargetName").reject("no argument has this Name");
      json_["args"][static_cast<size_t>(target - names_.begin())]["expected"] = fill_of(reference);
      if (const auto threshold = reference.find("ValidationThreshold"))
        json_["tolerance"] = {
            {text_at(reference, "ValidationMethod") == "SideBySideRelativeComparison" ? "relative"
                                                                                      : "absolute",
             threshold->json()}};
    }
  }

  Field space_;
  Field kernel_;
  const fs::path& folder_;
  Json json_;
  Expression::Scope first_values_;
  std::map<std::string, std::string> spellings_;  // What Kernel Tuner's files say, and its formula.
  std::vector<std::string> names_;
};

}  // namespace

Json workload_of_t1(const Field& top, const fs::path& folder) {
  return Converter(top, folder).run();
}

}  // namespace lwstune
