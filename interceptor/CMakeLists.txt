set(private_dir ${PROJECT_BINARY_DIR}/${LWSTUNE_PRIVATE_DIR})

# The library links these two as well, so they know nothing of the hooks.
lwstune_part(lwstune_apply interceptor/apply USES lwstune_runtime lwstune_store)
lwstune_part(lwstune_capture interceptor/capture USES lwstune_runtime lwstune_store)

lwstune_part(lwstune_hooks interceptor/hooks USES lwstune_apply lwstune_capture)

add_library(lwstune_layer MODULE loader/layer.cpp)
# Its own hidden copy of SQLite, so that a host's is neither initialised nor configured by ours.
find_library(LWSTUNE_STATIC_SQLITE libsqlite3.a REQUIRED)
target_link_libraries(lwstune_layer PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${LWSTUNE_STATIC_SQLITE}>"
                      lwstune_hooks)
# Never unloaded, because hosts call OpenCL after closing the loader and after exit handlers.
target_link_options(lwstune_layer PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/loader/layer.map LINKER:-z,nodelete)
set_target_properties(lwstune_layer PROPERTIES
  OUTPUT_NAME lwstune-layer
  LIBRARY_OUTPUT_DIRECTORY ${private_dir}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/loader/layer.map)

# The shim's symbols must have the versions that programs were linked against.
set(functions ${PROJECT_SOURCE_DIR}/common/opencl/functions.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${functions})
set(script "")
foreach(version 1.0 1.1 1.2 2.0 2.1 2.2 3.0)
  file(STRINGS ${functions} names REGEX "OPENCL_${version}")
  list(TRANSFORM names REPLACE "^LWSTUNE_FUNCTION\\(([A-Za-z0-9]+),.*" "\\1")
  string(APPEND script "OPENCL_${version} { global: ${names}; local: *; };\n")
endforeach()
string(APPEND script "OPENCL_3.1 { global: clGetKernelSuggestedLocalWorkSize; };\nQCOM { global: cl*QCOM; };\n")
file(CONFIGURE OUTPUT shim.map CONTENT "${script}")

# See loader/shim_names.hpp for these three.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(lwstune-real SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
foreach(shim lwstune_shim lwstune_qualcomm_shim)
  add_library(${shim} MODULE loader/shim.cpp)
  lwstune_expose(${shim} common)
  lwstune_expose(${shim} interceptor/loader)
  target_link_libraries(${shim} PRIVATE OpenCL::Headers ${CMAKE_DL_LIBS}
                        -Wl,--no-as-needed lwstune-real -Wl,--as-needed)
  target_link_options(${shim} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/shim.map LINKER:-z,nodelete
    LINKER:-soname,libOpenCL.so.1 LINKER:-Bsymbolic-functions)
  set_target_properties(${shim} PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/../shim"
    LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/shim.map)
endforeach()
target_compile_definitions(lwstune_qualcomm_shim PRIVATE LWSTUNE_QUALCOMM)
set_target_properties(lwstune_shim PROPERTIES OUTPUT_NAME OpenCL SUFFIX .so.1)
set_target_properties(lwstune_qualcomm_shim PROPERTIES OUTPUT_NAME OpenCL-qcom)
set_target_properties(lwstune-real lwstune_shim lwstune_qualcomm_shim PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${private_dir}/shim)

add_library(lwstune-audit MODULE loader/audit.cpp)
lwstune_expose(lwstune-audit common)
lwstune_expose(lwstune-audit interceptor/loader)
# It runs before a sanitizer does.
target_compile_options(lwstune-audit PRIVATE -fno-exceptions -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
target_link_options(lwstune-audit PRIVATE -fno-sanitize=all)
set_target_properties(lwstune-audit PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${private_dir})
add_dependencies(lwstune_shim lwstune_qualcomm_shim lwstune-audit)

# In a folder of its own, since a machine's two names may lead to different loaders.
file(MAKE_DIRECTORY ${private_dir}/shim-dev)
file(CREATE_LINK ../shim/libOpenCL.so.1 ${private_dir}/shim-dev/libOpenCL.so SYMBOLIC)

install(TARGETS lwstune_layer lwstune-audit DESTINATION ${LWSTUNE_PRIVATE_DIR})
install(TARGETS lwstune-real lwstune_shim lwstune_qualcomm_shim DESTINATION ${LWSTUNE_PRIVATE_DIR}/shim)
install(DIRECTORY ${private_dir}/shim-dev DESTINATION ${LWSTUNE_PRIVATE_DIR})
