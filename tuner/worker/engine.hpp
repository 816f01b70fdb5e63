#pragma once

#include <map>
#include <set>

#include "tuner/analysis/analyzer.hpp"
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
  Binary take_binary(const ProgramSpec& spec,
                     const std::vector<std::pair<Launch, Candidate>>& winners);

 private:
  // What is cached for one program between calls of `tune`.
  struct Program {
    Identity identity;
    CandidatePrograms builds;
    std::map<Facts, Analyzer> analyzers;
    std::set<std::pair<std::string, Candidate>> launched;
  };

  // One call of `tune`.
  struct Job {
    const std::vector<Launch>& launches;
    const Request& request;
    Program& program;
    Tuning& tuning;
    Clock::time_point deadline;

    const Launch& first() const { return launches.front(); }
  };

  Program& program_of(const ProgramSpec& spec);
  PreparedLaunch prepare(Program& program, const Launch& launch);
  bool rules_out(Job& job, const Facts& facts);
  bool may_split(Job& job);
  void admit(Job& job);
  SearchResult recheck(Job& job, const Problem& problem, Meter& meter);
  SearchResult search_all(Job& job, Problem problem, Meter& meter);
  SearchResult find_winner(Job& job);
  void check_other_arguments(Job& job, const Candidate& winner);
  void take_variant_binary(Job& job);
  void run(Job& job);

  MeasurementContext measurement_;
  Phases phases_;  // Of the current job.
  std::map<ProgramId, Program> programs_;
};

}  // namespace lwstune
