#pragma once

#include <map>
#include <string>

#include "common/id.hpp"
#include "common/outline.hpp"

namespace lwstune {

// A digest of a flattened source that comments and layout do not change.
std::string digest_of_tokens(std::string_view text);

// Digests of what can affect each kernel of an outline: every directive, all text outside
// functions, and the functions that the kernel could reach. No compiler checks this guess, as one
// does for a `Cut`, so wherever there is doubt a function counts.
class OwnParts {
 public:
  explicit OwnParts(const Outline& outline);

  // Empty if the whole source has to count.
  std::string digest_of(const std::string& kernel);

 private:
  // Names and numbers.
  struct Reach {
    std::set<std::string_view> names;
    bool pastes = false;
  };

  void read_tokens();
  Names far_reaching_functions() const;
  bool has(const Reach& reach, std::string_view name) const {
    return reach.names.contains(name) || common_.names.contains(name);
  }
  void follow(Reach& reach, std::string_view root) const;
  bool can_spell(const Reach& reach, std::string_view name) const;
  std::string digest_of(const Reach& reach) const;

  const Outline& outline_;
  std::map<std::string_view, Hasher> functions_;
  Reach common_;  // What every kernel reaches.
  std::string common_digest_;
  size_t spellings_ = 0;
};

}  // namespace lwstune
