#pragma once

#include <shared_mutex>

#include "tuner/library/programs.hpp"
#include "tuner/library/registered_kernel.hpp"

namespace lwstune {

// Kernels by name, each with what the stores know of it.
class Registry {
 public:
  Registry(TunerState& state, Programs& programs) : state_(state), programs_(programs) {}

  void add(const KernelSpec& spec, const Words& words = {});
  void add_file(const std::string& path);
  // Throws for an unknown name.
  std::shared_ptr<RegisteredKernel> find(std::string_view name) const;
  std::vector<std::shared_ptr<RegisteredKernel>> all() const;

  // Loads the kernel's stored results into its plans.
  void read_stores(RegisteredKernel& entry);
  // Makes a result the final plan of its configuration.
  const Plan* learn(RegisteredKernel& entry, const Result& result) const;

  // Whether a lookup may return the plan: it is final, or was searched at the kernel's level.
  bool is_good_enough(const RegisteredKernel& entry, const Plan& plan) const;

  // The tuned parameters, or with `nearest` those of the nearest problem that are valid here.
  std::optional<Values> parameters(RegisteredKernel& entry, const Size& problem) const;
  std::shared_ptr<const BuiltVariant> variant(RegisteredKernel& entry, const Size& problem);

 private:
  std::shared_ptr<RegisteredKernel> make_entry(Launch launch, const ProgramSpec& to_build,
                                               const Terms& terms,
                                               const std::string& unused_preamble);
  void add(const std::string& name, const Launch& launch, const Terms& terms,
           const std::string& unused_preamble);

  TunerState& state_;
  Programs& programs_;
  mutable std::shared_mutex mutex_;
  std::map<std::string, std::shared_ptr<RegisteredKernel>, std::less<>> entries_;
};

}  // namespace lwstune
