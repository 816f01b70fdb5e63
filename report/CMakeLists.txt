add_library(lwstune_report STATIC listing.cpp stats.cpp summary.cpp table.cpp)
target_link_libraries(lwstune_report PUBLIC lwstune_store)
