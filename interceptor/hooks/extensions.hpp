// Hooks for the functions that are in no dispatch table.
#pragma once

#include <array>
#include <atomic>
#include <string_view>

#include "common/opencl/opencl.hpp"

namespace lwstune {

// The function to give a host that has asked for an extension's: `function` itself, or its hook.
void* hooked_extension(const char* name, void* function);

// What the host has set with clSetPerfHintQCOM for the queue's context, if anything.
Properties later_hints(cl_command_queue queue);

// Each platform has its own function of one name, so `Hook` takes that as its first parameter.
template <auto Hook>
struct ExtensionHook;
template <class Return, class... Args, Return (*Hook)(Return (*)(Args...), Args...)>
struct ExtensionHook<Hook> {
  static void* over(void* function) {
    constexpr std::array entries{enter<0>, enter<1>, enter<2>, enter<3>};
    for (size_t slot = 0; slot < entries.size(); ++slot) {
      void* known = nullptr;
      if (functions[slot].compare_exchange_strong(known, function) || known == function)
        return reinterpret_cast<void*>(entries[slot]);
    }
    return function;
  }

 private:
  template <size_t Slot>
  static Return enter(Args... args) {
    return Hook(reinterpret_cast<Return (*)(Args...)>(functions[Slot].load()), args...);
  }
  static inline constinit std::array<std::atomic<void*>, 4> functions{};
};

}  // namespace lwstune
