add_test(NAME Drills.OnTheFakeGpu
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/drills/faults_test.py" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
set_tests_properties(Drills.OnTheFakeGpu PROPERTIES LABELS host TIMEOUT 900)

if(NOT backend STREQUAL "none")
  add_executable(gpu_drill_tests drills/gpu_test.cpp)
  target_link_libraries(gpu_drill_tests PRIVATE GTest::gtest_main assay assay_test_support)
  add_dependencies(gpu_drill_tests assay_program)
  assay_add_tests(gpu_drill_tests gpu)
endif()
