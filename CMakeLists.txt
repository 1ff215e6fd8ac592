cmake_minimum_required(VERSION 3.25)

# Before project(), because one way of building for HIP replaces the C++ compiler.
include(cmake/choose_backend.cmake)

project(crosswave VERSION 0.1.0 LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()

include(cmake/device_language.cmake)
include(cmake/dependencies.cmake)
include(cmake/warnings.cmake)
include(cmake/add_test.cmake)

add_subdirectory(backends)
add_subdirectory(core)
add_subdirectory(kernels)

if(PROJECT_IS_TOP_LEVEL)
  function(crosswave_add_subdirectories)
    file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
    foreach(list IN LISTS lists)
      cmake_path(GET list PARENT_PATH folder)
      add_subdirectory("${folder}")
    endforeach()
  endfunction()

  enable_testing()
  crosswave_add_test(crosswave-tests)
  target_link_libraries(crosswave-tests PRIVATE crosswave_warnings)
  add_subdirectory(unit)
  add_subdirectory(perf)
endif()
