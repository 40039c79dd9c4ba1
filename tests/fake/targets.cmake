# With $<TARGET_OBJECTS:assay_core>, this makes a program that needs no GPU and no GPU runtime.
add_library(assay_fake_backend OBJECT fake/card.cpp fake/counters.cpp fake/device.cpp fake/gpu.cpp fake/health.cpp
            fake/memory.cpp fake/platform.cpp fake/simulator.cpp
            "${PROJECT_SOURCE_DIR}/src/gpu/none/compiler.cpp" "${PROJECT_SOURCE_DIR}/src/gpu/none/module.cpp"
            "${PROJECT_SOURCE_DIR}/src/gpu/none/pinning.cpp")
target_include_directories(assay_fake_backend PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(assay_fake_backend PUBLIC assay_internal)
assay_use_precompiled_header(assay_fake_backend)

# The two in one archive: libassay on the fake GPU, with the ready main for a program that has none.
add_library(assay_on_fake STATIC "${PROJECT_SOURCE_DIR}/src/run/ready_main.cpp"
            $<TARGET_OBJECTS:assay_core> $<TARGET_OBJECTS:assay_fake_backend>)
target_include_directories(assay_on_fake PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(assay_on_fake PUBLIC assay_internal)

# For a GoogleTest program. GoogleTest's main comes first, so that the linker takes it and not the ready one.
add_library(assay_on_fake_test INTERFACE)
target_link_libraries(assay_on_fake_test INTERFACE GTest::gtest_main assay_reports assay_on_fake assay_test_support)
