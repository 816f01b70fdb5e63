#include "tuner/measure/output_validator.hpp"

#include <algorithm>
#include <cmath>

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

OutputValidator::OutputValidator(MeasurementContext& measurement,
                                 const std::vector<Region>& regions,
                                 std::optional<Space::Tolerance> tolerance)
    : measurement_(measurement), tolerance_(tolerance) {
  measurement.reset_scratch();
  for (const Region& region : regions) {
    const Copy input = measurement.allot(region.size);
    measurement.save(region, input);
    tracked_.push_back(
        {&region, input, input, region.image ? measurement.allot(region.size) : Copy{}});
  }
}

// Written memory is found by comparing: a kernel can write despite `const` or read-only flags.
void OutputValidator::save_expected() {
  const std::vector<bool> changed = compare();
  for (size_t at = 0; at < tracked_.size(); ++at) {
    if (!changed[at]) continue;
    Tracked& memory = tracked_[at];
    memory.changes = true;
    memory.expected = measurement_.allot(memory.region->size);
    measurement_.save(*memory.region, memory.expected);
  }
}

std::optional<std::string> OutputValidator::expect(size_t region, const std::string& bytes) {
  const Tracked& memory = tracked_.at(region);
  const Element element = memory.region->element;
  const std::string output = measurement_.read(memory.expected, memory.region->size);
  for (size_t at = 0, step = size_of(element); at + step <= output.size(); at += step) {
    if (!agrees({&output[at], step}, {&bytes[at], step}, element, tolerance_))
      return fmt::format("element {} is {:.9g}, not {:.9g}", at / step,
                         decode(element, &output[at]), decode(element, &bytes[at]));
  }
  if (memory.changes)
    check(api.clEnqueueWriteBuffer(measurement_.queue(), memory.expected.buffer, CL_TRUE,
                                   memory.expected.offset, bytes.size(), bytes.data(), 0, nullptr,
                                   nullptr),
          "copy memory");
  return std::nullopt;
}

bool OutputValidator::expects_nan() const {
  return std::ranges::any_of(tracked_, [&](const Tracked& memory) {
    if (!memory.changes || memory.region->is_scratch || is_integer(memory.region->element))
      return false;
    const std::string expected = measurement_.read(memory.expected, memory.region->size);
    return !agrees(expected, expected, memory.region->element, std::nullopt);
  });
}

void OutputValidator::refill(bool everything) const {
  for (const Tracked& memory : tracked_) {
    if (everything || memory.changes) measurement_.restore(*memory.region, memory.input);
  }
}

std::vector<bool> OutputValidator::compare() {
  std::vector<MeasurementContext::Pair> pairs;
  for (const Tracked& memory : tracked_)
    pairs.push_back({memory.region, memory.expected, memory.spare});
  return measurement_.differ(pairs);
}

// Must be called after `compare`, which leaves an image's pixels in its spare copy.
bool OutputValidator::is_within_tolerance(const Tracked& memory) const {
  const Region& region = *memory.region;
  if (!tolerance_ || !memory.changes || is_integer(region.element)) return false;
  return agrees(measurement_.read(region.image ? memory.spare : Copy{region.memory}, region.size),
                measurement_.read(memory.expected, region.size), region.element, tolerance_);
}

bool OutputValidator::matches() {
  const std::vector<bool> differs = compare();
  for (size_t at = 0; at < tracked_.size(); ++at) {
    if (differs[at] && !tracked_[at].region->is_scratch && !is_within_tolerance(tracked_[at]))
      return false;
  }
  return true;
}

}  // namespace lwstune
