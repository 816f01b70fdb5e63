#pragma once

#include "store/database/store.hpp"

namespace lwstune {

// One device's results in one store.
struct Side {
  std::string source;
  Store store;
  DeviceFacts device;
  std::vector<Result> results;
};

// What `lwstune compare` prints. Each side is compared with the first one that has the same device
// name; a side whose device name is unique is compared with the very first.
class SideBySide {
 public:
  // `threshold` is the share by which a launch may be slower before it is a regression.
  SideBySide(std::vector<Side> sides, std::optional<double> threshold);

  size_t regressions() const;
  size_t common() const;
  std::string text() const;
  std::string json() const;

 private:
  struct Row {
    const Result* before;
    const Result* after;
    // Each side's time with the other's local work size, relative to its own best, if measured.
    std::optional<double> cost_after;
    std::optional<double> cost_before;
    bool is_regression = false;

    double change() const { return ratio(after->best_time(), before->best_time()); }
  };

  struct Pairing {
    const Side* before;
    const Side* after;
    std::vector<Row> rows;  // Most slowed first.
    size_t unmatched = 0;
  };

  static Pairing pair(const Side& before, const Side& after, std::optional<double> threshold);

  std::vector<Side> sides_;
  std::vector<Pairing> pairings_;
};

}  // namespace lwstune
