if(CROSSWAVE_CHOSEN_BACKEND STREQUAL "emu")
  crosswave_target_sources(crosswave-tests
    checker_cost.cu checker_limits.cu machine_model.cu ordering_rules.cu scheduling.cu
    seeded_atomics.cpp seeded_collectives.cu seeded_queue.cu vector_clock.cpp)

  # These two look inside the emulator.
  set_source_files_properties(checker_limits.cu vector_clock.cpp TARGET_DIRECTORY crosswave-tests
    PROPERTIES INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/backends/emu")
  target_link_libraries(crosswave-tests PRIVATE Boost::context)
endif()
