#pragma once

#include <map>
#include <set>

#include "tuner/analysis/analyzer.hpp"
#include "tuner/analysis/type_names.hpp"
#include "tuner/measure/replay.hpp"
#include "tuner/search/pick_winner.hpp"
#include "tuner/worker/request.hpp"

namespace lwstune {

// Analyses, searches, verifies and confirms launches on one device, in this process.
class Engine {
 public:
  explicit Engine(Device device, StepCallback on_step = {});
  // For the library, which tunes in the host's own process and context.
  Engine(Device device, cl_context context);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  const DeviceFacts& device() const { return measurement_.device().facts; }

  // The launches are one configuration with different arguments. Throws only DeviceLost.
  Tuning tune(const std::vector<Launch>& launches, const Request& request);

  // Builds a program's binary for the store. Runs each winner first, since some drivers add the
  // code for each local work size that has run to the binary.
  Binary take_binary(const ProgramSpec& spec, const ProgramId& id,
                     const std::vector<std::pair<Launch, Candidate>>& winners);

 private:
  // What is cached for one program between calls of `tune`.
  struct Program {
    Identity identity;
    CandidatePrograms builds;
    std::map<Facts, Analyzer> analyzers;
    std::set<std::pair<std::string, Candidate>> launched;
    std::optional<TypeNames> type_names;
  };

  // One call of `tune`.
  struct Job {
    std::vector<Launch> launches;  // The one that is searched comes first.
    const Request& request;
    Program& program;
    Tuning& tuning;
    Clock::time_point deadline;
    std::vector<Elements> types{};  // Of each argument.

    const Launch& first() const { return launches.front(); }
  };

  Program& program_of(const ProgramSpec& spec);
  PreparedLaunch prepare(Program& program, const Launch& launch);
  bool rules_out(Job& job, const Facts& facts);
  bool may_split(Job& job);
  void admit(Job& job);
  void read_signature(Job& job);
  SearchResult recheck(Job& job, const Problem& problem, Meter& meter);
  SearchResult search_all(Job& job, Problem problem, Meter& meter);
  std::optional<SearchResult> find_winner(Job& job);
  void check_other_arguments(Job& job, const Candidate& winner);
  bool replay_varied(Job& job, const Launch& varied, const Candidate& winner);
  void check_varied_inputs(Job& job, const Launch& launch, const Candidate& winner);
  void check_unchanged(const ProgramSpec& spec, const ProgramId& id);
  void take_variant_binary(Job& job);
  void run(Job& job);

  MeasurementContext measurement_;
  Phases phases_;  // Of the current job.
  std::map<ProgramId, Program> programs_;
  bool has_stale_programs_ = false;  // One may have been built from other text than its id says.
};

}  // namespace lwstune
