crosswave_target_sources(crosswave-tests device_contract.cu host_contract.cu)
