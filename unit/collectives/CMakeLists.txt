crosswave_target_sources(crosswave-tests by_hand.cu)
