if(CROSSWAVE_CHOSEN_BACKEND STREQUAL "emu")
  crosswave_target_sources(crosswave-tests machine_model.cu scheduling.cu)
endif()
