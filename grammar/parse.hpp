// From text to a syntax tree.
#pragma once

#include "grammar/syntax.hpp"
#include <regraft/grammar/diagnostics.hpp>

namespace regraft::grammar {

/// Reports every syntax error that it can, and returns the declarations that have none.
syntax::File parse(const SourceFile& source, Diagnostics& diagnostics);

}  // namespace regraft::grammar
