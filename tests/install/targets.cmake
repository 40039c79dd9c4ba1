if(backend STREQUAL "cuda")
  add_test(NAME Install.NvccAndCMakeBuildAgainstThePrefix
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install/install_test.sh" "${PROJECT_BINARY_DIR}" "${CMAKE_CUDA_COMPILER}")
  set_tests_properties(Install.NvccAndCMakeBuildAgainstThePrefix PROPERTIES LABELS host TIMEOUT 600)
endif()
