#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/kernel_analysis.hpp"
#include "common/opencl/opencl.hpp"
#include "common/opencl/program_id.hpp"
#include "common/outline.hpp"
#include "common/program.hpp"
#include "tuner/analysis/poison.hpp"

namespace lwstune {

// Whether the driver's clCompileProgram reports a source's errors, as it need not until the link.
// Some drivers print the error that this provokes.
bool compiling_finds_errors(cl_context context, cl_device_id device);

// Proves with the device's own compiler that a kernel uses nothing that would show certain facts.
// It compiles the functions that the kernel reaches, with every such name poisoned (defined as a
// macro that is a compile error): if that compiles, the kernel uses none of them.
class Analyzer {
 public:
  // With `only_compiles` nothing is linked; see `compiling_finds_errors`.
  Analyzer(cl_context context, cl_device_id device, const ProgramSpec& program,
           const Identity& identity, bool only_compiles = false);

  // Either all of the facts are ruled out, and maybe more, or none is. Where the proof takes a
  // whole build, the answer has the kernel's parameters too, which spares another.
  KernelAnalysis analyze(const std::string& kernel, const Facts& facts);
  // Whether `analyze` is expected to find a forbidden name. This is a guess without a build, which
  // may overlook a name or see one in a dead branch.
  bool looks_hopeless(const std::string& kernel, const Facts& facts);
  // Whether the kernel seems to reach the name.
  bool mentions(const std::string& kernel, const std::string& name) const;

  // The source that a copy of the kernel is made from: the functions that it reaches. Nothing
  // unless `facts_against_copy` are ruled out, and the source leaves the work-item functions as
  // they are.
  std::optional<std::string> own_part(const std::string& kernel);
  // A source with the same kernels and parameters that builds quickly, if one can be made.
  std::optional<std::string> signatures() const;

 private:
  // The outcome of one build with poisoned names.
  struct Proof {
    bool holds = false;
    Facts facts;
    std::vector<std::string> names;  // The poisoned names that the compiler complained of.
    std::map<std::string, std::vector<Parameter>> parameters;  // By kernel, if it was linked.
  };

  Proof try_to_build(const ProgramSpec& spec) const;
  // Builds the cut source with its names poisoned, unless the same text was built before.
  const Proof& build_poisoned(const Cut& cut, const Facts& facts);
  const Proof& build_reached(const Names& reached, const Facts& facts);
  // Grows `roots` by the functions that turn out to be called, or empties it if the whole source
  // was built.
  const Proof& find_own_proof(Names& roots, const Facts& facts);
  const Proof& find_proof(const std::string& kernel, const Facts& facts);
  Facts facts_in(const Names& names) const;
  const Names& harmless_looking(const Facts& facts);
  bool may_depend_on_version() const;

  cl_context context_;
  cl_device_id device_;
  bool only_compiles_;
  ProgramSpec program_;
  ProgramId id_;
  Cut whole_;
  Forbidden forbidden_;
  std::map<Fact, std::string> tampered_;
  bool tampers_with_ids_ = false;
  bool mentions_version_ = false;
  std::optional<KernelAnalysis> refusal_;  // Set if no kernel of the program can be analysed.
  std::optional<Outline> outline_;
  std::map<Facts, Names> harmless_looking_;
  std::map<Facts, const Proof*> shared_proofs_;
  std::map<std::string, Proof> answers_;  // By the digest of the text that was built.
};

}  // namespace lwstune
