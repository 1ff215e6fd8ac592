crosswave_target_sources(crosswave-tests
  checkers.cpp listed_cases.cpp pool.cpp pool_trial.cu relay.cpp relay_trial.cu script.cpp
  script_trial.cu storage.cu)
if(CROSSWAVE_CHOSEN_BACKEND STREQUAL "emu")
  crosswave_target_sources(crosswave-tests lockstep.cpp)
endif()
