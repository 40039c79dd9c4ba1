include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libassay.a is installed")
include(GNUInstallDirs)

install(TARGETS assay)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
# These libraries are compiled in, and their licences ask that a copy of the notice goes along.
foreach(package libcli11-dev libfmt-dev libtomlplusplus-dev nlohmann-json3-dev)
  install(FILES "/usr/share/doc/${package}/copyright" DESTINATION "${CMAKE_INSTALL_DOCDIR}/notices"
          RENAME ${package} OPTIONAL)
endforeach()
if(TARGET assay_program)
  # For an MPFR or a ROCm outside the system's folders.
  set_target_properties(assay_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS assay_program)
  install(PROGRAMS "$<TARGET_FILE_DIR:assay_program>/cubench" TYPE BIN)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/share/assay/llvm-libm" DESTINATION share/assay OPTIONAL)

  # Bash and fish look for a file with the command's name.
  foreach(name assay cubench)
    install(FILES completions/assay.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME ${name})
    install(FILES completions/assay.fish DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d" RENAME ${name}.fish)
  endforeach()
  install(FILES completions/assay.zsh DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions" RENAME _assay)

  install(DIRECTORY deploy DESTINATION "${CMAKE_INSTALL_DATADIR}/assay" USE_SOURCE_PERMISSIONS)

  # The program finds the reference runs from its own place, so the prefix can move. The build tree has a link there.
  install(DIRECTORY results/ DESTINATION "${CMAKE_INSTALL_DATADIR}/assay/results" FILES_MATCHING PATTERN "*.json")
  file(RELATIVE_PATH results_from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/assay/results")
  set_property(SOURCE src/cli/command_run.cpp APPEND PROPERTY COMPILE_DEFINITIONS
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

# Its paths start from its own place, so the prefix can move.
foreach(folder PREFIX FULL_LIBDIR FULL_INCLUDEDIR)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_${folder} BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
             OUTPUT_VARIABLE pc_${folder})
endforeach()
if(backend STREQUAL "cuda")
  set(pc_runtime "-lcudart_static -lrt")
elseif(backend STREQUAL "hip")
  set(pc_runtime -lamdhip64)
  set(pc_definitions -D__HIP_PLATFORM_AMD__=1)
endif()
configure_file(cmake/assay.pc.in assay.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/assay.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
