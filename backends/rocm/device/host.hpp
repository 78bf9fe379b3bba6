// What a kernel compiled for the host sees of the emulator. Kernel sources include this file, so it includes nothing.
#pragma once

namespace regraft::rocm {

struct HostThread {
  int block;
  int thread;
  int wavefront_size;
  void (*barrier)(HostThread*);
  unsigned (*shuffle_xor)(HostThread*, unsigned value, int mask);
};

/// Runs one thread of a kernel.
using HostEntry = void (*)(HostThread*, void* const* arguments);

}  // namespace regraft::rocm
