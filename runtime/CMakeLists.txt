add_library(lwstune_runtime STATIC
  answers.cpp build.cpp devices.cpp device_info.cpp launch_call.cpp library_file.cpp snapshot.cpp opencl.cpp origin.cpp program_id.cpp
  source_text.cpp)
target_link_libraries(lwstune_runtime PUBLIC lwstune_core OpenCL::Headers ${CMAKE_DL_LIBS})
