# What the commands need beyond their own sources.

target_include_directories(assay_commands SYSTEM PRIVATE "${ASSAY_TOML_INCLUDE}")

# cubench is the same program, which looks at the name that it is called by.
function(assay_add_second_name target name)
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E create_symlink "$<TARGET_FILE_NAME:${target}>" "$<TARGET_FILE_DIR:${target}>/${name}")
endfunction()
assay_add_second_name(assay_program cubench)
