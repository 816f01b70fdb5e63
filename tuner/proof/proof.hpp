#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/clearance.hpp"
#include "core/program.hpp"
#include "runtime/opencl.hpp"
#include "runtime/program_id.hpp"
#include "tuner/proof/outline.hpp"

namespace lwstune {

enum class Claim : uint8_t {
  shape_free,
  range_free,  // Also blind to the global size and offset, so that its range can be split.
};

// Asks the device's own compiler whether a program's kernels are shape-free, by building what each
// reaches with every group construct poisoned. Unknown counts as not shape-free.
class Prover {
 public:
  Prover(cl_context context, cl_device_id device, const ProgramSpec& program,
         const Identity& identity, Claim claim = Claim::shape_free);

  Clearance prove(const std::string& kernel);
  // By the text alone, which may overlook a construct or see one in a dead branch.
  bool looks_hopeless(const std::string& kernel) const;

 private:
  struct Proof {
    Reason reason = Reason::none;
    std::string construct;
    Handle<cl_program> program;  // When cleared: has the kernel, with its argument info.
  };

  const Proof& ask(const Cut& cut);
  const Proof& find_proof(const std::string& kernel);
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
