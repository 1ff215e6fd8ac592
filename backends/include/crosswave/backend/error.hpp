#pragma once

#include <cstdint>
#include <source_location>
#include <stdexcept>
#include <string>

namespace crosswave {

enum class failure : std::uint8_t {
  bad_input,  // an argument, variable or file that cannot be understood
  no_device,  // no driver or no GPU
  setup,      // the machine is there but cannot do the work: no code for it, a failed write
  out_of_memory,
  misuse,        // a call that the device forbids, such as too large a block
  device_fault,  // the device or its runtime failed while working
  timed_out,
};

// The one exception that crosswave throws. what() names the call, the device and, once known,
// the caller's source line.
class error : public std::runtime_error {
 public:
  error(failure kind, const std::string& message) : std::runtime_error{message}, kind_{kind} {}

  // Reads "<call> on device <device>: <detail>".
  error(failure kind, std::string_view call, int device, std::string_view detail);

  [[nodiscard]] failure kind() const noexcept { return kind_; }

  // The same error, blamed on a line of the caller.
  [[nodiscard]] error at(const std::source_location& where) const;

 private:
  failure kind_;
};

// "file.cpp:41", without the folders.
std::string describe(const std::source_location& where);

// Runs `call`, and blames `where` for any error that it throws.
template <class Call>
decltype(auto) blaming(const std::source_location& where, const Call& call) {
  try {
    return call();
  } catch (const error& failed) {
    throw failed.at(where);
  }
}

}  // namespace crosswave
