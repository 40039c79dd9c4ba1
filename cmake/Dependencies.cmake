# `make deps` installs all of these on Debian and Ubuntu.
find_package(Threads REQUIRED)

# Asking for a version passes over an old copy, if there is a newer one.
find_package(fmt 8 CONFIG QUIET)
find_package(nlohmann_json 3.10 CONFIG QUIET)
assay_require_package(fmt {fmt} LEAST 8 APT libfmt-dev CONDA fmt)
assay_require_package(nlohmann_json nlohmann-json LEAST 3.10 APT nlohmann-json3-dev CONDA nlohmann_json)

find_path(ASSAY_CLI11_INCLUDE CLI/CLI.hpp)
assay_read_version("${ASSAY_CLI11_INCLUDE}/CLI/Version.hpp" "CLI11_VERSION_M[A-Z]+")
if(NOT version) # the edition in one header
  assay_read_version("${ASSAY_CLI11_INCLUDE}/CLI/CLI.hpp" "CLI11_VERSION_M[A-Z]+")
endif()
assay_require_library(CLI11 FOUND ASSAY_CLI11_INCLUDE VERSION "${version}" LEAST 2.1 APT libcli11-dev CONDA cli11)

if(ASSAY_BUILD_PROGRAM)
  find_path(ASSAY_TOML_INCLUDE toml++/toml.h)
  file(GLOB version_header "${ASSAY_TOML_INCLUDE}/toml++/impl/version.h*")
  assay_read_version("${version_header}" "TOML_LIB_M[A-Z]+")
  assay_require_library(toml++ FOUND ASSAY_TOML_INCLUDE VERSION "${version}" LEAST 3.0
                        APT libtomlplusplus-dev CONDA tomlplusplus)

  find_path(ASSAY_MPFR_INCLUDE mpfr.h)
  find_library(ASSAY_MPFR_LIBRARY mpfr)
  assay_read_version("${ASSAY_MPFR_INCLUDE}/mpfr.h" "MPFR_VERSION_M[A-Z]+")
  assay_require_library(MPFR FOUND ASSAY_MPFR_INCLUDE ASSAY_MPFR_LIBRARY VERSION "${version}" LEAST 4.1
                        APT libmpfr-dev CONDA mpfr)
  find_path(ASSAY_GMP_INCLUDE gmpxx.h)
  find_library(ASSAY_GMP_LIBRARY gmp)
  assay_require_library(GMP FOUND ASSAY_GMP_INCLUDE ASSAY_GMP_LIBRARY APT libgmp-dev CONDA gmp)
endif()

# A toolkit can be installed in parts. The suite loads these libraries at run time, but needs their headers.
function(assay_require_cuda_header header package)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_INCLUDES ${CUDAToolkit_INCLUDE_DIRS} ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  string(MAKE_C_IDENTIFIER "ASSAY_HAS_${header}" found)
  check_cxx_source_compiles("#if __has_include(<${header}>)\nint main() {}\n#endif" ${found})
  if(NOT ${found})
    unset(${found} CACHE)
    set(release "${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}")
    string(REPLACE "." "-" suffix "${release}")
    assay_stop("The CUDA toolkit lacks ${header}. Run one of these, and build again:"
               "sudo apt-get install cuda-libraries-dev-${suffix}    # from NVIDIA's repository"
               "conda install -p '${cuda_root}' -c conda-forge ${package} cuda-version=${release}")
  endif()
endfunction()

if(backend STREQUAL "cuda")
  assay_require_cuda_header(cuda_profiler_api.h cuda-profiler-api)
endif()
if(backend STREQUAL "cuda" AND ASSAY_BUILD_PROGRAM)
  assay_require_cuda_header(cublasLt.h libcublas-dev)
  assay_require_cuda_header(cufft.h libcufft-dev)
  assay_require_cuda_header(curand_kernel.h libcurand-dev)
  assay_require_cuda_header(cusparse.h libcusparse-dev)
endif()

if(ASSAY_BUILD_TESTS)
  find_package(GTest 1.11 CONFIG QUIET)
  assay_require_package(GTest GoogleTest LEAST 1.11 APT libgtest-dev libgmock-dev CONDA gtest gmock)
  find_library(ASSAY_RAPIDCHECK_LIBRARY rapidcheck)
  assay_require_library(RapidCheck FOUND ASSAY_RAPIDCHECK_LIBRARY APT librapidcheck-dev)
  if(GTest_FOUND AND NOT TARGET GTest::gmock)
    assay_require_library(GoogleMock FOUND gmock_DIR APT libgmock-dev CONDA gtest gmock)
  endif()
endif()
assay_stop_if_libraries_lack()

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
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcudafe=--diag_suppress=implicit_return_from_non_void_function>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcudafe=--diag_suppress=set_but_not_used>")
endif()

if(ASSAY_BUILD_PROGRAM)
  add_library(assay_mpfr INTERFACE)
  target_include_directories(assay_mpfr SYSTEM INTERFACE "${ASSAY_MPFR_INCLUDE}" "${ASSAY_GMP_INCLUDE}")
  target_link_libraries(assay_mpfr INTERFACE "${ASSAY_MPFR_LIBRARY}" "${ASSAY_GMP_LIBRARY}")
endif()
