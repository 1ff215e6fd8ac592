# The driver and the checker of the atomics matrix, shared by its tests and by `crosswave atomics`.
add_library(crosswave_atomics STATIC EXCLUDE_FROM_ALL)
crosswave_target_sources(crosswave_atomics
  driver.cpp general_kernels.cu history.cpp oracle.cpp script.cpp special_kernels.cu trial.cpp
  unoptimised_kernels.cu)
target_include_directories(crosswave_atomics PUBLIC include)
target_link_libraries(crosswave_atomics PUBLIC crosswave::core PRIVATE fmt::fmt crosswave_warnings)

include("${PROJECT_SOURCE_DIR}/cmake/unoptimised.cmake")
crosswave_compile_unoptimised(unoptimised_kernels.cu)
