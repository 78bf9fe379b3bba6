// The kernels that work on tiles. The device library has their loops, and calls functions that are generated here to
// read the operands and to store the results, so that views, prologues and epilogues all fuse.
#pragma once

#include "backends/rocm/plan/schedules.hpp"

namespace regraft::rocm {

Scheduled schedule_product(const Task& task);
Scheduled schedule_attention(const Task& task);

}  // namespace regraft::rocm
