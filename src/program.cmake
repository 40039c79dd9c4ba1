# The assay program. Benchmarks and providers register themselves, so these are object libraries: from an archive
# the linker would drop them.

file(GLOB accuracy_sources CONFIGURE_DEPENDS src/accuracy/*.cpp src/accuracy/exact/*.cpp src/accuracy/formula/*.cpp
     src/accuracy/providers/*.cpp)
add_library(assay_accuracy OBJECT ${accuracy_sources})
target_link_libraries(assay_accuracy PUBLIC assay_internal assay_mpfr)
file(GLOB foreign_code_sources CONFIGURE_DEPENDS src/accuracy/llvm/*.cpp src/accuracy/user/*.cpp)
target_sources(assay_accuracy PRIVATE ${foreign_code_sources})

file(GLOB command_sources CONFIGURE_DEPENDS src/run/*.cpp src/cli/*.cpp)
add_library(assay_config OBJECT src/suite/config.cpp)
target_link_libraries(assay_config PUBLIC assay_internal)
add_library(assay_commands OBJECT ${command_sources})
target_link_libraries(assay_commands PUBLIC assay_internal)

add_executable(assay_program)
set_target_properties(assay_program PROPERTIES OUTPUT_NAME assay)
target_link_libraries(assay_program PRIVATE assay_commands assay_config assay_accuracy assay)

if(NOT backend STREQUAL "none")
  file(GLOB judge_sources CONFIGURE_DEPENDS src/accuracy/gpu/*.cu)
  add_library(assay_gpu_judges OBJECT)
  assay_gpu_sources(assay_gpu_judges ${judge_sources})
  target_link_libraries(assay_gpu_judges PUBLIC assay_internal)

  add_library(assay_vendor_math OBJECT)
  assay_gpu_sources(assay_vendor_math src/accuracy/providers/vendor_math.cu src/accuracy/providers/vendor_halves.cu)
  target_link_libraries(assay_vendor_math PUBLIC assay_internal)
  if(backend STREQUAL "cuda")
    assay_gpu_sources(assay_vendor_math src/accuracy/providers/cuda/fast_math.cu src/accuracy/providers/cuda/intrinsics.cu)
    set_source_files_properties(src/accuracy/providers/cuda/fast_math.cu PROPERTIES COMPILE_OPTIONS --use_fast_math)
  endif()

  file(GLOB_RECURSE suite_sources CONFIGURE_DEPENDS src/suite/*.cu)
  file(GLOB suite_host_sources CONFIGURE_DEPENDS src/suite/*/*.cpp)
  list(FILTER suite_host_sources EXCLUDE REGEX "/suite/hip/")
  if(NOT backend STREQUAL "cuda")
    list(FILTER suite_host_sources EXCLUDE REGEX "/suite/cuda/")
  endif()
  add_library(assay_suite OBJECT ${suite_host_sources})
  if(backend STREQUAL "cuda" AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12)
    # Device-side launches need relocatable device code. Their archive holds its own device link, so no other file
    # and no program is built differently.
    list(FILTER suite_sources EXCLUDE REGEX "/launch_tree\\.cu$")
    add_library(assay_launch_tree STATIC src/suite/scheduling/launch_tree.cu)
    set_target_properties(assay_launch_tree PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
    target_link_libraries(assay_launch_tree PRIVATE assay_internal assay_runtime)
    target_link_libraries(assay_suite PUBLIC assay_launch_tree)
  endif()
  assay_gpu_sources(assay_suite ${suite_sources})
  target_link_libraries(assay_suite PUBLIC assay_internal)
  if(backend STREQUAL "hip")
    include(src/suite/hip/suite.cmake)
  endif()

  target_link_libraries(assay_program PRIVATE assay_gpu_judges assay_vendor_math assay_suite)
endif()
