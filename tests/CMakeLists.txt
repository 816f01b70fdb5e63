find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(test_host hosts/host.cpp hosts/arguments.cpp hosts/builds.cpp hosts/lifetimes.cpp
  hosts/generated.cpp hosts/guards.cpp hosts/long_runs.cpp hosts/ranges.cpp hosts/vendors.cpp)
target_precompile_headers(test_host PRIVATE hosts/host.hpp)
lwstune_expose(test_host tests/hosts)
target_link_libraries(test_host PRIVATE OpenCL::OpenCL SQLite::SQLite3 fmt::fmt Threads::Threads)
target_compile_options(test_host PRIVATE -O0)
# As a host's own copies would be, its inline functions are visible to the layer.
set_target_properties(test_host PROPERTIES
  ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN OFF)

add_library(test_plugin MODULE hosts/plugin.cpp)
target_link_libraries(test_plugin PRIVATE OpenCL::OpenCL)
add_executable(test_opener hosts/opener.cpp)
target_link_libraries(test_opener PRIVATE ${CMAKE_DL_LIBS})

add_executable(test_finder hosts/finder.cpp)
target_link_libraries(test_finder PRIVATE ${CMAKE_DL_LIBS})

add_library(fake_library MODULE fake/library.cpp)
lwstune_expose(fake_library common)
target_compile_definitions(fake_library PRIVATE FAKE_DRIVER="$<TARGET_FILE:fake_driver>")
target_link_libraries(fake_library PRIVATE OpenCL::Headers ${CMAKE_DL_LIBS})

add_library(fake_driver MODULE fake/driver.cpp fake/vendors.cpp)
lwstune_expose(fake_driver tests/fake)
target_link_libraries(fake_driver PRIVATE lwstune_core OpenCL::Headers ${CMAKE_DL_LIBS})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS support.cpp *_test.cpp)
add_executable(lwstune_tests ${sources})
lwstune_expose(lwstune_tests tests)
lwstune_expose(lwstune_tests bench)
# The time goes into the programs under test, so optimizing the tests would only slow the build.
target_compile_options(lwstune_tests PRIVATE -O0)
set_target_properties(lwstune_tests PROPERTIES UNITY_BUILD ${LWSTUNE_UNITY})
target_precompile_headers(lwstune_tests PRIVATE
  <filesystem> <future> <fmt/format.h> <gmock/gmock.h> <nlohmann/json.hpp>)
target_link_libraries(lwstune_tests PRIVATE
  lwstune_tuner lwstune_apply lwstune_capture lwstune_report lwstune GTest::gmock_main)
add_dependencies(lwstune_tests lwstune_cli test_host test_plugin test_opener test_finder
  fake_driver fake_library hook minimal)
target_compile_definitions(lwstune_tests PRIVATE
  LWSTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LWSTUNE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  LWSTUNE_SANITIZER="${LWSTUNE_SANITIZER}"
  LWSTUNE_LIBRARY_DIR="${PROJECT_BINARY_DIR}/${LWSTUNE_PRIVATE_DIR}")
gtest_discover_tests(lwstune_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

add_test(NAME Conformance.PiglitSeesNoDifference
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/conformance --quick $<TARGET_FILE:lwstune_cli>)
# Piglit's programs are not built with the sanitizer that our layer would need.
if(LWSTUNE_SANITIZER)
  set_tests_properties(Conformance.PiglitSeesNoDifference PROPERTIES DISABLED ON)
endif()

# With the scripted clock, under which every kernel that may have a winner gets one.
foreach(seeds "1;3" "4;6" "7;9")
  list(JOIN seeds To name)
  add_test(NAME Differential.Seeds${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/differential ${seeds}
    $<TARGET_FILE:lwstune_cli> $<TARGET_FILE:test_host>)
  set_tests_properties(Differential.Seeds${name} PROPERTIES ENVIRONMENT
    "OCL_ICD_VENDORS=$<TARGET_FILE:fake_driver>;FAKE_DRIVER_SCRIPT=fast=64 copies=any;LWSTUNE_SPECIALIZE=1;POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl-cache;ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0")
endforeach()

# Declared in every build, so that clang-tidy knows their flags.
add_custom_target(fuzzers)
foreach(name source_text workload_file)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL fuzz/${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE lwstune_tuner)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  if(LWSTUNE_FUZZERS)
    add_dependencies(fuzzers fuzz_${name})
  endif()
endforeach()
