// What `rulec` makes of rule files.
#pragma once

#include "grammar/catalog.hpp"
#include "ir/ids.hpp"

namespace regraft::engine {

class Match;

/// Tries one rule at one operator, and returns whether it rewrote the graph.
using Matcher = bool (*)(Match&, ir::OperatorId root);

/// Hand it to `Rulebook::add`.
struct Library {
  grammar::Catalog catalog;
  std::span<const Matcher> matchers;  ///< One for each of the catalog's rules.
};

}  // namespace regraft::engine
