#pragma once

#include <map>
#include <vector>

#include "tuner/analysis/type_names.hpp"
#include "tuner/measure/measurement_context.hpp"

namespace lwstune {

// Other contents that were made up for earlier launches, by what they were made from. Without
// bytes for none.
using VariedContents = std::map<std::string, BytesFill>;

// Where OpenCL leaves a result to the compiler, two local work sizes can agree on the captured
// inputs and differ on others: a factor of 1 hides a contraction, and a small positive number hides
// a conversion out of range. These are the launch with other inputs, on which they must agree too.
// `types` has an entry for each argument. Empty if the launch has nothing to vary.
std::vector<Launch> vary_inputs(const Launch& launch, const std::vector<Elements>& types,
                                Variation variation, VariedContents& known);

// Says which memory holds floating-point numbers, where only the kernel's signature tells.
void set_float_elements(Launch& launch, const std::vector<Elements>& types);

}  // namespace lwstune
