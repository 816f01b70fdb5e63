#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/kernel_analysis.hpp"
#include "common/opencl/opencl.hpp"
#include "common/opencl/program_id.hpp"
#include "common/program.hpp"
#include "tuner/analysis/outline.hpp"

namespace lwstune {

// Proves with the device's own compiler that a kernel uses nothing that would show one of `facts`.
// It builds the functions that the kernel reaches, with every such name poisoned (defined as a
// macro that is a compile error): if that compiles, the kernel uses none of them.
class Analyzer {
 public:
  Analyzer(cl_context context, cl_device_id device, const ProgramSpec& program,
           const Identity& identity, Facts facts);

  // One build tests all of the facts, so either all are ruled out or none is.
  KernelAnalysis analyze(const std::string& kernel);

  // Whether `analyze` is expected to find a forbidden name. This is a guess without a build, which
  // may overlook a name or see one in a dead branch.
  bool looks_hopeless(const std::string& kernel) const;

 private:
  // The outcome of one build with poisoned names.
  struct Proof {
    Handle<cl_program> program;      // Null if the build failed. Built with argument info.
    std::vector<std::string> names;  // The poisoned names that the compiler complained of.
  };

  // Builds the cut source with its names poisoned, unless the same text was built before.
  const Proof& build_poisoned(const Cut& cut);
  const Proof& find_proof(const std::string& kernel);
  Names harmless_looking_kernels() const;

  cl_context context_;
  cl_device_id device_;
  ProgramId id_;
  std::string options_;
  Cut whole_;
  Facts facts_;
  Forbidden forbidden_;
  Names poisoned_;
  std::optional<KernelAnalysis> refusal_;  // Set if no kernel of the program can be analysed.
  std::optional<Outline> outline_;
  Names harmless_looking_;
  std::map<std::string, Proof> answers_;  // By the digest of the text that was built.
};

}  // namespace lwstune
