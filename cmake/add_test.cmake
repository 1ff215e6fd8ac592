# crosswave_target_sources(<target> <source>...)
#
# Adds sources. Those that end in .cu hold kernels, and are compiled for the chosen backend.
function(crosswave_target_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set(device_sources ${ARGN})
  list(FILTER device_sources INCLUDE REGEX "\\.cu$")
  foreach(source IN LISTS device_sources)
    cmake_path(ABSOLUTE_PATH source)
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES
      LANGUAGE ${CROSSWAVE_DEVICE_LANGUAGE} COMPILE_OPTIONS "${CROSSWAVE_DEVICE_OPTIONS}")
  endforeach()
endfunction()

# crosswave_add_test(<program> [<source>...])
#
# Builds a Catch2 program and gives ctest its cases, with every tag as a label. They are listed
# when ctest starts, once for each build of the program, so building needs no GPU.
function(crosswave_add_test program)
  add_executable(${program})
  crosswave_target_sources(${program} ${ARGN})
  target_link_libraries(${program} PRIVATE crosswave::testing crosswave::kernels)

  set(entries "${CMAKE_CURRENT_BINARY_DIR}/${program}.ctest")
  set(discovery "${CMAKE_CURRENT_BINARY_DIR}/${program}-discovery.cmake")
  string(CONFIGURE [=[
set(program [[$<TARGET_FILE:@program@>]])
set(entries [[@entries@]])
if(EXISTS "${program}" AND "${program}" IS_NEWER_THAN "${entries}")
  execute_process(COMMAND "${program}" --write-ctest "${entries}" COMMAND_ERROR_IS_FATAL ANY)
endif()
if(EXISTS "${program}")
  include("${entries}")
else()
  add_test(@program@_is_not_built "${program}")
endif()
]=] script @ONLY)
  file(GENERATE OUTPUT "${discovery}" CONTENT "${script}")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${discovery}")
endfunction()
