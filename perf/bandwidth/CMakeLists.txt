crosswave_target_sources(crosswave_perf
  arguments.cpp cases.cpp engines.cu flags.cpp image_on_host.cpp latency.cu legs.cpp links.cpp
  message_timer.cpp plan.cpp region.cpp runner.cpp sampling.cpp scoring.cpp station.cu
  stream_timer.cpp text.cpp verification.cpp workshop.cpp)
target_link_libraries(crosswave_perf PRIVATE CLI11::CLI11)
target_sources(crosswave PRIVATE command.cpp)

add_subdirectory(tests)
