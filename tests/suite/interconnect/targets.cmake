set(interconnect "${PROJECT_SOURCE_DIR}/src/suite/interconnect")
add_executable(interconnect_tests suite/interconnect/topology_test.cpp "${interconnect}/topology.cpp")
target_link_libraries(interconnect_tests PRIVATE assay_on_fake_test)
assay_add_tests(interconnect_tests host)
