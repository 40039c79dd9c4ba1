include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libassay.a is installed")
include(GNUInstallDirs)

install(TARGETS assay)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(TARGET assay_program)
  install(TARGETS assay_program)
  install(PROGRAMS "$<TARGET_FILE_DIR:assay_program>/cubench" TYPE BIN)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/share/assay/llvm-libm" DESTINATION share/assay OPTIONAL)
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/assay")
configure_package_config_file(cmake/assay-config.cmake.in assay-config.cmake INSTALL_DESTINATION "${package_dir}"
                              PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(assay-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/assay-config.cmake" "${PROJECT_BINARY_DIR}/assay-config-version.cmake"
        DESTINATION "${package_dir}")
