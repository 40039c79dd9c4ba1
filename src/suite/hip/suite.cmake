# What the suite needs of ROCm beyond HIP. Each library is optional: without it, its benchmarks are skipped.

function(assay_find_for_suite library header)
  string(TOUPPER "${library}" name)
  find_path(ASSAY_${name}_INCLUDE "${header}" HINTS "${ASSAY_HIP_INCLUDE}")
  if(ASSAY_${name}_INCLUDE)
    target_include_directories(assay_suite SYSTEM PRIVATE "${ASSAY_${name}_INCLUDE}")
    target_compile_definitions(assay_suite PRIVATE ASSAY_HAS_${name})
  else()
    message(NOTICE "${header} was not found: the benchmarks of ${library} will be skipped.")
  endif()
endfunction()

assay_find_for_suite(rocPRIM rocprim/device/device_reduce.hpp)
assay_find_for_suite(rocRAND rocrand/rocrand_xorwow.h)
assay_find_for_suite(rocSPARSE rocsparse/rocsparse.h)

if(ASSAY_ROCSPARSE_INCLUDE)
  # It is loaded on first use, by the versioned name that goes with the header.
  find_library(ASSAY_ROCSPARSE_LIBRARY rocsparse HINTS "${ASSAY_ROCSPARSE_INCLUDE}/../lib" REQUIRED)
  file(REAL_PATH "${ASSAY_ROCSPARSE_LIBRARY}" rocsparse_path)
  string(REGEX MATCH "librocsparse\\.so(\\.[0-9]+)?" rocsparse_file "${rocsparse_path}")
  target_sources(assay_suite PRIVATE src/suite/hip/rocsparse.cpp)
  set_property(SOURCE src/suite/hip/rocsparse.cpp APPEND PROPERTY COMPILE_DEFINITIONS
               "ASSAY_ROCSPARSE_FILE=\"${rocsparse_file}\"")
endif()

# nvcc fuses a product into a sum in device code, whatever the host's compiler is told. So must hipcc, or
# a * b + c would run at half the rate.
set_property(SOURCE ${suite_sources} APPEND PROPERTY COMPILE_OPTIONS -Xarch_device -ffp-contract=fast)

# These count instructions, and gfx90a could do two chains or two paths in one.
set_property(SOURCE src/suite/simt/ilp_analysis.cu src/suite/simt/simt_performance.cu APPEND PROPERTY COMPILE_OPTIONS
             -fno-slp-vectorize)
