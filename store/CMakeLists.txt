add_library(lwstune_store STATIC
  acl_table.cpp checkup.cpp fields.cpp image_names.cpp journal.cpp json.cpp merge.cpp prune.cpp
  recording.cpp records.cpp schema.cpp service_status.cpp spool.cpp sqlite.cpp store.cpp
  store_stack.cpp
  workload_arguments.cpp workload_reader.cpp workload_space.cpp workload_writer.cpp)
target_link_libraries(lwstune_store
  PUBLIC lwstune_core nlohmann_json::nlohmann_json
  PRIVATE SQLite::SQLite3 OpenCL::Headers)
