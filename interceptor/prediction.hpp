#pragma once

#include "interceptor/records.hpp"

namespace lwstune {

// For --nearest: a plan for a shape that the store lacks. It lasts until this thread's next launch.
const Plan* predict_plan(Plans& plans, const KnownDevice& device, const Shape& shape);

}  // namespace lwstune
