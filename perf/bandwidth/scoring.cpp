#include "bandwidth/scoring.hpp"

#include <crosswave/statistics.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace crosswave::bandwidth {
namespace {

// A transfer that was skipped leaves the cell without a figure, so here it outranks a pass.
bool is_worse(const cell& left, const cell& right) {
  return left.outcome != status::passed &&
         (right.outcome == status::passed || left.outcome > right.outcome);
}

// The rate of all the transfers together. A multicast counts once, whatever its replicas.
std::vector<double> whole_samples(const traffic& all, const measurement& found) {
  if (all.timed_as_one) {
    return found.back().samples;
  }
  std::vector<double> sums(found.front().samples.size());
  for (std::size_t i = 0; i < all.transfers.size(); ++i) {
    if (i == 0 || !shares_launch(all.transfers[i - 1], all.transfers[i])) {
      std::transform(sums.begin(), sums.end(), found[i].samples.begin(), sums.begin(), std::plus{});
    }
  }
  return sums;
}

}  // namespace

double scorer::value_of(const cell& measured) const {
  return use_mean ? mean(measured.samples) : median(measured.samples);
}

cell scorer::score(const planned_cell& wanted, const case_plan& planned,
                   const std::vector<const measurement*>& found, std::uint64_t bytes) const {
  const auto placed = [&](cell scored) {
    scored.source = place_name(wanted.source);
    scored.destination = place_name(wanted.destination);
    scored.initiator = place_name(wanted.initiator);
    scored.unit = row.latency() ? "ns" : "GB/s";
    scored.bytes = bytes;
    return scored;
  };
  if (!wanted.skip_reason.empty()) {
    return placed({.reason = wanted.skip_reason});
  }
  const traffic& all = planned.traffics[wanted.traffic];
  const measurement& parts = *found[wanted.traffic];

  // The transfer that decides the status: the cell's own, or the worst that no other cell reports.
  std::size_t decisive = wanted.own.value_or(0);
  for (std::size_t i = 0; !wanted.own && i < all.transfers.size(); ++i) {
    decisive = is_worse(parts[i], parts[decisive]) ? i : decisive;
  }
  if (wanted.reverse && row.with_host() && is_worse(parts[*wanted.reverse], parts[decisive])) {
    decisive = *wanted.reverse;
  }
  const cell* const one_way = wanted.one_way ? &found[*wanted.one_way]->front() : nullptr;
  const bool one_way_decides =
      one_way != nullptr && is_fault(one_way->outcome) && is_worse(*one_way, parts[decisive]);
  cell scored = placed(one_way_decides ? *one_way : parts[decisive]);
  describe_link(wanted, scored);
  if (scored.outcome != status::passed) {
    scored.samples.clear();
    describe_trouble(all.transfers[one_way_decides ? *wanted.own : decisive], scored);
    return scored;
  }

  if (!wanted.own) {
    scored.samples = whole_samples(all, parts);
    scored.figures["transfers"] = static_cast<double>(all.transfers.size());
  }
  scored.value = value_of(scored);
  scored.figures["spread"] = spread(scored.samples);
  // A cache, or a virtual machine that describes its links wrongly.
  if (scored.figures.contains("ceiling") && *scored.value > scored.figures["ceiling"]) {
    scored.figures.erase("ceiling");
  }
  if (wanted.reverse && parts[*wanted.reverse].outcome == status::passed) {
    scored.figures["reverse"] = value_of(parts[*wanted.reverse]);
    scored.figures["total"] = *scored.value + scored.figures["reverse"];
  }
  if (one_way != nullptr && one_way->outcome == status::passed) {
    scored.figures["one_way"] = value_of(*one_way);
  }
  return scored;
}

void scorer::describe_link(const planned_cell& wanted, cell& scored) const {
  if (wanted.source == several || wanted.destination == several) {
    return;
  }
  const link_description link = links.between(wanted.source, wanted.destination);
  if (!link.kind.empty()) {
    scored.notes["link"] = link.kind;
  }
  // A local copy's bytes are counted once, but pass the memory's pins twice.
  const bool passes_twice = row.shape == shape::local && row.engine != engine::read_kernel &&
                            row.engine != engine::write_kernel;
  if (link.bytes_per_second > 0 && !row.latency()) {
    scored.figures["ceiling"] = link.bytes_per_second / (passes_twice ? 2e9 : 1e9);
  }
  if (row.needs_peers() &&
      cluster::rank_of(wanted.source) != cluster::rank_of(wanted.destination)) {
    const bool fabric = devices.route_between(wanted.source, wanted.destination) == route::fabric;
    scored.notes.try_emplace("path", fabric ? "fabric memory" : "inter-process memory");
  }
}

void scorer::describe_trouble(const transfer& culprit, cell& scored) const {
  if (!is_fault(scored.outcome)) {
    return;
  }
  // Aliased devices share their UUID, and ranks keep their numbers from run to run.
  const bool by_uuid = !devices.description().aliased && !row.multinode();
  std::string addresses;
  std::string names;
  for (const int end : {culprit.source, culprit.destination}) {
    names += ' ' + (end != host && by_uuid ? devices.record(end).uuid : place_name(end));
    if (end != host) {
      const device_record& gpu = devices.record(end);
      addresses +=
          fmt::format("{}{} is {} on {}", addresses.empty() ? "" : ", ", gpu.id, gpu.pci, gpu.host);
    }
  }
  scored.notes["addresses"] = addresses;
  scored.notes["rerun"] = fmt::format("crosswave bandwidth -t {} --pair{}{}", row.name, names,
                                      row.latency() ? "" : fmt::format(" -b {}B", scored.bytes));
}

}  // namespace crosswave::bandwidth
