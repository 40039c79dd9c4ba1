add_test(NAME Drills.OnTheFakeGpu
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/drills/faults_test.py" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
set_tests_properties(Drills.OnTheFakeGpu PROPERTIES LABELS host TIMEOUT 900)
