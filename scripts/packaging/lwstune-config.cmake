include(${CMAKE_CURRENT_LIST_DIR}/lwstune-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/lwstune-standard.cmake)
lwstune_ask_for_standard(lwstune::lwstune)
