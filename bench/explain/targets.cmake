# CUB takes long to compile and cuBLAS is linked, so this is built only when it is asked for by name.
add_executable(bench_explain EXCLUDE_FROM_ALL explain/main.cu explain/planted.cu explain/held_out.cu explain/tuned.cu)
target_link_libraries(bench_explain PRIVATE assay CUDA::cublas)
