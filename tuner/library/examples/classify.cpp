// classify KERNEL_FOLDER [SIDE [STAGES]] runs a network twice, and checks it against the CPU.
#include <iostream>

#include "scheduler.hpp"

int main(int argc, char** argv) try {
  using namespace example;
  if (argc < 2) throw std::runtime_error("usage: classify KERNEL_FOLDER [SIDE [STAGES]]");
  const size_t side = argc > 2 ? std::stoul(argv[2]) : 64;
  const std::vector<Layer> layers = network(side, argc > 3 ? std::stoul(argv[3]) : 2);
  const Tensor image = random_tensor(3 * side * side, 1);

  const cl::Context context(first_device());
  const cl::CommandQueue queue(context, CL_QUEUE_PROFILING_ENABLE);
  lwstune::Options options;
  options.log = [](lwstune::Severity /*severity*/, std::string_view line) {
    std::clog << line << '\n';
  };
  lwstune::Tuner tuner(queue, options);

  Scheduler scheduler(context, tuner, layers, image, argv[1]);
  scheduler.run(queue);
  for (const auto& [category, times] : scheduler.profile(queue).by_category)
    std::cout << category << ": " << times.run.count() / 1000 << " us\n";

  const lwstune::Activity done = tuner.activity();
  std::cout << done.built_from_source << " built from source, " << done.built_from_binary
            << " from binaries, " << done.swept << " swept\n";
  const Tensor scores = scheduler.result(queue);
  const bool is_right = std::equal(
      scores.begin(), scores.end(), run_on_cpu(layers, image).begin(), [](float got, float wanted) {
        return std::abs(got - wanted) <= 1e-3F * (1 + std::abs(wanted));
      });
  std::cout << (is_right ? "matches the CPU\n" : "differs from the CPU\n");
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
