# The warnings for crosswave's own code. CMAKE_COMPILE_WARNING_AS_ERROR makes them errors.

add_library(crosswave_warnings INTERFACE)
target_compile_options(crosswave_warnings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX,HIP>:-Wall;-Wextra;-Wconversion;-Wsign-conversion;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
