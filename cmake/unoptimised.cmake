# crosswave_compile_unoptimised(<source>)
#
# Compiles a source's kernels as a debug build would. Call it after crosswave_target_sources().
function(crosswave_compile_unoptimised source)
  if(CROSSWAVE_DEVICE_LANGUAGE STREQUAL "CUDA")
    set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_OPTIONS -G)
  else()
    set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_OPTIONS -O0)
  endif()
endfunction()
