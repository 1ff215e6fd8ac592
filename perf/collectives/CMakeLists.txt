crosswave_target_sources(crosswave_perf baselines.cu names.cpp plan.cpp rig.cu sweep.cpp tables.cpp)
target_sources(crosswave PRIVATE command.cpp)

# These cases are here, and not in unit, because they test the very kernels that are timed.
crosswave_target_sources(crosswave-tests coverage_tests.cpp sweep_tests.cpp twins.cu)
if(CROSSWAVE_CHOSEN_BACKEND STREQUAL "emu")
  crosswave_target_sources(crosswave-tests emulated_tests.cpp)
endif()
