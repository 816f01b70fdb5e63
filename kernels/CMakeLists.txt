file(GLOB corpus CONFIGURE_DEPENDS *.cl *.json)
set(folder ${PROJECT_BINARY_DIR}/${LWSTUNE_CORPUS_DIR})
add_custom_command(OUTPUT copied.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
  COMMAND ${CMAKE_COMMAND} -E copy ${corpus} ${folder}
  COMMAND ${CMAKE_COMMAND} -E touch copied.stamp
  DEPENDS ${corpus}
  COMMENT "Copying the corpus"
  VERBATIM)
add_custom_target(lwstune_corpus DEPENDS copied.stamp)
install(FILES ${corpus} DESTINATION ${LWSTUNE_CORPUS_DIR})
