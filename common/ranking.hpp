#pragma once

#include "common/landscape.hpp"
#include "common/result.hpp"

namespace lwstune {

// What came of comparing an operation's alternatives.
struct Ranking {
  struct Entry {
    std::string name;
    Status status = Status::ok;
    Duration time{};        // Of all its launches.
    bool is_tuned = false;  // Otherwise it was dropped early, and its time is rough.
  };

  std::string operation;
  std::vector<Entry> alternatives{};  // The chosen one first.
  Level level = Level::none;
  bool has_tried_copies = false;

  const std::string& chosen() const { return alternatives.front().name; }
};

// Under which an operation's ranking is stored. Each launch is given as its alternative's name and
// its configuration.
inline std::string ranking_key(const std::string& operation,
                               const std::vector<std::pair<std::string, ConfigId>>& launches) {
  Hasher hasher;
  hasher.add(operation);
  for (const auto& [alternative, config] : launches) hasher.add(alternative).add(config.text);
  return hasher.finish();
}

}  // namespace lwstune
