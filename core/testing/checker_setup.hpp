#pragma once

namespace crosswave::testing {

// Switches the checker on for the whole program, as CROSSWAVE_EMU_CHECK says.
void set_up_checker();

}  // namespace crosswave::testing
