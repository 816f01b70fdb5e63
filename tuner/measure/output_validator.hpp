#pragma once

#include <algorithm>

#include "tuner/measure/prepared_launch.hpp"

namespace lwstune {

// Whether `output` equals `reference`: bit for bit, or within the tolerance if there is one and the
// elements are floating-point. A NaN never agrees.
bool agrees(std::string_view output, std::string_view reference, Element element,
            const std::optional<Space::Tolerance>& tolerance);

// Keeps a launch's inputs and its baseline's output on the device, and compares other runs with
// that output. It uses all of the context's scratch memory, so there can be only one at a time.
class OutputValidator {
 public:
  // Saves what the regions hold now as the inputs.
  OutputValidator(MeasurementContext& measurement, const std::vector<Region>& regions,
                  std::optional<Space::Tolerance> tolerance);

  // Saves the expected output. Call it once, after the baseline has run on the inputs.
  void save_expected();

  // Puts these bytes in place of the baseline's output in one region. If that does not agree with
  // them, says where instead.
  std::optional<std::string> expect(size_t region, const std::string& bytes);

  bool baseline_changes_memory() const {
    return std::ranges::any_of(tracked_, [](const Tracked& memory) {
      return memory.changes && !memory.region->is_scratch;
    });
  }

  // Whether the baseline wrote a NaN to memory that is known to hold floating-point numbers.
  bool expects_nan() const;

  // Restores the inputs in the memory that the baseline changes, or in all memory.
  void refill(bool everything) const;

  // Whether all memory now holds what the baseline left in it.
  bool matches();

 private:
  struct Tracked {
    const Region* region;
    Copy input;
    Copy expected;  // The same as `input` for memory that the baseline leaves alone.
    Copy spare;     // Scratch for an image's pixels, since only buffers can be compared.
    bool changes = false;
  };

  std::vector<bool> compare();
  bool is_within_tolerance(const Tracked& memory) const;

  MeasurementContext& measurement_;
  std::optional<Space::Tolerance> tolerance_;
  std::vector<Tracked> tracked_;
};

}  // namespace lwstune
