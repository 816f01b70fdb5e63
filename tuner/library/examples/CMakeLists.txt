# Also builds by itself, against an installed lwstune.
cmake_minimum_required(VERSION 3.25)
project(lwstune_examples LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

if(NOT TARGET lwstune::lwstune)
  find_package(lwstune 0.1 REQUIRED)
endif()
find_package(OpenCL REQUIRED)

add_executable(classify classify.cpp)
add_executable(hook hook.cpp)
add_executable(minimal minimal.c)
foreach(example classify hook minimal)
  target_link_libraries(${example} PRIVATE lwstune::lwstune OpenCL::OpenCL)
endforeach()
