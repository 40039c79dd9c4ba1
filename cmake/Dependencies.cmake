# `make deps` installs all of these on Debian and Ubuntu.
find_package(Threads REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_path(ASSAY_CLI11_INCLUDE CLI/CLI.hpp REQUIRED)

# What every file of the product is compiled with. Only header-only libraries, so that `-lassay` needs no other.
add_library(assay_internal INTERFACE)
target_include_directories(assay_internal INTERFACE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_include_directories(assay_internal SYSTEM INTERFACE "${ASSAY_CLI11_INCLUDE}"
                           "$<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>")
target_link_libraries(assay_internal INTERFACE nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
# CLI11's namespace carries no version, so a user's own copy would collide with ours.
target_compile_definitions(assay_internal INTERFACE CLI=assay_cli11)
target_compile_options(assay_internal INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-ffp-contract=off>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-ffp-contract=off>")

if(backend STREQUAL "cuda" AND CUDAToolkit_VERSION VERSION_LESS 11.5)
  # These misread `if constexpr`: they miss the returns and the uses in its branches.
  target_compile_options(assay_internal INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcudafe=--diag_suppress=implicit_return_from_non_void_function;-Xcudafe=--diag_suppress=set_but_not_used>")
endif()

if(ASSAY_BUILD_PROGRAM)
  find_path(ASSAY_MPFR_INCLUDE mpfr.h REQUIRED)
  find_library(ASSAY_MPFR_LIBRARY mpfr REQUIRED)
  find_library(ASSAY_GMP_LIBRARY gmp REQUIRED)
  add_library(assay_mpfr INTERFACE)
  target_include_directories(assay_mpfr SYSTEM INTERFACE "${ASSAY_MPFR_INCLUDE}")
  target_link_libraries(assay_mpfr INTERFACE "${ASSAY_MPFR_LIBRARY}" "${ASSAY_GMP_LIBRARY}")
endif()
