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

  # The program finds the reference runs from its own place, so the prefix can move. The build tree has a link there.
  install(DIRECTORY results/ DESTINATION "${CMAKE_INSTALL_DATADIR}/assay/results" FILES_MATCHING PATTERN "*.json")
  file(RELATIVE_PATH results_from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/assay/results")
  set_property(SOURCE src/cli/campaign.cpp APPEND PROPERTY COMPILE_DEFINITIONS
               "ASSAY_RESULTS_FROM_PROGRAM=\"${results_from_program}\"")
  cmake_path(SET results_link NORMALIZE "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${results_from_program}")
  cmake_path(IS_PREFIX PROJECT_BINARY_DIR "${results_link}" link_is_in_build_tree)
  if(link_is_in_build_tree)
    cmake_path(GET results_link PARENT_PATH link_folder)
    file(MAKE_DIRECTORY "${link_folder}")
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/results" "${results_link}" SYMBOLIC)
  endif()
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/assay")
configure_package_config_file(cmake/assay-config.cmake.in assay-config.cmake INSTALL_DESTINATION "${package_dir}"
                              PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(assay-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/assay-config.cmake" "${PROJECT_BINARY_DIR}/assay-config-version.cmake"
        DESTINATION "${package_dir}")
