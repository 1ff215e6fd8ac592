#include <crosswave/backend/error.hpp>

#include <fmt/format.h>

namespace crosswave {

error::error(failure kind, std::string_view call, int device, std::string_view detail)
    : error{kind, fmt::format("{} on device {}: {}", call, device, detail)} {}

error error::at(const std::source_location& where) const {
  return {kind_, fmt::format("{}: {}", describe(where), what())};
}

std::string describe(const std::source_location& where) {
  const std::string_view path = where.file_name();
  return fmt::format("{}:{}", path.substr(path.rfind('/') + 1), where.line());
}

}  // namespace crosswave
