#include "common/candidate.hpp"

#include <tuple>

namespace lwstune {

namespace {

const Specialization& rewrites_of(const Candidate& candidate) {
  static const auto& none = *new Specialization;
  return candidate.specialization ? *candidate.specialization : none;
}

}  // namespace

Candidate::ProgramKey Candidate::program_key() const {
  return {parameters(), rewrites_of(*this)};
}

const Values& Candidate::parameters() const {
  // Never destroyed, since hosts launch after static destructors have run.
  static const auto& none = *new Values;
  return variant ? variant->parameters : none;
}

bool Candidate::can_cover(const Size& global) const {
  if (specialization && (specialization->items == 0 || specialization->axis >= global.dims() ||
                         cover == Cover::split))
    return false;
  if (local.is_null()) return cover != Cover::split;
  const Size& range = variant ? variant->global : global;
  if (cover == Cover::exact) return divides(local, range);
  return local.dims() == range.dims() && local.items() != 0;
}

// Only a variant's parameters are compared, since its sizes are computed from them.
bool Candidate::operator==(const Candidate& other) const {
  return local == other.local && cover == other.cover && batch == other.batch &&
         parameters() == other.parameters() &&
         (specialization == other.specialization || rewrites_of(*this) == rewrites_of(other));
}

bool Candidate::operator<(const Candidate& other) const {
  return std::tie(local, cover, batch, parameters(), rewrites_of(*this)) <
         std::tie(other.local, other.cover, other.batch, other.parameters(), rewrites_of(other));
}

std::vector<Candidate> candidates_of(const std::vector<Size>& sizes, Cover cover) {
  std::vector<Candidate> candidates;
  candidates.reserve(sizes.size());
  for (const Size& local : sizes) candidates.push_back({local, cover});
  return candidates;
}

}  // namespace lwstune
