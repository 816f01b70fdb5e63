file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lwstune_cli ${sources} )
lwstune_expose(lwstune_cli tuner/cli)
lwstune_share_precompiled_header(lwstune_cli)
target_link_libraries(lwstune_cli PRIVATE lwstune_tuner lwstune_report CLI11::CLI11 PkgConfig::libelf)
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS LWSTUNE_VERSION="${PROJECT_VERSION}")
set_target_properties(lwstune_cli PROPERTIES
  OUTPUT_NAME lwstune
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
add_dependencies(lwstune_cli lwstune_layer lwstune_shim lwstune_worker lwstune_corpus)
# `attach` needs the command and the interceptor.
add_dependencies(lwstune lwstune_cli)
install(TARGETS lwstune_cli)
