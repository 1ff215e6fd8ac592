crosswave_target_sources(crosswave-tests oracle.cpp record_visits.cu strategies.cpp)
