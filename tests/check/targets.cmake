# The host's side of the vote, the memory patterns and the burn, over simulated kernels. `assay_fake` links it.
file(GLOB check_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/suite/check/*.cpp")
add_library(assay_fake_check OBJECT check/fake_kernels.cpp ${check_sources} "${PROJECT_SOURCE_DIR}/src/suite/endurance/timeline.cpp")
target_include_directories(assay_fake_check PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(assay_fake_check PUBLIC assay_internal)
assay_use_precompiled_header(assay_fake_check)

add_executable(check_tests check/command_test.cpp check/fleet_test.cpp check/parts_test.cpp)
target_link_libraries(check_tests PRIVATE assay_fake_check assay_on_fake_test)
target_compile_definitions(check_tests PRIVATE "ASSAY_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
add_dependencies(check_tests assay_fake)
assay_add_tests(check_tests host)

foreach(name prolog prometheus)
  add_test(NAME Check.${name} COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/check/${name}_test.py" $<TARGET_FILE:assay_fake>)
  set_tests_properties(Check.${name} PROPERTIES LABELS host TIMEOUT 300 SKIP_RETURN_CODE 77)
endforeach()

if(NOT backend STREQUAL "none")
  # Of the suite's objects it takes only these.
  add_executable(gpu_check_tests check/gpu_test.cpp
                 "$<FILTER:$<TARGET_OBJECTS:assay_suite>,INCLUDE,/suite/check/(kernels|vote|reference|memory_test|screening)[.]>")
  target_link_libraries(gpu_check_tests PRIVATE GTest::gtest_main assay_matrix_units assay_accuracy assay assay_test_support)
  add_dependencies(gpu_check_tests assay_program)
  assay_add_tests(gpu_check_tests gpu)
endif()
