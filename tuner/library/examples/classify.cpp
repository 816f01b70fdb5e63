// classify KERNEL_FOLDER [SIDE [STAGES]] runs a network twice, and checks it against the CPU.
#include <array>
#include <iostream>

#include "scheduler.hpp"

namespace {

cl_device_id first_device() {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  clGetPlatformIDs(platforms.size(), platforms.data(), &count);
  for (const cl_device_type type :
       std::array<cl_device_type, 2>{CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
    for (cl_platform_id platform : platforms) {
      cl_device_id device = nullptr;
      if (platform != nullptr && clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS)
        return device;
    }
  }
  throw std::runtime_error("there is no OpenCL device");
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace example;
  if (argc < 2) throw std::runtime_error("usage: classify KERNEL_FOLDER [SIDE [STAGES]]");
  const size_t side = argc > 2 ? std::stoul(argv[2]) : 64;
  const std::vector<Layer> layers = network(side, argc > 3 ? std::stoul(argv[3]) : 2);
  const Tensor image = random_tensor(3 * side * side, 1);

  cl_device_id device = first_device();
  const std::shared_ptr<_cl_context> context(
      clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), clReleaseContext);
  const std::shared_ptr<_cl_command_queue> queue(
      lwstune::make_queue(context.get(), device, {.profiling = true}), clReleaseCommandQueue);
  lwstune::Tuner tuner(context.get(), device,
                       {.log = [](lwstune::Severity /*severity*/, std::string_view line) {
                         std::clog << line << '\n';
                       }});

  const Scheduler scheduler(context.get(), tuner, layers, image, argv[1]);
  scheduler.run(queue.get());
  for (const auto& [category, times] : scheduler.profile(queue.get()).by_category)
    std::cout << category << ": " << times.run.count() / 1000 << " us\n";

  const lwstune::Activity done = tuner.activity();
  std::cout << done.built_from_source << " built from source, " << done.built_from_binary
            << " from binaries, " << done.swept << " swept\n";
  const bool is_right = std::ranges::equal(
      scheduler.result(queue.get()), run_on_cpu(layers, image), [](float got, float wanted) {
        return std::abs(got - wanted) <= 1e-3F * (1 + std::abs(wanted));
      });
  std::cout << (is_right ? "matches the CPU\n" : "differs from the CPU\n");
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
