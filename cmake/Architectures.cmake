# The cards that a package is built for.

set(all_hip_architectures gfx90a gfx1030)

# Sets `all_architectures` to those that this version of CUDA knows. A card also runs the code of an earlier one of
# its generation, and any other compiles the newest PTX that is not newer than itself.
function(assay_all_cuda_architectures version)
  # Hopper's best matrix instruction exists only in 90a, whose PTX no other card takes.
  if(version VERSION_GREATER_EQUAL 12.8)
    set(newer 86-real 89-real 90a-real 90-virtual 100-real 120)
  elseif(version VERSION_GREATER_EQUAL 12.0)
    set(newer 86-real 89-real 90a-real 90-virtual)
  elseif(version VERSION_GREATER_EQUAL 11.8)
    set(newer 86-real 89-real 90)
  elseif(version VERSION_GREATER_EQUAL 11.1)
    set(newer 86)
  else()
    set(newer 80-virtual)
  endif()
  set(all_architectures 75-real 80-real ${newer} PARENT_SCOPE)
endfunction()
