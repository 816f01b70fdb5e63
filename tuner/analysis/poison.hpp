// Poisoning: defining names as macros that do not compile, so that a build shows if they are used.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/kernel_analysis.hpp"
#include "common/source_text.hpp"

namespace lwstune {

// Names that a kernel must not reach, each with the fact that its use would show.
using Forbidden = std::map<std::string, Fact, std::less<>>;

// Every name whose use would show one of the facts: all such OpenCL C built-ins, since token
// pasting can spell one that is not in the texts, and the compiler or vendor names in the texts.
Forbidden forbidden_names(const std::vector<std::string_view>& texts, const Facts& facts);

// Those of the names that a directive defines, removes or tests. Such a directive could undo the
// poison, or take another branch because of it.
Names tampered_names(const std::vector<std::string_view>& texts, const Forbidden& names);

// Preprocessor lines that make any use of the names a compile error. With `parameters`, such as
// "(x)", only a call is one.
std::string poison(const Names& names, std::string_view parameters = "");

// Lines under which an atomic addition compiles only if it is to a global integer, at device scope
// or wider, and its result is not used. A plain write through a volatile pointer does not compile.
std::string admit_only_atomic_additions();

// The poisoned names that a build log complains of, in its order.
std::vector<std::string> names_in_log(std::string_view log);

}  // namespace lwstune
