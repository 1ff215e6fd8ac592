add_library(crosswave_atomics_survey STATIC)
crosswave_target_sources(crosswave_atomics_survey
  conformance.cpp conformance_text.cpp rate_kernels.cu rates.cpp)
target_link_libraries(crosswave_atomics_survey PUBLIC crosswave_atomics fmt::fmt crosswave_warnings)

target_sources(crosswave PRIVATE command.cpp)
target_link_libraries(crosswave PRIVATE crosswave_atomics_survey)
crosswave_target_sources(crosswave-tests tests.cu)
target_link_libraries(crosswave-tests PRIVATE crosswave_atomics_survey)

if(CROSSWAVE_CHOSEN_BACKEND STREQUAL "emu")
  add_test(NAME "crosswave atomics passes every cell of two emulated GPUs" COMMAND crosswave atomics)
  set_tests_properties("crosswave atomics passes every cell of two emulated GPUs" PROPERTIES
    LABELS "atomics;emu" ENVIRONMENT "CROSSWAVE_DEVICES=0,1"
    PASS_REGULAR_EXPRESSION "[1-9][0-9]+ cells passed, 0 failed, 0 skipped"
    FAIL_REGULAR_EXPRESSION "additions a second.*wrong")
endif()
