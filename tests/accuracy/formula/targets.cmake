target_sources(accuracy_tests PRIVATE accuracy/formula/enclosure_test.cpp accuracy/formula/errors_test.cpp
               accuracy/formula/reference_test.cpp accuracy/formula/values_test.cpp)

if(TARGET gpu_accuracy_tests)
  assay_gpu_sources(gpu_accuracy_tests accuracy/formula/gpu_test.cu)
endif()
