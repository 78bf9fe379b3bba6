// Finds a broadcast that a rewrite would drop below its root.
#pragma once

#include <regraft/engine/match.hpp>

namespace regraft::engine {

/// The compiler guards each input of an elementwise operator that a replacement never names. One that `...` covers, or
/// that only one side of `?:` names, may still be dropped, which shows only in what was built. This looks at the
/// operators within `depth` of the root, and fails the match unless those of their inputs that lead to the `reused`
/// operators give them their shapes.
bool keeps_broadcasts(Match& m, OperatorId root, int depth, std::span<const OperatorId> reused);

}  // namespace regraft::engine
