// The compiled participants. Each kernel's value is one job.
#pragma once

#include <crosswave/atomics/job.hpp>

namespace crosswave::atomics {

backend::kernel_handle general_kernel(value_type type);
backend::kernel_handle shared_memory_kernel(value_type type);
backend::kernel_handle uniform_address_kernel(value_type type);
backend::kernel_handle uniform_operand_kernel(value_type type);
backend::kernel_handle unoptimised_kernel(value_type type);

// One host thread does the steps of all the job's lanes, in the scoped form.
void perform_on_host(job work);

}  // namespace crosswave::atomics
