// The checker's rules for barriers and waits, which hardware breaks in silence or by hanging.
#pragma once

#include "grid.hpp"

#include <span>

namespace crosswave::emulator {

// The threads are about to leave a block barrier or a wave operation together.
void check_same_call(std::span<worker* const> met);
void check_whole_block_arrived(const block& home);

// A wait that expires may be meant to. It is a bug once a thread that could not run because of
// that wait goes on to change what it polled.
void note_expired_wait(const worker& waiter, const site& where);
void check_for_starved_wait(const worker& writer, const void* cell, const site& where);

}  // namespace crosswave::emulator
