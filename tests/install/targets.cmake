# scripts/check-install.sh tests the packages themselves, which takes minutes.
function(assay_add_install_test name script)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install/${script}" ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS host TIMEOUT 300)
endfunction()

assay_add_install_test(Requirements.StopTheBuildWithTheirMend requirements_test.py "${CMAKE_COMMAND}")
assay_add_install_test(Completion.FollowsTheFlagsInEachShell completion_test.py "$<TARGET_FILE:assay_program>")

# hipcc links AMD's runtime as a shared library.
if(NOT backend STREQUAL "hip")
  add_library(hide_gpu_libraries MODULE install/hide_gpu_libraries.cpp)
  assay_add_install_test(Programs.NeedNoDriverAndNoCudaLibrary no_gpu_libraries_test.sh
                         "$<TARGET_FILE_DIR:assay_program>" "$<TARGET_FILE:hide_gpu_libraries>")
endif()
