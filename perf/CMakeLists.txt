# The measuring code, shared by the programs and by the Catch2 cases that run it.
add_library(crosswave_perf STATIC)
target_include_directories(crosswave_perf PUBLIC .)
target_link_libraries(crosswave_perf
  PUBLIC crosswave::core crosswave::kernels fmt::fmt crosswave_warnings)
target_link_libraries(crosswave-tests PRIVATE crosswave_perf)

add_executable(crosswave)
target_link_libraries(crosswave PRIVATE crosswave_perf CLI11::CLI11)

# Each folder adds its own sources to these three targets.
crosswave_add_subdirectories()
