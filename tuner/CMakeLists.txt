add_library(lwstune_search STATIC
  search/confirm.cpp search/model.cpp search/recorded_meter.cpp search/sampler.cpp search/search.cpp
  search/split_search.cpp search/strategy.cpp variants/explorer.cpp variants/expression.cpp
  variants/surrogate.cpp variants/variants.cpp)
target_link_libraries(lwstune_search PUBLIC lwstune_core PRIVATE PkgConfig::muparser)

add_library(lwstune_tuner STATIC
  captures.cpp device_turn.cpp engine.cpp installation.cpp intake.cpp ledger.cpp measure/peaks.cpp
  measure/replay.cpp measure/stage.cpp measure/workbench.cpp pass.cpp process.cpp
  proof/brackets.cpp proof/flatten.cpp proof/outline.cpp proof/poison.cpp proof/proof.cpp
  proof/signature.cpp service/inbox.cpp service/service.cpp variants/referee.cpp
  variants/variant_tuner.cpp worker/protocol.cpp worker/supervisor.cpp)
target_link_libraries(lwstune_tuner PUBLIC lwstune_search lwstune_runtime lwstune_store)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "LWSTUNE_BIN_DIR=\"${CMAKE_INSTALL_BINDIR}\";LWSTUNE_PRIVATE_DIR=\"${LWSTUNE_PRIVATE_DIR}\";LWSTUNE_CORPUS_DIR=\"${LWSTUNE_CORPUS_DIR}\"")

add_subdirectory(library)

add_executable(lwstune_worker affinity.cpp worker/main.cpp)
target_link_libraries(lwstune_worker PRIVATE lwstune_tuner)
set_target_properties(lwstune_worker PROPERTIES
  OUTPUT_NAME lwstune-worker
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${LWSTUNE_PRIVATE_DIR})
install(TARGETS lwstune_worker DESTINATION ${LWSTUNE_PRIVATE_DIR})
