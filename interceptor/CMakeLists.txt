set(private_dir ${PROJECT_BINARY_DIR}/${LWSTUNE_PRIVATE_DIR})

add_library(lwstune_layer MODULE
  arguments.cpp builds.cpp capture.cpp follower.cpp kernels.cpp launch.cpp layer.cpp pending.cpp
  programs.cpp queues.cpp serving.cpp session.cpp shelf.cpp spans.cpp
  watchlist.cpp)
target_link_libraries(lwstune_layer PRIVATE lwstune_runtime lwstune_store)
# Never unloaded, because hosts call OpenCL after closing the loader and after exit handlers.
target_link_options(lwstune_layer PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/layer.map LINKER:-z,nodelete)
set_target_properties(lwstune_layer PROPERTIES
  OUTPUT_NAME lwstune-layer
  LIBRARY_OUTPUT_DIRECTORY ${private_dir}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/layer.map)

# The shim's symbols must have the versions that programs were linked against.
set(functions ${PROJECT_SOURCE_DIR}/runtime/functions.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${functions})
set(script "")
foreach(version 1.0 1.1 1.2 2.0 2.1 2.2 3.0)
  file(STRINGS ${functions} names REGEX "OPENCL_${version}")
  list(TRANSFORM names REPLACE "^LWSTUNE_FUNCTION\\(([A-Za-z0-9]+),.*" "\\1")
  string(APPEND script "OPENCL_${version} { global: ${names}; local: *; };\n")
endforeach()
file(CONFIGURE OUTPUT shim.map CONTENT "${script}")

add_library(lwstune_shim MODULE shim.cpp)
target_include_directories(lwstune_shim PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(lwstune_shim PRIVATE OpenCL::Headers ${CMAKE_DL_LIBS})
target_link_options(lwstune_shim PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/shim.map LINKER:-z,nodelete
  LINKER:-soname,libOpenCL.so.1)
set_target_properties(lwstune_shim PROPERTIES
  OUTPUT_NAME OpenCL
  SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${private_dir}/shim
  LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/shim.map)

# In a folder of its own, since a machine's two names may lead to different loaders.
file(MAKE_DIRECTORY ${private_dir}/shim-dev)
file(CREATE_LINK ../shim/libOpenCL.so.1 ${private_dir}/shim-dev/libOpenCL.so SYMBOLIC)

install(TARGETS lwstune_layer DESTINATION ${LWSTUNE_PRIVATE_DIR})
install(TARGETS lwstune_shim DESTINATION ${LWSTUNE_PRIVATE_DIR}/shim)
install(DIRECTORY ${private_dir}/shim-dev DESTINATION ${LWSTUNE_PRIVATE_DIR})
