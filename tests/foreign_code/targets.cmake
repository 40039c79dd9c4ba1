# Code that is loaded at run time: builds of LLVM's libm, and users' own functions.
add_executable(foreign_code_tests foreign_code/llvm_build_test.cpp foreign_code/own_functions_test.cpp
               foreign_code/preloaded_test.cpp)
target_compile_definitions(foreign_code_tests PRIVATE "ASSAY_SCRIPTS=\"${PROJECT_SOURCE_DIR}/scripts\""
                           "ASSAY_HAS_NVRTC=$<BOOL:${has_nvrtc}>")
target_link_libraries(foreign_code_tests PRIVATE assay_accuracy assay_on_fake_test)
add_dependencies(foreign_code_tests assay_fake assay_program)
assay_add_tests(foreign_code_tests host)

if(NOT backend STREQUAL "none")
  add_executable(gpu_foreign_code_tests foreign_code/gpu_test.cpp)
  target_link_libraries(gpu_foreign_code_tests PRIVATE GTest::gtest_main assay assay_test_support)
  add_dependencies(gpu_foreign_code_tests assay_program)
  assay_add_tests(gpu_foreign_code_tests gpu)
endif()
