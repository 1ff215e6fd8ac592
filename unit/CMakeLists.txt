target_include_directories(crosswave-tests PRIVATE .)

# Each folder is one suite, and adds its own sources to crosswave-tests.
crosswave_add_subdirectories()
