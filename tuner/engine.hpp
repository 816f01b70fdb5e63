#pragma once

#include <map>
#include <set>

#include "core/result.hpp"
#include "tuner/measure/replay.hpp"
#include "tuner/proof/proof.hpp"
#include "tuner/request.hpp"

namespace lwstune {

// Proves, searches, verifies and confirms launches on one device, in this process.
class Engine {
 public:
  // `herald` hears of each launch, and `on_build` of each wait for the compiler.
  explicit Engine(Device device, Herald herald = {}, std::function<void()> on_build = {});
  // In somebody else's process and context, where a compiler's complaints would be seen.
  Engine(Device device, cl_context context);

  const DeviceFacts& device() const { return bench_.device().facts; }

  // The launches are one configuration with different scalars. Throws only DeviceLost.
  Tuning tune(const std::vector<Launch>& launches, const Request& request);

  // Runs each launch at its size first, since some drivers add that size's code to the binary.
  Binary take_binary(const ProgramSpec& spec, const std::vector<std::pair<Launch, Size>>& winners);

 private:
  struct Program {
    Identity identity;
    Handle<cl_program> built;
    std::string failure;
    Duration build_time{};
    std::map<Claim, Prover> provers;
    std::set<std::pair<std::string, Size>> launched;
  };

  Program& program_of(const ProgramSpec& spec);
  Clearance prove(Program& program, const Launch& launch, Claim claim, Tuning& tuning);
  void admit(Program& program, const Launch& launch, const Request& request, Tuning& tuning);
  bool can_split(Program& program, const Launch& launch, Tuning& tuning);
  void tune_sizes(const std::vector<Launch>& launches, const Request& request, Tuning& tuning);
  void sweep(Program& program, const Launch& launch, const Request& request, Tuning& tuning);
  void hold_elsewhere(const Program& program, const Launch& launch, Tuning& tuning);

  Workbench bench_;
  Herald herald_;
  std::function<void()> on_build_;

  std::map<ProgramId, Program> programs_;
  Clock::time_point deadline_;
};

}  // namespace lwstune
