lwstune_part(lwstune_core common USES fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(lwstune_core PUBLIC include)
target_link_libraries(lwstune_core PRIVATE OpenCL::Headers)
target_include_directories(lwstune_core SYSTEM PRIVATE ${LWSTUNE_XXHASH_INCLUDE})
target_precompile_headers(lwstune_core PRIVATE
  <algorithm> <array> <atomic> <chrono> <cmath> <deque> <filesystem> <functional> <map> <memory>
  <mutex> <numeric> <optional> <set> <span> <string> <thread> <variant> <vector> <fmt/format.h>)
set_source_files_properties(settings.cpp PROPERTIES
  COMPILE_DEFINITIONS LWSTUNE_SHIPPED_STORE="${LWSTUNE_SHIPPED_STORE}")

lwstune_part(lwstune_runtime common/opencl USES lwstune_core OpenCL::Headers ${CMAKE_DL_LIBS})

install(DIRECTORY include/lwstune TYPE INCLUDE)
