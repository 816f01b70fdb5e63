#pragma once

#include <string>
#include <vector>

namespace lwstune {

// A command line as a report may show it to others: without folders, and without what looks like a
// secret.
std::string command_text(const std::vector<std::string>& words);

}  // namespace lwstune
