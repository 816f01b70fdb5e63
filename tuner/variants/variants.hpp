#pragma once

#include <memory>
#include <optional>

#include "core/random.hpp"
#include "core/workload.hpp"

namespace lwstune {

// The points of a launch's space, each known by a number. They are worked out on demand and never
// listed. Not for several threads at once.
class Variants {
 public:
  using Index = uint64_t;

  // Throws, naming the field, for a faulty expression or constraints that leave nothing.
  explicit Variants(Launch launch);
  Variants(const Variants&) = delete;
  Variants& operator=(const Variants&) = delete;
  ~Variants();

  // Valid or not.
  Index count() const { return count_; }
  Index reference() const { return reference_; }
  // Whether it meets the constraints, and has whole sizes of which the local divides the global.
  bool is_valid(Index index) const;
  // Valid points, spread over the space; all of them if there are no more than `most`.
  std::vector<Index> sample(size_t most, Random& random) const;
  // The valid points that differ in one parameter.
  std::vector<Index> neighbours(Index index) const;

  // Nothing unless each parameter has one of its values.
  std::optional<Index> find(const Values& values) const;
  Values values(Index index) const;
  // Where each parameter stands in its sorted list, from 0 to 1.
  std::vector<double> ranks(Index index) const;
  // The global and local size of a valid point.
  Shape shape(Index index) const;
  // An ordinary launch, whose program has the point's -D options.
  Launch launch(Index index) const;

 private:
  class Formulas;

  std::vector<size_t> digits(Index index) const;
  void choose(Index index) const;
  template <class Visit>
  void walk(Random& random, const Visit& visit) const;
  Index choose_reference() const;

  Launch launch_;
  std::vector<Space::Parameter> parameters_;  // With their values sorted.
  Index count_ = 1;
  std::unique_ptr<Formulas> formulas_;
  Index reference_ = 0;
};

// The launch's program; with parameters, its reference variant's.
std::shared_ptr<const ProgramSpec> reference_program(const Launch& launch);

}  // namespace lwstune
