set(CMAKE_UNITY_BUILD ${LWSTUNE_UNITY})

lwstune_part(lwstune_analysis tuner/analysis USES lwstune_runtime)

lwstune_part(lwstune_transform tuner/transform USES lwstune_core)

# The search sees numbers only, so it links neither OpenCL nor the store.
lwstune_part(lwstune_search tuner/search USES lwstune_transform)

lwstune_part(lwstune_measure tuner/measure USES lwstune_search lwstune_runtime)

lwstune_part(lwstune_engine tuner/worker
  USES lwstune_analysis lwstune_measure lwstune_store EXCEPT main.cpp)
set_source_files_properties(worker/installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "LWSTUNE_BIN_DIR=\"${CMAKE_INSTALL_BINDIR}\";LWSTUNE_PRIVATE_DIR=\"${LWSTUNE_PRIVATE_DIR}\";LWSTUNE_CORPUS_DIR=\"${LWSTUNE_CORPUS_DIR}\"")

add_executable(lwstune_worker worker/main.cpp)
target_link_libraries(lwstune_worker PRIVATE lwstune_engine)
set_target_properties(lwstune_worker PROPERTIES
  OUTPUT_NAME lwstune-worker
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${LWSTUNE_PRIVATE_DIR})
install(TARGETS lwstune_worker DESTINATION ${LWSTUNE_PRIVATE_DIR})

lwstune_part(lwstune_tuner tuner/jobs USES lwstune_engine)

add_subdirectory(library)
add_subdirectory(report)
add_subdirectory(cli)
