file(GLOB sources CONFIGURE_DEPENDS *.cpp c/*.cpp)
add_library(lwstune SHARED ${sources})
lwstune_expose(lwstune tuner/library)
lwstune_share_precompiled_header(lwstune)
add_library(lwstune::lwstune ALIAS lwstune)
target_link_libraries(lwstune PRIVATE lwstune_tuner lwstune_apply lwstune_capture)
target_include_directories(lwstune PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
include(${PROJECT_SOURCE_DIR}/scripts/packaging/lwstune-standard.cmake)
lwstune_ask_for_standard(lwstune)
target_link_options(lwstune PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic-functions)
set_target_properties(lwstune PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

install(TARGETS lwstune EXPORT lwstune)
install(DIRECTORY include/lwstune TYPE INCLUDE)
