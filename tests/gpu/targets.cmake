add_executable(element_tests gpu/comparison_test.cpp gpu/format_test.cpp gpu/peaks_test.cpp)
target_link_libraries(element_tests PRIVATE assay_on_fake_test "${ASSAY_RAPIDCHECK_LIBRARY}")
assay_add_tests(element_tests host)

if(ASSAY_NVML_INCLUDE)
  # In a folder of its own, where no other program's loader looks.
  add_library(mock_nvml MODULE gpu/mock_nvml.cpp)
  target_include_directories(mock_nvml SYSTEM PRIVATE "${ASSAY_NVML_INCLUDE}")
  target_link_options(mock_nvml PRIVATE "LINKER:-soname,libnvidia-ml.so.1")
  set_target_properties(mock_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mock_nvml")

  add_executable(nvml_tests gpu/nvml_sensors_test.cpp gpu/nvml_health_test.cpp
                 "${PROJECT_SOURCE_DIR}/src/gpu/cuda/nvml_sensors.cpp" "${PROJECT_SOURCE_DIR}/src/gpu/cuda/nvml_health.cpp")
  target_include_directories(nvml_tests SYSTEM PRIVATE "${ASSAY_NVML_INCLUDE}")
  target_link_libraries(nvml_tests PRIVATE assay_on_fake_test)
  add_dependencies(nvml_tests mock_nvml)
  assay_add_tests(nvml_tests host)
endif()

if(backend STREQUAL "cuda")
  add_executable(gpu_context_tests gpu/gpu_context_test.cpp)
  target_link_libraries(gpu_context_tests PRIVATE GTest::gtest_main assay assay_test_support)
  assay_add_tests(gpu_context_tests gpu)
endif()
