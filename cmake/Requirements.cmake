# How the build stops for want of a tool or a library: before anything is compiled, and with the command that mends it.

find_program(found_apt apt-get NO_CACHE)

# CMake would wrap a command that is not indented.
function(assay_stop problem)
  list(JOIN ARGN "\n  " commands)
  message(FATAL_ERROR "${problem}\n  ${commands}")
endfunction()

# Sets `version` from the #define lines that match `pattern`, which come in the order major, minor.
function(assay_read_version header pattern)
  set(lines "")
  if(EXISTS "${header}")
    file(STRINGS "${header}" lines REGEX "^#define +${pattern} +[0-9]+")
  endif()
  list(TRANSFORM lines REPLACE "^#define +[A-Z0-9_]+ +([0-9]+).*" "\\1")
  list(JOIN lines "." version)
  set(version "${version}" PARENT_SCOPE)
endfunction()

# Notes a library that is missing or older than LEAST, for assay_stop_if_libraries_lack().
#   FOUND        the cache entries that locate it. They are then forgotten, so that the next run looks again
#   APT, CONDA   its packages
function(assay_require_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "VERSION;LEAST" "FOUND;APT;CONDA")
  foreach(entry IN LISTS library_FOUND)
    if(NOT ${entry})
      set(problem "${name} was not found.")
    endif()
  endforeach()
  if(NOT DEFINED problem AND DEFINED library_LEAST AND NOT "${library_VERSION}" VERSION_GREATER_EQUAL library_LEAST)
    string(STRIP "${name} ${library_VERSION}" found)
    set(problem "${found} is too old: Assay needs ${library_LEAST} or later.")
    set(is_old ON)
  endif()
  if(NOT DEFINED problem)
    return()
  endif()
  foreach(entry IN LISTS library_FOUND)
    unset(${entry} CACHE)
  endforeach()
  set_property(GLOBAL APPEND PROPERTY assay_problems "${problem}")
  # apt would only offer the old one again.
  if(library_CONDA AND (is_old OR NOT found_apt))
    set_property(GLOBAL APPEND PROPERTY assay_conda_packages ${library_CONDA})
  else()
    set_property(GLOBAL APPEND PROPERTY assay_apt_packages ${library_APT})
  endif()
endfunction()

# The same, after a find_package() of it.
function(assay_require_package package name)
  if(NOT ${package}_FOUND)
    list(POP_FRONT ${package}_CONSIDERED_VERSIONS old_version)
    assay_require_library("${name}" FOUND old_version VERSION "${old_version}" ${ARGN})
  endif()
endfunction()

function(assay_stop_if_libraries_lack)
  foreach(list problems apt_packages conda_packages)
    get_property(items GLOBAL PROPERTY assay_${list})
    list(JOIN items " " ${list})
  endforeach()
  set(commands "")
  if(apt_packages)
    list(APPEND commands "sudo apt-get install ${apt_packages}")
  endif()
  if(conda_packages)
    list(APPEND commands "conda create -y -p ~/assay-deps -c conda-forge ${conda_packages}"
                         "export CMAKE_PREFIX_PATH=~/assay-deps")
  endif()
  if(problems)
    assay_stop("${problems} Run this, and build again:" ${commands})
  endif()
endfunction()
