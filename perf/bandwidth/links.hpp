#pragma once

#include <crosswave/backend/topology.hpp>
#include <crosswave/cluster.hpp>

#include <map>

namespace crosswave::bandwidth {

// The kind and ceiling of the link between two places, as far as the platform tells this process.
class link_catalogue {
 public:
  explicit link_catalogue(const cluster& devices) : devices_{devices} {}

  link_description between(int first, int second);

 private:
  const link_description& to_host(int gpu);

  const cluster& devices_;
  std::map<int, link_description> host_links_;
};

}  // namespace crosswave::bandwidth
