lwstune_part(lwstune_formats store/formats USES lwstune_core nlohmann_json::nlohmann_json)
target_link_libraries(lwstune_formats PRIVATE OpenCL::Headers ${LWSTUNE_CSV})

find_program(LWSTUNE_FLATC flatc REQUIRED)
find_path(LWSTUNE_FLATBUFFERS_INCLUDE flatbuffers/flatbuffers.h REQUIRED)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
# While configuring, so that clang-tidy finds the header in a folder where nothing is built.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS formats/mnn_cache.fbs)
if(${CMAKE_CURRENT_SOURCE_DIR}/formats/mnn_cache.fbs IS_NEWER_THAN ${generated}/mnn_cache_generated.h)
  execute_process(COMMAND ${LWSTUNE_FLATC} --cpp --gen-object-api -o ${generated} formats/mnn_cache.fbs
                  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
endif()
target_include_directories(lwstune_formats SYSTEM PUBLIC ${generated} ${LWSTUNE_FLATBUFFERS_INCLUDE})

lwstune_part(lwstune_database store/database USES lwstune_formats)
target_link_libraries(lwstune_database PRIVATE SQLite::SQLite3)

lwstune_part(lwstune_store store/spool USES lwstune_database)
