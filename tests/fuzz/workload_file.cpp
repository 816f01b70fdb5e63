// Any text is a workload or an Error; likewise for an ACL tuner file.
#include "store/formats/workload_file.hpp"

#include "store/formats/acl_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace lwstune;
  try {
    if (size > 0 && data[0] != '{') parse_acl({data, size});
    for (const Launch& launch : parse_workload({data, size}, "kernels")) {
      for (const Memory& memory : launch.memory) {
        if (memory.size < Bytes{4096}) contents(memory);
      }
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
