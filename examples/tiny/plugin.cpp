// Lets `regraft test` and `regraft verify` call the compiler's `extern fn`.
#include <regraft/engine/plugin.hpp>

#include "functions.hpp"

REGRAFT_PLUGIN(plugin) { plugin.externals["exact_log2"] = exact_log2(); }
