#pragma once

#include <optional>

#include "common/candidate.hpp"
#include "common/program.hpp"

namespace lwstune {

// What the driver gets for one launch: which program, which local memory, and which NDRanges.
class Lowered {
 public:
  // The launch's own program, with the candidate's parameters as -D options.
  ProgramSpec program(ProgramSpec own) const;
  // The size of a `local` argument, if the candidate sets it.
  std::optional<Bytes> local_memory(uint32_t argument) const;

  // What must hold of a launch's arguments for the candidate to be run.
  Guards guards() const;

  // One, except for a split.
  unsigned range_count() const { return range_count_; }
  // One of the NDRanges to enqueue; they do not overlap. In a split, the pieces at the edges come
  // first and the piece with the whole work-groups last.
  NDRange range(unsigned index) const { return split_axes_ == 0 ? whole_ : piece(index); }
  // The one NDRange of a launch that is not split, without the cost of a copy.
  const NDRange& whole() const { return whole_; }

 private:
  friend Lowered lower(const NDRange& launch, const Candidate& candidate);

  void split();
  NDRange piece(unsigned index) const;

  NDRange whole_;
  const Variant* variant_ = nullptr;
  const Specialization* specialization_ = nullptr;
  unsigned split_axes_ = 0;  // A bit for each axis that has both whole work-groups and an edge.
  unsigned range_count_ = 1;
};

// Turns a launch and a candidate into what the driver gets. The worker, interceptor and library all
// use it, so what is applied is what was timed. Never allocates; `candidate` must outlive the
// result.
inline Lowered lower(const NDRange& launch, const Candidate& candidate) {
  Lowered lowered;
  NDRange& range = lowered.whole_;
  lowered.variant_ = candidate.variant.get();
  range = {launch.offset, candidate.variant ? candidate.variant->global : launch.global,
           candidate.local};
  if (const Specialization* copy = lowered.specialization_ = candidate.specialization.get();
      copy != nullptr && copy->items > 1)
    range.global[copy->axis] = (range.global[copy->axis] + copy->items - 1) / copy->items;
  if (candidate.cover == Cover::round_up) range.global = round_up(range.global, range.local);
  if (candidate.cover == Cover::split) lowered.split();
  return lowered;
}

// Whether the candidate changes nothing but the local work size, so that `lower` has nothing to do.
// Then a caller can skip it, and with it the copies that would be most of a launch's cost.
inline bool keeps_range(const Candidate& candidate) {
  return !candidate.variant && !candidate.batch && candidate.cover != Cover::round_up &&
         candidate.cover != Cover::split;
}

}  // namespace lwstune
