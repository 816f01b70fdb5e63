// test_opener LIBRARY FUNCTION links no OpenCL, and opens a library as Python or OpenCV would.
#include <dlfcn.h>

#include <cstdio>
#include <cstring>

int main(int argc, char** argv) {
  void* library = argc == 3 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : nullptr;
  void* function = library != nullptr ? dlsym(library, argv[2]) : nullptr;
  if (function == nullptr) return 1;
  if (std::strcmp(argv[2], "clGetPlatformIDs") != 0) return reinterpret_cast<int (*)()>(function)();
  unsigned count = 0;
  reinterpret_cast<int (*)(unsigned, void*, unsigned*)>(function)(0, nullptr, &count);
  std::printf("%u\n", count);
  return dlclose(library);
}
