#pragma once

#include <map>

#include "tuner/worker/tuning_job.hpp"

namespace lwstune {

// Analyses, searches, verifies and confirms launches on one device, in this process.
class Engine {
 public:
  explicit Engine(Device device, StepCallback on_step = {}, BuildElsewhere build_elsewhere = {});
  using HostPrograms = std::function<cl_program(const ProgramId&)>;  // Null for one not built.
  // For the library, which tunes in the host's own process and context.
  Engine(Device device, cl_context context, HostPrograms host_programs);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  const DeviceFacts& device() const { return work_.measurement.device().facts; }

  // The launches are one configuration with different arguments, or a rule's spread of global work
  // sizes. Throws only DeviceLost.
  Tuning tune(const std::vector<Launch>& launches, const Request& request);

  // Screens the alternatives that these launches are parts of, and tunes the promising ones. Throws
  // SkipLaunch if the first alternative cannot be replayed.
  Chosen choose(std::vector<Launch> launches, std::vector<Request> requests);

  // Builds a program's binary for the store. Runs each winner first, since some drivers add the
  // code for each local work size that has run to the binary.
  Binary take_binary(const ProgramSpec& spec, const ProgramId& id,
                     const std::vector<std::pair<Launch, Candidate>>& winners);
  // Only builds it.
  Binary build_binary(const ProgramSpec& spec) const;

 private:
  KnownProgram& program_of(const ProgramSpec& spec);
  void check_unchanged(const ProgramSpec& spec, const Identity& known, const ProgramId& id);

  DeviceWork work_;
  HostPrograms host_programs_;
  std::map<ProgramId, KnownProgram> programs_;
  bool has_stale_programs_ = false;  // One may have been built from other text than its id says.
};

}  // namespace lwstune
