// Makes the expressions in a dialect callable from its schemas.
#pragma once

#include <regraft/engine/rulebook.hpp>

namespace regraft::engine {

/// The schemas keep the shelf alive.
ir::Dialect load_dialect(const grammar::DialectEntry& entry, const std::shared_ptr<const Shelf>& shelf);

}  // namespace regraft::engine
