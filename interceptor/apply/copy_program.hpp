#pragma once

#include <atomic>
#include <memory>

#include "common/opencl/opencl.hpp"
#include "common/result.hpp"

namespace lwstune {

// A specialized copy's stored binary, which is loaded at its first launch.
class CopyProgram {
 public:
  // `binary` is empty if the store's is missing or damaged. `result` has the copy's usage in one
  // run.
  CopyProgram(Binary binary, std::string options, const Result& result);

  // Null while another thread loads it, or loading would not be repaid. Throws, once, if it fails.
  cl_program get(cl_command_queue queue);

  // Loading a stored binary in place of a source has saved the host about this much.
  static void credit(Duration saved);
  Duration build_time() const { return binary_.build_time; }

 private:
  enum class State : uint8_t { unloaded, loading, loaded };

  Binary binary_;
  std::string options_;
  Duration saving_per_launch_;
  Duration saving_per_run_;
  Duration missed_saving_{};
  std::atomic<State> state_{};
  Handle<cl_program> program_;
  std::shared_ptr<void> context_hold_;
};

}  // namespace lwstune
