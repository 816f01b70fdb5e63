#pragma once

#include "store/database/store.hpp"

namespace lwstune {

// Inside a transaction: takes in that a command has now made these launches. Marks what it had
// stored for earlier code of the same kernels as superseded, and unmarks what has come back.
void supersede(const Store& store, const std::string& command, const std::vector<Result>& launches);

}  // namespace lwstune
