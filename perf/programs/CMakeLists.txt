# Tests of the programs as a whole. They stage faults, so they need the emulator.
if(CROSSWAVE_CHOSEN_BACKEND STREQUAL "emu")
  target_sources(crosswave-tests PRIVATE bandwidth_program.cpp nvbandwidth_program.cpp shell.cpp)
  target_link_libraries(crosswave-tests PRIVATE nlohmann_json::nlohmann_json)
  set_source_files_properties(shell.cpp TARGET_DIRECTORY crosswave-tests PROPERTIES
    COMPILE_DEFINITIONS "${CROSSWAVE_LAUNCHER_DEFINITIONS}")
  if(CROSSWAVE_LAUNCHER)
    target_sources(crosswave-tests PRIVATE several_ranks.cpp)
  endif()
endif()
