add_library(lwstune_core STATIC
  element.cpp files.cpp id.cpp landscape.cpp nearest.cpp plans.cpp reason.cpp result.cpp
  result_text.cpp settings.cpp size.cpp split.cpp statistics.cpp text.cpp
  units.cpp workload.cpp)
target_include_directories(lwstune_core PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(lwstune_core SYSTEM PRIVATE ${LWSTUNE_XXHASH_INCLUDE})
target_link_libraries(lwstune_core PUBLIC fmt::fmt Threads::Threads)
set_source_files_properties(settings.cpp PROPERTIES
  COMPILE_DEFINITIONS LWSTUNE_SHIPPED_STORE="${LWSTUNE_SHIPPED_STORE}")
