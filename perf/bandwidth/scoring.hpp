// Turns measurements into the cells that a case reports.
#pragma once

#include "bandwidth/measure.hpp"

namespace crosswave::bandwidth {

struct scorer {
  const bandwidth_case& row;
  const cluster& devices;

  bool use_mean;

  // `found` holds the measurement of each of the plan's traffics.
  [[nodiscard]] cell score(const planned_cell& wanted, const case_plan& planned,
                           const std::vector<const measurement*>& found, std::uint64_t bytes) const;

  [[nodiscard]] double value_of(const cell& measured) const;

 private:
  void describe_trouble(const traffic& all, std::size_t decisive, cell& scored) const;
};

}  // namespace crosswave::bandwidth
