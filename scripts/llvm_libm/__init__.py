"""Builds LLVM libc's math functions for a GPU, into one file that Assay loads as `llvm-libm`."""
