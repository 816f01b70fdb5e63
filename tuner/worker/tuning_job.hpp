#pragma once

#include <set>

#include "common/skip_launch.hpp"
#include "tuner/analysis/analyzer.hpp"
#include "tuner/analysis/type_names.hpp"
#include "tuner/measure/replay.hpp"
#include "tuner/worker/request.hpp"
#include "tuner/worker/varied_inputs.hpp"

namespace lwstune {

// What is kept for one program between jobs.
struct KnownProgram {
  Identity identity;
  CandidatePrograms builds;
  std::optional<Analyzer> analyzer;
  Handle<cl_program> signatures;  // A build with argument info.
  std::set<std::pair<std::string, Candidate>> launched;
  std::optional<TypeNames> type_names;
};

// How often in a row a kernel's searches have tried a rewrite in vain.
struct Losses {
  int unroll = 0;
  int items = 0;
};

// What is kept for one device between jobs.
struct DeviceWork {
  MeasurementContext measurement;
  Phases phases;  // Of the current job.
  VariedContents varied_contents;
  std::optional<bool> compiling_finds_errors;
  std::map<std::string, Losses> losses;  // By kernel.
};

// Adds the time of its scope to one phase, less the time that nested timers have already counted.
class PhaseTimer {
 public:
  PhaseTimer(Phases& phases, Duration Phases::*phase) : phases_(phases), phase_(phase) {}
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;
  ~PhaseTimer() { phases_.*phase_ += Clock::now() - start_ - (phases_.total() - before_); }

 private:
  Phases& phases_;
  Duration Phases::*phase_;
  Duration before_ = phases_.total();
  Clock::time_point start_ = Clock::now();
};

// The tuning of one configuration, with what each of its steps needs.
class TuningJob {
 public:
  TuningJob(DeviceWork& own_work, KnownProgram& own_program, const Request& own_request,
            std::vector<Launch> own_launches);

  const Launch& first() const { return launches.front(); }
  const DeviceFacts& device() const { return work.measurement.device().facts; }
  // Throws SkipLaunch if it does not build.
  cl_program baseline_program();
  PreparedLaunch prepare(const Launch& launch);
  ReplayOptions replay_options(const Launch& launch, CandidatePrograms& programs) const;

  Analyzer& analyzer();
  // Whether all of the facts are proven false of the kernel. Compiles only if that is not yet
  // known.
  bool rules_out(const Facts& facts);
  // What each argument is made of. The first call takes a build, and checks the arguments against
  // it.
  const std::vector<Elements>& types();

  DeviceWork& work;
  KnownProgram& program;
  const Request& request;
  std::vector<Launch> launches;  // Heaviest first.
  const Clock::time_point deadline = Clock::now() + request.time_left;
  KernelAnalysis analysis = request.analysis.value_or(KernelAnalysis{});

 private:
  cl_program signature_program(Handle<cl_program>& owner);

  std::optional<std::vector<Elements>> types_;
};

// Throws SkipLaunch unless the kernel may run at another local work size.
void admit(TuningJob& job, Result& result);

}  // namespace lwstune
