// What `rulec` makes of rule files.
#pragma once

#include <regraft/grammar/catalog.hpp>
#include <regraft/ir/ids.hpp>

namespace regraft::engine {

class Match;
class Value;

/// Tries one rule at one operator, and returns whether it rewrote the graph.
using Matcher = bool (*)(Match&, ir::OperatorId root);

/// An expression of a dialect, such as a computed default.
using HookFunction = Value (*)(Match&, ir::OperatorId self);

/// Hand it to `Rulebook::add`.
struct Library {
  grammar::Catalog catalog;
  std::span<const Matcher> matchers;  ///< One for each of the catalog's rules.
  std::span<const HookFunction> hooks;
  std::span<const Matcher> queries;  ///< One for each of the catalog's queries.
};

}  // namespace regraft::engine
