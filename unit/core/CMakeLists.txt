target_sources(crosswave-tests PRIVATE pcie_link.cpp results_and_settings.cpp)
if(CROSSWAVE_HWLOC_INCLUDE AND CROSSWAVE_HWLOC_LIBRARY)
  target_sources(crosswave-tests PRIVATE host_layout.cpp)
endif()
