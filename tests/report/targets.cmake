add_executable(report_tests report/console_test.cpp report/files_test.cpp report/verdict_test.cpp)
target_link_libraries(report_tests PRIVATE assay_on_fake_test)
assay_add_tests(report_tests host)
