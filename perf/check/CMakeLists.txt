target_sources(crosswave PRIVATE command.cpp)
