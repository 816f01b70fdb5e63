#pragma once

namespace lwstune {

// Makes every loaded object call this library's OpenCL functions in place of those that it was
// linked to, as LD_PRELOAD would have. `library` is a handle from dlopen.
void redirect_opencl_imports(void* library);

}  // namespace lwstune
