lwstune_part(lwstune_formats store/formats USES lwstune_core nlohmann_json::nlohmann_json)
target_link_libraries(lwstune_formats PRIVATE OpenCL::Headers ${LWSTUNE_CSV})

lwstune_part(lwstune_database store/database USES lwstune_formats)
target_link_libraries(lwstune_database PRIVATE SQLite::SQLite3)

lwstune_part(lwstune_store store/spool USES lwstune_database)
