crosswave_target_sources(crosswave-tests
  blocks.cu hand_offs.cu host_side.cu twins.cpp waiting.cu waves.cu)
if(CROSSWAVE_CHOSEN_BACKEND STREQUAL "emu")
  crosswave_target_sources(crosswave-tests diagnoses.cpp)
endif()
