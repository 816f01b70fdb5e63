#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/proof/poison.hpp"

namespace lwstune {

// A source without the functions that some kernels do not reach.
struct Cut {
  std::string text;
  Names helpers;  // The names of what has gone, to be poisoned.
  Names kernels;
};

// The functions of a flattened source, and which names each mentions.
//
// It is only a guess at what a kernel reaches, since macros are not expanded. The guess cannot
// clear a kernel wrongly: every directive stays, a name goes with all its overloads or not at all,
// and the compiler objects to any use of a name that has gone.
class Outline {
 public:
  // Nothing if brackets may pair up otherwise than they seem to. `macros` are "NAME body" texts.
  static std::optional<Outline> read(std::string text, const std::vector<std::string>& macros);

  Names kernels() const;
  // The roots, and every name that they or the text outside functions lead to.
  Names reach(const Names& roots) const;
  Cut keep(const Names& reached) const;

 private:
  friend class OutlineReader;
  struct Mentions {
    Names all;
    Names called;  // Followed by an opening parenthesis.
  };
  struct Function {
    bool is_kernel = true;
    std::vector<std::pair<size_t, size_t>> spans;  // Of its text, without directives.
  };

  std::string text_;
  std::map<std::string, Function, std::less<>> functions_;
  std::map<std::string, Mentions, std::less<>> mentions_;  // By function or macro; "" is the rest.
};

}  // namespace lwstune
