// The hook for a program that launches its kernels itself.

#pragma once

#include <chrono>
#include <functional>
#include <lwstune/types.hpp>

namespace lwstune {

struct AttachOptions {
  std::optional<std::string> store{};  // By default the command line's, as is the next.
  std::optional<std::string> shipped_store{};
  Level level = Level::normal;  // `none` only applies what is stored.
  std::chrono::nanoseconds budget = std::chrono::minutes(10);  // For each `tune_now`.
  bool specialize = false;
  bool use_service = false;  // Leaves all tuning to `lwstune serve`.
  std::function<void(Severity, std::string_view)> log{};
};

// Puts the interceptor into this process. Call it once, before OpenCL is first used and before
// other threads start. Launches then get their stored results, and the others are captured. Those
// are tuned by `tune_now`, which also runs when the process exits.
LWSTUNE_API void attach(AttachOptions options = {});

// Tunes, in another process, the captured launches that this one has waited for, and applies the
// results. No launch of yours is repeated on your memory.
LWSTUNE_API void tune_now();

}  // namespace lwstune
