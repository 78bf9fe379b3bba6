// Whatever of the driver table fake_hip.cpp does not define succeeds, and does nothing.
#include "backends/rocm/runtime/driver.hpp"

using regraft::rocm::Handle;

#define SUCCEED(member, hip, cuda, ...) \
  extern "C" [[gnu::weak]] int hip(__VA_ARGS__) { return 0; }
REGRAFT_DRIVER_FUNCTIONS(SUCCEED)  // NOLINT(readability-named-parameter,readability-identifier-naming)
