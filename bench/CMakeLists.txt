find_package(benchmark REQUIRED)

add_library(lwstune_bench STATIC main.cpp peers.cpp tally.cpp)
target_link_libraries(lwstune_bench PUBLIC lwstune_tuner benchmark::benchmark)
target_compile_definitions(lwstune_bench INTERFACE LWSTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

foreach(name calibrate search_live search_recorded)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE lwstune_bench)
endforeach()
