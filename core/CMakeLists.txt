add_library(crosswave_core STATIC)
add_library(crosswave::core ALIAS crosswave_core)
crosswave_target_sources(crosswave_core
  allocation.cpp buffer.cpp launch.cu machine.cpp result.cpp result_file.cpp sizes.cpp
  start_gate.cu statistics.cpp stream.cpp symmetric_heap.cpp text_table.cpp)
target_include_directories(crosswave_core PUBLIC include)
target_link_libraries(crosswave_core
  PUBLIC crosswave::backend
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json crosswave_warnings)
set_source_files_properties(result.cpp PROPERTIES
  COMPILE_DEFINITIONS "CROSSWAVE_VERSION=\"${PROJECT_VERSION}\"")

add_library(crosswave_testing STATIC
  testing/ctest_script.cpp testing/main.cpp testing/outcomes.cpp testing/requirements.cpp
  testing/checker.cpp)
add_library(crosswave::testing ALIAS crosswave_testing)
target_include_directories(crosswave_testing PUBLIC testing/include)
target_link_libraries(crosswave_testing
  PUBLIC crosswave::core Catch2::Catch2
  PRIVATE fmt::fmt crosswave_warnings)
