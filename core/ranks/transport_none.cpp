// The transport in a build without MPI. One rank never needs it, and several are refused.
#include "transport.hpp"

#include <crosswave/backend/error.hpp>

namespace crosswave::ranks::transport {
namespace {

[[noreturn]] void refuse() {
  throw error{failure::setup,
              "a launcher started several ranks, but crosswave was built without MPI"};
}

}  // namespace

world start() { refuse(); }
void stop() { refuse(); }
void abort(int /*exit_code*/) { refuse(); }
// NOLINTNEXTLINE(performance-unnecessary-value-param): MPI's transport keeps the text
void post(int /*to*/, int /*tag*/, std::string /*text*/) { refuse(); }
std::optional<letter> collect(int /*from*/, int /*tag*/) { refuse(); }
bool all_posted() { refuse(); }
std::function<bool()> send(int /*to*/, int /*tag*/, const void* /*data*/, std::size_t /*bytes*/) {
  refuse();
}
std::function<bool()> receive(int /*from*/, int /*tag*/, void* /*data*/, std::size_t /*bytes*/) {
  refuse();
}

}  // namespace crosswave::ranks::transport
