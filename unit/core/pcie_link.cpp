#include <crosswave/placement.hpp>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <unistd.h>

#include <fstream>

namespace crosswave::unit {

TEST_CASE("a PCIe link is as fast and as wide as its weakest step", "[core]") {
  namespace fs = std::filesystem;
  const fs::path sysfs =
      fs::temp_directory_path() / ("crosswave-sysfs-" + std::to_string(getpid()));
  const auto add_port = [&](const fs::path& folder, const char* speed, int width) {
    fs::create_directories(folder);
    std::ofstream{folder / "max_link_speed"} << speed << " GT/s PCIe\n";
    std::ofstream{folder / "current_link_speed"} << "2.5 GT/s PCIe\n";
    std::ofstream{folder / "max_link_width"} << "16\n";
    std::ofstream{folder / "current_link_width"} << width << '\n';
    fs::create_directories(sysfs / "bus/pci/devices");
    fs::create_directory_symlink(folder, sysfs / "bus/pci/devices" / folder.filename());
  };
  const fs::path root = sysfs / "devices/pci0000:00";
  add_port(root / "0000:00:01.0", "16.0", 16);
  add_port(root / "0000:00:01.0/0000:01:00.0", "32.0", 16);
  add_port(root / "0000:00:02.0", "32.0", 8);
  add_port(root / "0000:00:02.0/0000:02:00.0", "32.0", 16);

  const pcie_link old_slot = pcie_link_of("0000:01:00.0", sysfs);
  const pcie_link narrowed = pcie_link_of("0000:02:00.0", sysfs);
  const pcie_link absent = pcie_link_of("0000:03:00.0", sysfs);
  fs::remove_all(sysfs);
  CHECK(old_slot.description.kind == "PCIe 4 x16");
  CHECK(old_slot.description.bytes_per_second == Catch::Approx(31.508e9).epsilon(1e-4));
  CHECK(narrowed.description.kind == "PCIe 5 x8");
  CHECK((narrowed.width == 8 && narrowed.full_width == 16));
  CHECK(absent.description.kind.empty());
}

}  // namespace crosswave::unit
