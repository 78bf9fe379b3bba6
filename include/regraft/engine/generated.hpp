// All that the code from `rulec` needs.
#pragma once

#include <limits>

#include <regraft/engine/build.hpp>
#include <regraft/engine/builtins/graphs.hpp>
#include <regraft/engine/builtins/lists.hpp>
#include <regraft/engine/builtins/numbers.hpp>
#include <regraft/engine/builtins/patterns.hpp>
#include <regraft/engine/library.hpp>

// A rule need not use all that it binds, and a host may build with -Werror.
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wshadow"

namespace regraft::engine::generated {

using namespace grammar;                    // NOLINT(*-using-namespace): only generated code lives here
using namespace std::string_view_literals;  // NOLINT(*-using-namespace)

inline constexpr Float kInfinity = std::numeric_limits<Float>::infinity();

template <auto kFunction>
Value packed(Match& m, OperatorId self) {
  return pack(m, kFunction(m, self));
}

}  // namespace regraft::engine::generated
