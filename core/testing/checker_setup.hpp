#pragma once

namespace crosswave::testing {

// Switches the checker on unless CROSSWAVE_EMU_CHECK=0, and makes a fault that only a destructor
// waited for fail the test in which it happened.
void set_up_checker();

}  // namespace crosswave::testing
