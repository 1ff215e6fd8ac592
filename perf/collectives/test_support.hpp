#pragma once

#include "collectives/names.hpp"

#include <crosswave/testing_pes.hpp>

namespace crosswave::collectives {

inline void check_trials(std::span<const device> gpus, std::span<const trial> trials) {
  rig bench{gpus, trials};
  for (const trial& work : trials) {
    CAPTURE(gpus.size(), name_of(work.what), name_of(work.scope), name_of(work.op), work.count,
            work.root, work.source_shift, work.destination_shift);
    const std::string problem = bench.run(work).problem;
    INFO(problem);
    CHECK(problem.empty());
  }
}

}  // namespace crosswave::collectives
