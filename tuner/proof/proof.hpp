#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/program.hpp"
#include "core/reason.hpp"
#include "runtime/opencl.hpp"
#include "runtime/program_id.hpp"
#include "tuner/proof/outline.hpp"

namespace lwstune {

struct Proof {
  Reason reason = Reason::none;  // `none` if the kernel is shape-free.
  std::string construct;         // What was found, if the compiler said.
  Handle<cl_program> program;    // When cleared: has the kernel, with its argument info.
};

// Asks the device's own compiler whether a program's kernels are shape-free, by building what each
// reaches with every group construct poisoned. Unknown counts as not shape-free.
class Prover {
 public:
  Prover(cl_context context, cl_device_id device, const ProgramSpec& program,
         const Identity& identity);

  // The answer lasts as long as the prover.
  const Proof& prove(const std::string& kernel);

 private:
  const Proof& ask(const Cut& cut);
  Names harmless_looking_kernels() const;

  cl_context context_;
  cl_device_id device_;
  ProgramId id_;
  std::string options_;
  Cut whole_;
  Names forbidden_;
  std::optional<Proof> refusal_;  // Holds for every kernel, without a build.
  std::optional<Outline> outline_;
  Names harmless_looking_;
  std::map<std::string, Proof> answers_;  // By the digest of the text that was built.
};

}  // namespace lwstune
