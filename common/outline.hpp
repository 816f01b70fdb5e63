#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/source_text.hpp"

namespace lwstune {

// A source in which the functions that the chosen kernels do not reach are blanked out.
struct Cut {
  std::string text;
  Names helpers;  // The names of the removed functions, to be poisoned.
  Names kernels;
};

// The functions of a flattened source, and which names each mentions.
//
// What a kernel reaches is only guessed, since macros are not expanded. A wrong guess cannot give a
// false proof: every directive stays, a function is removed with all its overloads or not at all,
// and any use of a removed function is a compile error.
class Outline {
 public:
  // Returns nothing if preprocessing could change how brackets pair up. `macros` are those of the
  // build options, each as "NAME body".
  static std::optional<Outline> read(std::string text, const std::vector<std::string>& macros);

  Names kernels() const;
  // The roots, and every name that they or the text outside functions lead to.
  Names reach(const Names& roots) const;
  // The source without the functions that are not in `reached`.
  Cut keep(const Names& reached) const;
  // The source with every function's body emptied, which builds quickly.
  std::string signatures() const;

 private:
  friend class OutlineReader;
  friend class OwnParts;
  struct Mentions {
    Names all;
    Names called;  // Followed by an opening parenthesis.
    bool pastes = false;
  };
  struct Function {
    bool is_kernel = true;
    std::vector<std::pair<size_t, size_t>> spans;   // Byte ranges to blank when it is removed.
    std::vector<std::pair<size_t, size_t>> bodies;  // Byte ranges between its braces.
  };

  std::string text_;
  std::map<std::string, Function, std::less<>> functions_;
  std::map<std::string, Mentions, std::less<>> mentions_;  // By function or macro; "" is the rest.
};

}  // namespace lwstune
