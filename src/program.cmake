# The assay program. Benchmarks and providers register themselves, so these are object libraries: from an archive
# the linker would drop them.

file(GLOB_RECURSE accuracy_sources CONFIGURE_DEPENDS src/accuracy/*.cpp)
find_path(ASSAY_OPENCL_INCLUDE CL/cl_ext.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(ASSAY_OPENCL_INCLUDE)
  list(FILTER accuracy_sources EXCLUDE REGEX "/opencl/absent\\.cpp$")
  set_source_files_properties(src/accuracy/providers/opencl/runtime.cpp PROPERTIES
                              COMPILE_OPTIONS "-idirafter${ASSAY_OPENCL_INCLUDE}")
else()
  message(NOTICE "CL/cl.h was not found: Assay will not test OpenCL devices. `make deps` installs it.")
  list(FILTER accuracy_sources EXCLUDE REGEX "/opencl/runtime\\.cpp$")
endif()
add_library(assay_accuracy OBJECT ${accuracy_sources})
target_link_libraries(assay_accuracy PUBLIC assay_internal assay_mpfr)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/report/html/style.css)
file(READ src/report/html/style.css stylesheet)
file(CONFIGURE OUTPUT "${generated}/stylesheet.inc" CONTENT "R\"css(@stylesheet@)css\"\n" @ONLY)
file(GLOB_RECURSE report_sources CONFIGURE_DEPENDS src/analysis/*.cpp src/report/*.cpp)
add_library(assay_reports STATIC ${report_sources})
target_include_directories(assay_reports PRIVATE "${generated}")
target_link_libraries(assay_reports PUBLIC assay_internal)

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_library(assay_config OBJECT src/suite/config.cpp)
target_link_libraries(assay_config PUBLIC assay_internal)
add_library(assay_commands OBJECT ${command_sources})
target_link_libraries(assay_commands PUBLIC assay_internal)

assay_use_precompiled_header(assay_accuracy assay_reports assay_config assay_commands)

add_executable(assay_program)
set_target_properties(assay_program PROPERTIES OUTPUT_NAME assay)
target_link_libraries(assay_program PRIVATE assay_commands assay_reports assay_config assay_accuracy assay)

if(NOT backend STREQUAL "none")
  file(GLOB judge_sources CONFIGURE_DEPENDS src/accuracy/judge/gpu/*.cu)
  add_library(assay_gpu_judges OBJECT)
  assay_gpu_sources(assay_gpu_judges ${judge_sources})
  target_link_libraries(assay_gpu_judges PUBLIC assay_internal)

  add_library(assay_matrix_units OBJECT)
  assay_gpu_sources(assay_matrix_units src/accuracy/matrix/gpu/card.cu)
  target_link_libraries(assay_matrix_units PUBLIC assay_internal)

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
  assay_use_precompiled_header(assay_suite)
  if(backend STREQUAL "cuda")
    assay_add_later_architectures("80;90" src/accuracy/providers/vendor_halves.cu src/suite/compute/instr_throughput.cu)
    assay_add_later_architectures("80;89;90a" src/suite/ml/matrix_load.cu src/suite/check/kernels.cu src/accuracy/matrix/gpu/card.cu)
    assay_add_later_architectures("90" src/suite/hopper/tma.cu src/suite/hopper/clusters.cu)
    assay_add_later_architectures("90a" src/suite/hopper/sparse_tensor_cores.cu src/suite/hopper/tensor_gemm.cu)
    assay_add_later_architectures("80;90" src/suite/compute/instruction_table.cu src/suite/compute/matrix_operations.cu src/suite/stencils/stencil_3d.cu)
    assay_add_later_architectures("80;90a" src/suite/ml/softmax_flash_attn.cu)
    foreach(name bfs_sssp histogram prefix_sum reduction sort)
      assay_add_later_architectures("80;90;100" src/suite/algorithms/${name}.cu)
    endforeach()
  else()
    include(src/suite/hip/suite.cmake)
  endif()

  target_link_libraries(assay_program PRIVATE assay_gpu_judges assay_matrix_units assay_vendor_math assay_suite)
endif()

target_include_directories(assay_reports SYSTEM PRIVATE "${ASSAY_TOML_INCLUDE}")

# cubench is the same program, which looks at the name that it is called by.
function(assay_add_second_name target name)
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E create_symlink "$<TARGET_FILE_NAME:${target}>" "$<TARGET_FILE_DIR:${target}>/${name}")
endfunction()
assay_add_second_name(assay_program cubench)
