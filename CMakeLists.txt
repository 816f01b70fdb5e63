cmake_minimum_required(VERSION 3.25)
project(lwstune VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "An autotuner for OpenCL local work sizes")

include(GNUInstallDirs)

option(LWSTUNE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LWSTUNE_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LWSTUNE_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)
option(LWSTUNE_WERROR "Treat warnings as errors" OFF)
set(LWSTUNE_SANITIZER "" CACHE STRING "What to pass to -fsanitize=")
set(LWSTUNE_SHIPPED_STORE "" CACHE STRING "Default path of the read-only store")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Designated initializers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections $<$<BOOL:${LWSTUNE_WERROR}>:-Werror>)
# GCC 12 sees overlapping copies in std::string that are not there (its bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# Clang's -Wconversion, unlike GCC's, would also flag OpenCL's constants, which are plain ints.
add_compile_options(-Wno-sign-conversion)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
if(LWSTUNE_SANITIZER)
  add_compile_options(-fsanitize=${LWSTUNE_SANITIZER} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${LWSTUNE_SANITIZER})
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenCLHeaders REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
find_library(LWSTUNE_CSV csv REQUIRED)
find_path(LWSTUNE_XXHASH_INCLUDE xxhash.h REQUIRED)

# The build tree has the installed layout, so one relative path finds everything in both.
set(LWSTUNE_PRIVATE_DIR ${CMAKE_INSTALL_LIBDIR}/lwstune)
set(LWSTUNE_CORPUS_DIR ${CMAKE_INSTALL_DATADIR}/lwstune/kernels)

include(scripts/cmake/parts.cmake)
foreach(folder common store interceptor tuner kernels scripts/packaging)
  add_subdirectory(${folder})
endforeach()
if(LWSTUNE_TESTS OR LWSTUNE_BENCHMARKS)
  find_package(OpenCL REQUIRED)
endif()
if(LWSTUNE_TESTS)
  enable_testing()
  enable_language(C)
  add_subdirectory(tuner/library/examples examples)
  add_subdirectory(tests)
endif()
if(LWSTUNE_BENCHMARKS)
  # Only on request, with the target `benchmarks`.
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
