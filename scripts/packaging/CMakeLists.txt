include(CMakePackageConfigHelpers)

set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lwstune)
install(EXPORT lwstune NAMESPACE lwstune:: FILE lwstune-targets.cmake DESTINATION ${cmake_dir})
install(FILES lwstune-config.cmake lwstune-standard.cmake DESTINATION ${cmake_dir})
write_basic_package_version_file(lwstune-config-version.cmake COMPATIBILITY SameMajorVersion)

# Relative to the file itself, so that an installation can be moved.
file(RELATIVE_PATH up_to_prefix /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
configure_file(lwstune.pc.in lwstune.pc @ONLY)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lwstune-config-version.cmake DESTINATION ${cmake_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lwstune.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES lwstune.service DESTINATION ${CMAKE_INSTALL_DATADIR}/systemd/user)
install(FILES lwstune.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES lwstune.bash RENAME lwstune DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The lwstune maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS OFF)
  # The loader is opened by name, so no tool finds it.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  file(CONFIGURE OUTPUT triggers CONTENT "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/triggers)
  include(CPack)
endif()
