// Makes the expressions in a dialect callable from its schemas.
#pragma once

#include "grammar/compile.hpp"

namespace regraft::engine {

/// The schemas keep `compilation` alive.
ir::Dialect with_hooks(const grammar::plan::Dialect& dialect, const std::shared_ptr<const grammar::Compilation>& compilation);

}  // namespace regraft::engine
