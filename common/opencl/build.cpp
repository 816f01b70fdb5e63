#include "common/opencl/build.hpp"

#include <algorithm>

#include "common/files.hpp"
#include "common/opencl/source_text.hpp"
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
  Handle<cl_program> built = load(context, device, program);
  const cl_int error = api.clBuildProgram(built.get(), 1, &device,
                                          options_for_driver(program).c_str(), nullptr, nullptr);
  if (error != CL_SUCCESS) {
    const Answer log = ask(api.clGetProgramBuildInfo, built.get(), device, CL_PROGRAM_BUILD_LOG);
    fail<BuildError>("{}\n{}", error_name(error),
                     trimmed(log.value.substr(0, log.value.find('\0'))));
  }
  return built;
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
