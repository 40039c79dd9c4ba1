function(assay_add_example name source)
  add_executable(${name})
  assay_gpu_sources(${name} ${source})
  target_link_libraries(${name} PRIVATE Assay::assay)
endfunction()

foreach(name first_benchmark in_place own_main tolerance type_sweep)
  assay_add_example(example_${name} ${name}.cu)
endforeach()
