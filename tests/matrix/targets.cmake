target_sources(assay_fake PRIVATE matrix/fake_units.cpp)

add_executable(matrix_tests matrix/assess_test.cpp matrix/command_test.cpp matrix/finder_test.cpp)
target_link_libraries(matrix_tests PRIVATE assay_accuracy GTest::gtest_main assay_on_fake assay_test_support)
add_dependencies(matrix_tests assay_fake)
assay_add_tests(matrix_tests host)

if(NOT backend STREQUAL "none")
  add_executable(gpu_matrix_tests matrix/gpu_test.cpp)
  target_link_libraries(gpu_matrix_tests PRIVATE assay_accuracy assay_matrix_units GTest::gtest_main assay assay_test_support)
  assay_add_tests(gpu_matrix_tests gpu)
endif()
