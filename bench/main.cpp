#include "bench/main.hpp"

#include <cstdio>
#include <exception>

benchmark::internal::Benchmark* lwstune::add(const std::string& name,
                                             const std::function<void(benchmark::State&)>& body) {
  return benchmark::RegisterBenchmark(name.c_str(), body);
}

int main(int argc, char** argv) {
  // First, so that the user's own flags win.
  std::string tabular = "--benchmark_counters_tabular=true";
  std::vector<char*> arguments(argv, argv + argc + 1);
  arguments.insert(arguments.begin() + 1, tabular.data());
  ++argc;
  benchmark::Initialize(&argc, arguments.data());
  try {
    lwstune::add_benchmarks({arguments.begin() + 1, arguments.begin() + argc});
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
