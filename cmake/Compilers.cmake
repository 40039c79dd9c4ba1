# Checks of the compilers, which CMake would otherwise answer with pages of their output, or not at all.

include(CheckCXXSourceCompiles)

# CMake keeps the compiler that it first found.
set(forget_compilers "rm -f '${CMAKE_BINARY_DIR}/CMakeCache.txt'")

# By what it can do, since clang is as old as the standard library that it finds.
function(assay_check_cxx)
  set(least 9)
  set(source "#include <charconv>\n#include <filesystem>\nint main() { return std::filesystem::exists(\"\"); }")
  if(ASSAY_BUILD_PROGRAM)
    set(least 11)
    string(APPEND source "\nvoid read(const char* text, float& x) { std::from_chars(text, text, x); }")
  endif()
  set(CMAKE_REQUIRED_QUIET ON)
  # An older compiler would make the check itself fail.
  if(cxx_std_17 IN_LIST CMAKE_CXX_COMPILE_FEATURES)
    check_cxx_source_compiles("${source}" ASSAY_CXX_IS_LIKE_GCC_${least})
  endif()
  if(NOT ASSAY_CXX_IS_LIKE_GCC_${least})
    unset(ASSAY_CXX_IS_LIKE_GCC_${least} CACHE)
    assay_stop("${CMAKE_CXX_COMPILER} (${CMAKE_CXX_COMPILER_VERSION}) lacks parts of C++17. Assay needs g++ ${least} \
or later, or clang with its standard library. Run this, and build again:"
               "sudo apt-get install g++-12    # or: conda install -c conda-forge gxx=12, and CXX=g++"
               "export CXX=g++-12" "${forget_compilers}")
  endif()
endfunction()

# Sets `nvcc_version`.
function(assay_check_nvcc)
  if(NOT CMAKE_CUDA_COMPILER_LOADED AND EXISTS "${CMAKE_PLATFORM_INFO_DIR}/CMakeCUDACompiler.cmake")
    return() # an earlier run has accepted one, and CMake keeps to it
  endif()
  set(get_toolkit "conda create -y -p ~/cuda -c conda-forge cuda-toolkit    # or NVIDIA's installer"
                  "export CUDA_HOME=~/cuda" "${forget_compilers}")
  set(or_host "To build the host part only, configure with -DASSAY_BACKEND=none. Or run this, and build again:")
  set(nvcc "${CMAKE_CUDA_COMPILER}")
  if(NOT nvcc)
    separate_arguments(nvcc UNIX_COMMAND "$ENV{CUDACXX}")
  endif()
  if(NOT nvcc)
    assay_stop("nvcc was not found in CUDA_HOME, on PATH or in /usr/local/cuda. ${or_host}" ${get_toolkit})
  endif()
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET RESULT_VARIABLE failed)
  if(failed)
    assay_stop("${nvcc} does not run. ${or_host}" ${get_toolkit})
  elseif(NOT banner MATCHES "release ([0-9]+\\.[0-9]+)")
    return() # clang, which CMake checks itself
  endif()
  set(nvcc_version ${CMAKE_MATCH_1})
  set(nvcc_version ${nvcc_version} PARENT_SCOPE)
  if(nvcc_version VERSION_LESS 11.0)
    assay_stop("${nvcc} is CUDA ${nvcc_version}, and Assay needs 11.0 or later. ${or_host}" ${get_toolkit})
  endif()
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    assay_check_host_compiler("${nvcc}" ${nvcc_version})
  endif()
endfunction()

# nvcc's own headers know which it supports, so they are asked.
function(assay_check_host_compiler nvcc nvcc_version)
  separate_arguments(flags UNIX_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
  if(NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
    list(APPEND flags "-ccbin=$ENV{CUDAHOSTCXX}")
  elseif(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags "-ccbin=${CMAKE_CUDA_HOST_COMPILER}")
  endif()
  execute_process(COMMAND ${nvcc} ${flags} -std=c++17 -x cu -E /dev/null
                  OUTPUT_QUIET ERROR_VARIABLE complaint RESULT_VARIABLE failed)
  if(NOT failed)
    return()
  endif()
  # The newest g++ that every release of this CUDA supports, unless it names one itself.
  if(complaint MATCHES "gcc versions later than ([0-9]+)")
    set(gcc ${CMAKE_MATCH_1})
  elseif(nvcc_version VERSION_LESS 12)
    set(gcc 9)
  else()
    set(gcc 12)
  endif()
  string(REGEX MATCH "[^\n]+" reason "${complaint}")
  if(complaint MATCHES "#error -- (unsupported [^!]*![^!.]*(\\.[0-9]+)?)")
    set(reason "${CMAKE_MATCH_1}")
  endif()
  assay_stop("nvcc ${nvcc_version} does not work with its host compiler (${reason}). Run this, and build again:"
             "sudo apt-get install g++-${gcc}    # or: conda install -c conda-forge gxx=${gcc}, and CUDAHOSTCXX=g++"
             "export CUDAHOSTCXX=g++-${gcc}")
endfunction()
