#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lwstune {

using Names = std::set<std::string, std::less<>>;

// Every name by which these texts could learn their work-group's shape: OpenCL's own, which token
// pasting can spell without showing, and any in the texts that belongs to a compiler or a vendor.
Names group_names(const std::vector<std::string_view>& texts);

// The first of `names` that a directive defines, removes or tests, and so could free from its
// poison or notice being poisoned; empty if there is none.
std::string tampered_name(const std::vector<std::string_view>& texts, const Names& names);

// Lines that make any use of the names a compile error, or with `parameters` any call of them.
std::string poison(const Names& names, std::string_view parameters = "");

// The poisoned name that a build log complains of first; empty if it has none.
std::string name_in_log(std::string_view log);

}  // namespace lwstune
