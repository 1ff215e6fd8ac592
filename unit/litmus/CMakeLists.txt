crosswave_target_sources(crosswave-tests cases.cpp runner.cu)
target_link_libraries(crosswave-tests PRIVATE crosswave_atomics)
