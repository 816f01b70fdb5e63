#pragma once

#include <map>
#include <vector>

#include "common/opencl/program_id.hpp"

namespace lwstune {

// The ids of a program and its kernels. A kernel's id covers only what can affect its code, so its
// results outlast an edit elsewhere in the program.
class KernelIds {
 public:
  // For a program whose source is not known.
  explicit KernelIds(const ProgramId& program = {}) : program_(program), old_program_(program) {}
  // `macros` are those that its variants add; see `parameter_macros`.
  KernelIds(const ProgramSpec& program, const Identity& identity,
            std::vector<std::string> macros = {});

  const ProgramId& program() const { return program_; }
  const ProgramId& old_program() const { return old_program_; }
  void set_old_program(ProgramId id) { old_program_ = std::move(id); }

  CodeIds of(std::string_view kernel) const;
  // Those of all kernels, or of only one. None is empty.
  std::vector<KernelId> all(std::string_view only = {}) const;

 private:
  ProgramId program_;
  ProgramId old_program_;
  KernelId whole_;  // For kernels that cannot be told from the rest.
  std::map<std::string, KernelId, std::less<>> own_;
};

}  // namespace lwstune
