// Everything for writing and launching a kernel. Only for files compiled as device code (.cu).
#pragma once

#include <crosswave/backend/access.hpp>
#include <crosswave/backend/atomic.hpp>
#include <crosswave/backend/random.hpp>
#include <crosswave/backend/spin.hpp>
#include <crosswave/backend/wave.hpp>
#include <crosswave/buffer.hpp>
#include <crosswave/launch.hpp>
#include <crosswave/machine.hpp>
#include <crosswave/start_gate.hpp>
#include <crosswave/stream.hpp>
