#pragma once

#include <map>
#include <set>
#include <span>

#include "common/element.hpp"
#include "common/opencl/program_id.hpp"
#include "common/source_text.hpp"

namespace lwstune {

// The number types that a parameter's type is made of. Empty where that is not known.
using Elements = std::set<Element>;

// Follows a program's typedefs, structs and macros in its text. Conditions are not evaluated, so a
// name that is `float` in one branch and `double` in another has both.
class TypeNames {
 public:
  TypeNames(const ProgramSpec& program, const Headers& headers);

  Elements elements_of(std::string_view type) const;

 private:
  void read(std::string_view source);
  void read_declaration(std::span<const Token> tokens);

  std::map<std::string, std::set<std::string>, std::less<>> mentions_;
};

}  // namespace lwstune
