#include "tuner/variants/referee.hpp"

#include <algorithm>
#include <cmath>

#include "core/obstacle.hpp"

namespace lwstune {

bool agrees(std::string_view output, std::string_view reference, Element element,
            const std::optional<Space::Tolerance>& tolerance) {
  if (is_integer(element) || !tolerance) {
    if (output != reference) return false;
    if (is_integer(element)) return true;
  }
  const auto [absolute, relative] = tolerance.value_or(Space::Tolerance{});
  const size_t step = size_of(element);
  for (size_t at = 0; at + step <= output.size(); at += step) {
    const auto got = static_cast<double>(decode(element, &output[at]));
    const auto wanted = static_cast<double>(decode(element, &reference[at]));
    const bool is_near =
        std::isfinite(wanted) && std::abs(got - wanted) <= absolute + relative * std::abs(wanted);
    if (got != wanted && !is_near) return false;
  }
  return true;
}

Referee::Referee(Workbench& bench, const Stage& stage, const Launch& launch)
    : bench_(bench), tolerance_(launch.space->tolerance) {
  bench.take_back_all();
  Bytes largest{1};
  for (const Region& region : stage.regions) largest = std::max(largest, region.size);
  spare_ = bench.allot(largest);
  for (const Region& region : stage.regions) {
    tracked_.push_back(
        {region, launch.memory[tracked_.size()].element, bench.allot(region.size), read(region)});
    bench.save(region, tracked_.back().input);
  }
}

// Through a copy, which lays an image's pixels out as a buffer's.
std::string Referee::read(const Region& region) const {
  std::string bytes(region.size.count, '\0');
  bench_.save(region, spare_);
  check(api.clEnqueueReadBuffer(bench_.queue(), spare_.buffer, CL_TRUE, spare_.offset, bytes.size(),
                                bytes.data(), 0, nullptr, nullptr),
        "read the output");
  return bytes;
}

void Referee::learn_reference() {
  for (Tracked& memory : tracked_) {
    std::string output = read(memory.region);
    memory.changes = output != memory.expected;
    memory.expected = std::move(output);
    if (memory.changes && !agrees(memory.expected, memory.expected, memory.element, tolerance_)) {
      throw Obstacle(Reason::bad_workload,
                     "reference: its output has a NaN, which nothing can match");
    }
  }
}

void Referee::refill(bool everything) const {
  for (const Tracked& memory : tracked_) {
    if (everything || memory.changes) bench_.restore(memory.region, memory.input);
  }
}

bool Referee::accepts() const {
  return std::ranges::all_of(tracked_, [&](const Tracked& memory) {
    return agrees(read(memory.region), memory.expected,
                  memory.changes ? memory.element : Element::u8, tolerance_);
  });
}

}  // namespace lwstune
