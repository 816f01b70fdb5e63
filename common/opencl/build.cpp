#include "common/opencl/build.hpp"

#include <algorithm>

#include "common/files.hpp"
#include "common/source_text.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

Handle<cl_program> load(cl_context context, cl_device_id device, const ProgramSpec& program) {
  const char* text = program.code->data();
  const size_t size = program.code->size();
  if (program.kind == CodeKind::source) {
    return create("load a source", api.clCreateProgramWithSource, context, 1U, &text, &size);
  }
  if (program.kind == CodeKind::il) {
    if (api.clCreateProgramWithIL == nullptr) fail("this OpenCL loader cannot load IL");
    return create("load IL", api.clCreateProgramWithIL, context, text, size);
  }
  const auto* bytes = reinterpret_cast<const unsigned char*>(text);
  return create("load a binary", api.clCreateProgramWithBinary, context, 1U, &device, &size, &bytes,
                nullptr);
}

void check_build(cl_int error, cl_program program, cl_device_id device) {
  if (error == CL_SUCCESS) return;
  const Answer log = program != nullptr
                         ? ask(api.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG)
                         : Answer{};
  fail<BuildError>("{}\n{}", error_name(error), trimmed(log.value.substr(0, log.value.find('\0'))));
}

std::vector<Handle<cl_program>> compile_units(cl_context context, cl_device_id device,
                                              ProgramSpec program) {
  Linking linking = program.linking.value_or(Linking{});
  std::vector<Handle<cl_program>> owners;
  std::vector<cl_program> headers;
  std::vector<const char*> names;
  for (const auto& [name, text] : linking.headers) {
    headers.push_back(owners.emplace_back(load(context, device, {.code = text})).get());
    names.push_back(name.c_str());
  }
  linking.others.insert(linking.others.begin(), {program.code, program.options});
  std::vector<Handle<cl_program>> units;
  for (const auto& [code, options] : linking.others) {
    program.code = code;
    program.options = options;
    cl_program unit = units.emplace_back(load(context, device, program)).get();
    check_build(api.clCompileProgram(unit, 1, &device, options_for_driver(program).c_str(),
                                     static_cast<cl_uint>(headers.size()),
                                     headers.empty() ? nullptr : headers.data(),
                                     names.empty() ? nullptr : names.data(), nullptr, nullptr),
                unit, device);
  }
  return units;
}

Handle<cl_program> link(cl_context context, cl_device_id device, const ProgramSpec& program) {
  const std::vector<Handle<cl_program>> owners = compile_units(context, device, program);
  std::vector<cl_program> units(owners.size());
  std::ranges::transform(owners, units.begin(), &Handle<cl_program>::get);
  cl_int error = CL_SUCCESS;
  Handle linked(api.clLinkProgram(context, 1, &device, program.linking->options.c_str(),
                                  static_cast<cl_uint>(units.size()), units.data(), nullptr,
                                  nullptr, &error));
  check_build(error, linked.get(), device);
  return linked;
}

}  // namespace

std::string options_for_driver(const ProgramSpec& program) {
  std::string options = program.options;
  if (program.root.empty()) return options;
  size_t at = 0;
  for (const std::string& folder : include_folders(program.options)) {
    at = options.find(folder, options.find("-I", at));
    if (at == std::string::npos) break;
    // A relative path, since the root's may contain spaces, which drivers parse differently.
    const std::string up = fs::path(program.root).lexically_relative(program.directory);
    if (folder.starts_with('/')) options.insert(at, up);
    at += folder.size() + (folder.starts_with('/') ? up.size() : 0);
  }
  return options;
}

Handle<cl_program> build(cl_context context, cl_device_id device, const ProgramSpec& program) {
  if (program.linking) return link(context, device, program);
  Handle<cl_program> built = load(context, device, program);
  check_build(api.clBuildProgram(built.get(), 1, &device, options_for_driver(program).c_str(),
                                 nullptr, nullptr),
              built.get(), device);
  return built;
}

void compile(cl_context context, cl_device_id device, const ProgramSpec& program) {
  compile_units(context, device, program);
}

Handle<cl_program> build_afresh(cl_context context, cl_device_id device, ProgramSpec program) {
  // NVIDIA's compile cache misses changes to headers, so append the program id, which hashes them.
  const Identity identity = identify(program);
  if (!identity.headers.empty()) program.code = *program.code + "\n\n// " + identity.id.text + '\n';
  return build(context, device, program);
}

std::string read_binary(cl_program program, cl_device_id device) {
  const auto devices = info_list<cl_device_id>(api.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  const auto own =
      static_cast<size_t>(std::find(devices.begin(), devices.end(), device) - devices.begin());
  // Allocate for every device, since not all drivers accept a null pointer to skip one.
  std::vector<std::string> binaries;
  for (const size_t size :
       info_list<size_t>(api.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES))
    binaries.emplace_back(size, '\0');
  // PoCL lists a sub-device's parent in its place.
  const size_t at = binaries.size() == 1 ? 0 : own;
  if (at >= binaries.size() || binaries[at].empty()) fail("the driver gives no binary");
  std::vector<char*> targets(std::max(devices.size(), binaries.size()));
  for (size_t index = 0; index < binaries.size(); ++index) targets[index] = binaries[index].data();
  check(api.clGetProgramInfo(program, CL_PROGRAM_BINARIES, targets.size() * sizeof(char*),
                             targets.data(), nullptr),
        "read a binary");
  return binaries[at];
}

}  // namespace lwstune
