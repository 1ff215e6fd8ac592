target_sources(crosswave_perf PRIVATE layout.cpp output.cpp)
target_link_libraries(crosswave_perf PRIVATE nlohmann_json::nlohmann_json)

add_executable(crosswave-nvbandwidth main.cpp)
target_link_libraries(crosswave-nvbandwidth PRIVATE crosswave_perf CLI11::CLI11)
