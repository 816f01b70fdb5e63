#pragma once

#include <memory>
#include <optional>

#include "common/random.hpp"
#include "common/workload.hpp"

namespace lwstune {

// The variants of a kernel with compile-time parameters. Each combination of values, or point, has
// an index and is computed on demand, since there may be too many to list. Not thread-safe.
class Variants {
 public:
  using Index = uint64_t;

  // Throws, naming the field, for a faulty expression or constraints that leave nothing.
  explicit Variants(Launch launch);
  Variants(const Variants&) = delete;
  Variants& operator=(const Variants&) = delete;
  ~Variants();

  // The number of points, including invalid ones.
  Index count() const { return count_; }
  // The variant that is the baseline: the workload's `reference`, or else a valid point.
  Index reference() const { return reference_; }
  // Whether the point meets the constraints, its sizes are whole numbers, and its local work size
  // divides its global work size.
  bool is_valid(Index index) const;

  // The most points that a scan should look at before it gives up.
  uint64_t longest_walk() const { return longest_walk_; }

  // Notes for the writer, on variants that are left out although no constraint asks for that.
  // Throws where a size depends on how a division is read.
  std::vector<std::string> check() const;
  // Valid points, spread over the space; all of them if there are no more than `most`.
  std::vector<Index> sample(size_t most, Random& random) const;
  // The valid points that differ in one parameter.
  std::vector<Index> neighbours(Index index) const;

  // The point with these values. Nothing unless each parameter has one of its listed values.
  std::optional<Index> find(const Values& values) const;
  Values values(Index index) const;
  // The position of each parameter's value in its sorted list, scaled from 0 to 1.
  std::vector<double> ranks(Index index) const;
  // The global and local work size of a valid point.
  Shape shape(Index index) const;
  // The candidate that runs a valid point.
  Candidate candidate(Index index) const;

 private:
  class Formulas;

  std::vector<size_t> digits(Index index) const;
  // With only the parameters, so that it can be made for any point.
  Candidate candidate_values(Index index) const;
  // Sets the formulas' variables to the point's values.
  void choose(Index index) const;
  template <class Visit>
  void walk(Random& random, const Visit& visit) const;
  Index choose_reference() const;

  Launch launch_;
  std::vector<Space::Parameter> parameters_;       // With their values sorted.
  std::vector<std::vector<double>> word_numbers_;  // For each of them; empty unless it has words.
  Index count_ = 1;
  std::unique_ptr<Formulas> formulas_;
  Index reference_ = 0;
  uint64_t longest_walk_ = 0;
};

// The launch as the host made it or, for a kernel with parameters, the reference variant.
Candidate baseline_of(const Launch& launch);

// The program that the driver builds for `baseline_of(launch)`.
ProgramSpec baseline_program(const Launch& launch);

}  // namespace lwstune
