// A program that launches its own kernel, in place. Three of its lines are about lwstune.
#include <iostream>
#include <lwstune/attach.hpp>

#include "opencl.hpp"

int main() try {
  lwstune::attach();  // Before OpenCL is first used.

  const cl::Context context(example::first_device());
  const cl::CommandQueue queue(context);
  const cl::Program program(
      context,
      "kernel void grow(global int* x) { x[get_global_id(0)] += 1 + x[get_global_id(0)]; }", true);
  std::vector<int> numbers(1 << 20, 1);
  const cl::Buffer data(context, numbers.begin(), numbers.end(), false);
  cl::Kernel grow(program, "grow");
  grow.setArg(0, data);

  for (int frame = 0; frame < 10; ++frame) {
    queue.enqueueNDRangeKernel(grow, cl::NullRange, numbers.size(), 1);
    queue.finish();
    if (frame == 0) lwstune::tune_now();  // Else it is tuned at exit, for the next run.
  }
  cl::copy(queue, data, numbers.begin(), numbers.end());
  std::cout << numbers.front() << ' ' << numbers.back() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
