#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

namespace lwstune {

// Each benchmark program defines this. `operands` are the arguments that Google Benchmark left.
void add_benchmarks(const std::vector<std::string>& operands);

benchmark::internal::Benchmark* add(const std::string& name,
                                    const std::function<void(benchmark::State&)>& body);

// For a body that keeps its own time and leaves its figures in counters.
inline void add_once(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  add(name, [body](benchmark::State& state) {
    while (state.KeepRunning()) continue;
    body(state);
  })->Iterations(1);
}

}  // namespace lwstune
