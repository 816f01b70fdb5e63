// An ordinary user of CLBlast: clblast_gemm [N [RUNS]] multiplies two N x N matrices, and prints a
// checksum and the median wall time of a run.
#include <cstdio>

#include "bench/clhpp.hpp"

#include <clblast_c.h>

#include "common/landscape.hpp"

int main(int argc, char** argv) try {
  using namespace lwstune;
  const size_t n = argc > 1 ? std::stoul(argv[1]) : 256;
  const size_t runs = argc > 2 ? std::stoul(argv[2]) : 1;
  const cl::Device device = chosen_cl_device();
  const cl::Context context(device);
  cl::CommandQueue queue(context, device);

  std::vector<float> numbers(n * n);
  for (size_t at = 0; at < numbers.size(); ++at) numbers[at] = static_cast<float>(at % 7);
  const size_t size = numbers.size() * sizeof(float);
  const auto matrix = [&] {
    return cl::Buffer(context, CL_MEM_COPY_HOST_PTR, size, numbers.data());
  };
  const std::array all{matrix(), matrix(), matrix()};
  std::vector<Duration> times;
  while (times.size() < runs) {
    const Clock::time_point start = Clock::now();
    check(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 1,
                       all[0](), 0, n, all[1](), 0, n, 0, all[2](), 0, n, &queue(), nullptr),
          "multiply");
    queue.finish();
    times.push_back(Clock::now() - start);
  }
  queue.enqueueReadBuffer(all[2], CL_TRUE, 0, size, numbers.data());
  fmt::print("{}\n", digest({reinterpret_cast<const char*>(numbers.data()), size}));
  fmt::print(stderr, "{}\n", format_duration(median(times)));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
