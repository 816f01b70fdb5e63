#pragma once

#include "tuner/measure/stage.hpp"

namespace lwstune {

// Whether `output` may stand for `reference`: bit for bit, or within the tolerance if there is one
// and the elements are floating-point. NaN never may.
bool agrees(std::string_view output, std::string_view reference, Element element,
            const std::optional<Space::Tolerance>& tolerance);

// Holds a stage's inputs and the reference variant's output. One at a time on a workbench.
class Referee {
 public:
  // Takes the stage's memory as the inputs.
  Referee(Workbench& bench, const Stage& stage, const Launch& launch);

  // After the reference has run. Throws Obstacle if its output has a NaN.
  void learn_reference();
  // Restores what the reference changes, or everything.
  void refill(bool everything) const;
  // After a variant has run on the inputs.
  bool accepts() const;

 private:
  struct Tracked {
    Region region;
    Element element;
    Copy input;
    std::string expected;
    bool changes = false;
  };

  std::string read(const Region& region) const;

  Workbench& bench_;
  std::optional<Space::Tolerance> tolerance_;
  std::vector<Tracked> tracked_;
  Copy spare_;
};

}  // namespace lwstune
