target_sources(crosswave-tests PRIVATE planning.cpp planted_faults.cpp table_cases.cpp)
if(CROSSWAVE_CHOSEN_BACKEND STREQUAL "emu")
  target_sources(crosswave-tests PRIVATE emulated_trouble.cpp orientation.cpp)
endif()
