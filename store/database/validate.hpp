#pragma once

#include "common/result.hpp"
#include "store/formats/acl_file.hpp"

namespace lwstune {

// Each throws, saying what is wrong, for a row that lwstune would not have written.
void validate(const Result& result);
void validate(const AclRow& row);

}  // namespace lwstune
