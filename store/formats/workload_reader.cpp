#include <algorithm>
#include <map>
#include <set>

#include "store/formats/file_kind.hpp"
#include "store/formats/t1_file.hpp"
#include "store/formats/workload_arguments.hpp"
#include "store/formats/workload_file.hpp"
#include "store/formats/workload_space.hpp"

namespace lwstune {
namespace {

constexpr Bytes largest_workload{16 << 20};
constexpr Bytes largest_expansion{32 << 20};
constexpr Bytes largest_code{256 << 20};
constexpr uint64_t format_version = 1;

// Looks a field up in one launch, then at the top of the file, which holds the defaults.
class Scope {
 public:
  Scope(const Field& own, const Field& top) : own_(own), top_(top) {}

  std::optional<Field> find(std::string_view key) const {
    const auto found = own_.find(key);
    return found ? found : top_.find(key);
  }
  Field at(std::string_view key) const {
    const auto found = find(key);
    return found ? *found : own_.at(key);
  }
  std::string text(std::string_view key) const {
    const auto found = find(key);
    return found ? found->text() : "";
  }

 private:
  const Field& own_;
  const Field& top_;
};

Provenance read_provenance(const Field& field) {
  field.only({"device", "compute_units", "program", "kernel", "build_ns", "loader", "stack",
              "variables", "properties", "batch", "recorded"});
  Provenance from{{field.at("device").text()},
                  static_cast<uint32_t>(field.at("compute_units").whole(0, UINT32_MAX)),
                  {field.at("program").text()},
                  {field.at("loader").text(), {}, {field.at("stack").whole()}}};
  for (const auto& [name, value] : field.at("variables").members()) {
    from.origin.variables[name] = value.text();
  }
  if (const auto kernel = field.find("kernel")) from.kernel = {kernel->text()};
  if (const auto time = field.find("build_ns"))
    from.build_time = Duration(time->whole(0, INT64_MAX));
  if (const auto list = field.find("properties")) {
    for (const Field& pair : list->elements()) {
      if (pair.elements().size() != 2) pair.reject("expected a property and its value");
      from.properties[pair.elements()[0].whole()] = pair.elements()[1].whole();
    }
  }
  if (const auto batch = field.find("batch"))
    from.batch =
        static_cast<int32_t>(std::clamp<long double>(batch->number(), INT32_MIN, INT32_MAX));
  if (const auto flag = field.find("recorded")) from.is_recorded = flag->flag();
  return from;
}

Linking read_linking(const Field& field) {
  Linking linking{field.only({"options", "with", "headers"}).at("options").text()};
  for (const Field& unit : field.at("with").elements())
    linking.others.push_back({unit.at("code").text(), unit.at("options").text()});
  for (const auto& [name, text] : field.at("headers").members())
    linking.headers[name] = text.text();
  return linking;
}

void read_range(const Scope& scope, Launch& launch) {
  const Field global = scope.at("global");
  launch.global = global.size();
  if (launch.global.is_null()) global.reject("expected one to three numbers");
  const auto like_global = [&](std::string_view key, uint64_t min) {
    const auto field = scope.find(key);
    const Size size = field ? field->size(min) : Size{};
    if (field && !size.is_null() && size.dims() != launch.global.dims()) {
      field->reject(
          fmt::format("expected {}, like global", counted(launch.global.dims(), "number")));
    }
    return size;
  };
  launch.offset = like_global("offset", 0);
  for (unsigned axis = 0; axis < launch.offset.dims(); ++axis) {
    if (launch.offset[axis] > SIZE_MAX - launch.global[axis])
      scope.at("offset").reject("with the global size it passes the largest id");
  }
  launch.baseline = like_global("baseline", 1);
  if (const auto fit = scope.find("fit")) launch.fit = fit->name<Fit>();
  if (const auto candidates = scope.find("candidates")) {
    for (const Field& field : candidates->elements()) launch.candidates.push_back(field.size());
  }
  // A captured launch is exempt: it ran, so its device allows non-uniform work-groups.
  if (!launch.captured && launch.fit == Fit::exact && !launch.baseline.is_null() &&
      !divides(launch.baseline, launch.global)) {
    scope.at("baseline").reject("it does not divide the global size " + launch.global.text());
  }
}

void read_geometry(const Scope& scope, Launch& launch) {
  const auto forbid = [&](std::initializer_list<std::string_view> keys, std::string_view why) {
    for (const std::string_view key : keys) {
      if (const auto field = scope.find(key)) field->reject(why);
    }
  };
  if (!scope.find("parameters")) {
    forbid({"local"}, "without parameters, the caller's own size is called baseline");
    forbid({"problem", "constraints", "reference"}, "this needs the field parameters");
    if (!scope.find("alternatives"))
      forbid({"tolerance"}, "this needs the field parameters, or alternatives");
    return read_range(scope, launch);
  }
  forbid({"baseline", "offset", "fit", "candidates"},
         "this does not go with parameters; see local and reference");
  read_space([&](std::string_view key,
                 bool is_required) { return is_required ? scope.at(key) : scope.find(key); },
             launch);
}

Work read_work(const Scope& scope, const Launch& launch) {
  Work work;
  if (const auto flops = scope.find("flops")) work.flops = static_cast<double>(flops->whole());
  // Unless the file says otherwise, each byte is taken to be read or written once.
  for (const Memory& memory : launch.memory) work.traffic += memory.size;
  if (const auto traffic = scope.find("traffic")) work.traffic = {traffic->whole(1)};
  return launch.captured ? Work{} : work;
}

class WorkloadReader {
 public:
  explicit WorkloadReader(const fs::path& folder) : folder_(fs::absolute(folder)) {}

  Launch read(const Field& own, const Field& top) {
    const Scope scope(own, top);
    Launch launch;
    if (const auto captured = scope.find("captured")) launch.captured = read_provenance(*captured);
    launch.program = read_program(scope, launch.captured.has_value());
    if (launch.captured && !scope.find("kernel")) return launch;
    launch.kernel = scope.at("kernel").text();
    if (launch.kernel.empty()) scope.at("kernel").reject("expected the kernel's name");
    if (const auto type = scope.find("only_for")) launch.only_for = type->name<DeviceType>();
    read_geometry(scope, launch);
    read_arguments(scope.at("args"), scope.find("memory"), folder_, launch);
    launch.work = read_work(scope, launch);
    return launch;
  }

 private:
  std::shared_ptr<const ProgramSpec> read_program(const Scope& scope, bool captured) {
    ProgramSpec spec{.options = scope.text("options")};
    for (const CodeKind kind : {CodeKind::binary, CodeKind::il}) {
      const auto field = scope.find(name_of(kind));
      if (!field) continue;
      if (scope.find("source") || spec.kind != CodeKind::source) {
        field->reject("give only one of source, binary and il");
      }
      spec.kind = kind;
    }
    const Field name = scope.at(name_of(spec.kind));
    const fs::path file = folder_ / name.text();
    const std::string directory = scope.text("directory");
    spec.directory = directory.empty() ? file.parent_path() : folder_ / directory;
    if (const std::string root = scope.text("root"); !root.empty()) {
      spec.root = (folder_ / root).lexically_normal();
      spec.directory = spec.root + directory;
    }
    const auto link = scope.find("link");
    if (link) spec.linking = read_linking(*link);
    auto& known = programs_[Hasher()
                                .add(file.native())
                                .add(name_of(spec.kind))
                                .add(spec.options)
                                .add(spec.directory)
                                .add(spec.root)
                                .add(link ? dump(link->json()) : "")
                                .finish()];
    if (known) return known;
    spec.code = name.blame([&] { return code_of(file, captured); });
    return known = std::make_shared<const ProgramSpec>(std::move(spec));
  }

  // Each file is held once, however many launches and spellings of its path there are.
  SharedText code_of(const fs::path& file, bool captured) {
    std::error_code absent;
    const std::pair key{fs::weakly_canonical(file, absent), captured};
    if (const auto found = codes_.find(key); found != codes_.end()) return found->second;
    if (fs::exists(file) && !fs::is_regular_file(file)) fail("{} is not a file", file.string());
    std::string code = read_file(file, largest_code);
    if (code.empty()) fail("{} is empty", file.string());
    // Editors add this byte-order mark, and drivers that put a header before the source fail on it.
    if (!captured && code.starts_with("\xef\xbb\xbf")) code.erase(0, 3);
    return codes_[key] = std::move(code);
  }

  fs::path folder_;
  std::map<std::pair<fs::path, bool>, SharedText> codes_;
  std::map<std::string, std::shared_ptr<const ProgramSpec>> programs_;
};

void check_keys(const Field& field, bool is_top) {
  field.only({"source",      "binary",     "il",        "options",   "directory",    "kernel",
              "global",      "baseline",   "offset",    "args",      "memory",       "only_for",
              "fit",         "candidates", "flops",     "traffic",   "parameters",   "problem",
              "constraints", "local",      "reference", "tolerance", "root",         "captured",
              "launches",    "version",    "link",      "operation", "alternatives", "outputs"});
  for (const char* key : {"launches", "version", "operation", "alternatives", "outputs"}) {
    if (!is_top && field.find(key)) field.at(key).reject("this belongs at the top of the file");
  }
}

std::vector<Launch> read_alternatives(const Field& top, WorkloadReader& reader) {
  constexpr size_t most_launches = 64;
  if (top.find("launches"))
    top.at("launches").reject("this does not go with alternatives, each of which lists its own");
  PartOf part{top.at("operation").text()};
  if (const auto tolerance = top.find("tolerance")) part.tolerance = read_tolerance(*tolerance);
  std::set<std::string> outputs;
  for (const Field& name :
       top.find("outputs") ? top.at("outputs").elements() : std::vector<Field>{})
    outputs.insert(name.text());
  for (const std::string& name : outputs) top.at("memory").at(name);

  std::vector<Launch> launches;
  for (const auto& [name, list] : top.at("alternatives").members()) {
    part.alternative = name;
    if (list.json().empty()) list.reject("expected a launch, or an array of them");
    for (const Field& own : list.json().is_array() ? list.elements() : std::vector{list}) {
      if (launches.size() == most_launches)
        list.reject(fmt::format("an operation has at most {} launches", most_launches));
      check_keys(own, false);
      if (own.find("memory"))
        own.at("memory").reject("alternatives share the memory at the top of the file");
      Launch& launch = launches.emplace_back(reader.read(own, top));
      if (launch.space || launch.captured)
        own.reject("an alternative cannot have parameters, or be a capture");
      launch.part_of = part;
      for (Memory& memory : launch.memory)
        memory.is_scratch = !outputs.empty() && !outputs.contains(memory.name);
    }
  }
  if (launches.empty()) top.at("alternatives").reject("there are none");
  return launches;
}

}  // namespace

std::vector<Launch> parse_workload(std::string_view text, const fs::path& folder) {
  Json document = parse_document(text);
  if (document.contains("ConfigurationSpace")) document = workload_of_t1(Field(document), folder);
  const Field top(document);
  if (const auto version = top.find("version"); version && version->whole(1) > format_version) {
    version->reject("this file is from a newer lwstune; upgrade to read it");
  }
  check_keys(top, true);
  WorkloadReader reader(folder);
  if (top.find("alternatives") || top.find("operation") || top.find("outputs"))
    return read_alternatives(top, reader);
  const auto list = top.find("launches");
  if (!list) return {reader.read(top, top)};
  std::vector<Launch> launches;
  // Each launch gets a copy of what it takes from the top, so that counts once for each.
  const size_t inherited = dump(document).size() - dump(list->json()).size();
  if (list->json().size() * inherited > largest_expansion.count)
    list->reject(fmt::format(
        "with the fields at the top written out for each, they are over the limit of {}",
        format_bytes(largest_expansion)));
  for (const Field& own : list->elements()) {
    check_keys(own, false);
    launches.push_back(reader.read(own, top));
  }
  if (launches.empty()) list->reject("there are none");
  return launches;
}

std::vector<Launch> read_workload(const fs::path& file) {
  const std::string text = read_file(file, largest_workload);
  try {
    return parse_workload(text, fs::absolute(file).parent_path());
  } catch (const Error& error) {
    if (const std::string_view kind = kind_of_json(text);
        !kind.empty() && kind != workload_kind && kind != t1_kind)
      fail("{} is not a workload file, but {}", file.string(), kind);
    fail("{}: {}", file.string(), error.what());
  }
}

std::vector<fs::path> workload_files(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
    const fs::path& file = entry->path();
    // Skip hidden files, such as the copies that editors and archivers leave beside a file.
    const bool hidden = file.filename().native().starts_with('.');
    if (hidden) entry.disable_recursion_pending();
    if (!hidden && entry->is_regular_file() && lowercase(file.extension().native()) == ".json") {
      files.push_back(file);
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace lwstune
