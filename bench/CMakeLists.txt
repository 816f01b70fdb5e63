find_package(benchmark REQUIRED)

add_library(lwstune_bench STATIC judge.cpp main.cpp peers.cpp tally.cpp)
target_link_libraries(lwstune_bench PUBLIC
  lwstune_tuner lwstune_apply lwstune_report lwstune OpenCL::OpenCL benchmark::benchmark)
lwstune_expose(lwstune_bench bench)
target_compile_definitions(lwstune_bench INTERFACE LWSTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(lwstune_bench lwstune_cli)

foreach(name alternatives calibrate interceptor library nearest recording report search_live
             search_recorded splits start_up sweep_inside variants)
  add_executable(bench_${name} ${name}.cpp)
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(bench_${name} PRIVATE lwstune_bench)
  lwstune_share_precompiled_header(bench_${name})
endforeach()

lwstune_expose(bench_alternatives tuner/library/examples)
lwstune_expose(bench_library tuner/library/examples)

add_executable(record_variants record_variants.cpp)
target_link_libraries(record_variants PRIVATE lwstune_tuner)

add_executable(first_launch first_launch.cpp)
target_link_libraries(first_launch PRIVATE lwstune_runtime OpenCL::OpenCL)
lwstune_expose(first_launch bench)

find_package(CLBlast QUIET)
if(CLBlast_FOUND)
  add_executable(clblast_gemm clblast_gemm.cpp)
  target_link_libraries(clblast_gemm PRIVATE lwstune_runtime OpenCL::OpenCL clblast)
  lwstune_expose(clblast_gemm bench)
endif()

get_directory_property(programs BUILDSYSTEM_TARGETS)
add_custom_target(benchmarks)
add_dependencies(benchmarks ${programs})
