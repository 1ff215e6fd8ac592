// Measuring and checking the collectives, with each device as a PE. Both functions give one skipped
// result where the devices cannot map each other, and throw where the heap cannot be made.
#pragma once

#include "collectives/plan.hpp"

#include <crosswave/result.hpp>

#include <span>
#include <string>
#include <vector>

namespace crosswave::collectives {

// A result for each table name, then the baselines. A cell's value is the latency in microseconds.
// Wrong data spoils only its own cell; after a timeout or a device fault, the rest is not run.
std::vector<result> run_sweep(std::span<const device> gpus, const sweep_options& options,
                              seconds patience);

// Every collective at every scope, verified and not timed, as one result called "collectives".
result run_check(std::span<const device> gpus, seconds patience);

std::string tables_text(std::span<const result> results);

}  // namespace crosswave::collectives
