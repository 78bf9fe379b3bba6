// Runs rules over a graph.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include <regraft/engine/match.hpp>
#include <regraft/engine/rulebook.hpp>

namespace regraft::engine {

struct Replacement {
  OperandId from;
  OperandId to;
};

/// One change to the graph, just after it. What it erased can still be read. A host that mirrors the graph applies the
/// parts in this order.
struct Change {
  /// Null for what the engine does by itself: removing dead code, and deriving types anew.
  const grammar::RuleEntry* rule = nullptr;
  OperatorId root = OperatorId::none;
  /// They are now in another region, or run before all that is replaced.
  std::span<const OperatorId> moved;
  std::span<const OperatorId> added;          ///< Each after its inputs.
  std::span<const Replacement> replacements;  ///< Every use has moved.
  std::span<const OperatorId> erased;         ///< With the operators of their subgraphs.
  std::span<const OperatorId> retyped;        ///< More is known of the types of their results.
};

struct Options {
  /// By default a phase may rewrite this often for each operator that it starts with, as if there were at least 100.
  static constexpr std::size_t kDefaultBudget = 20;

  bool lossy = false;
  std::vector<std::string> disabled;
  std::vector<OperatorId> kept;  ///< No pattern matches these.
  /// By `rule.parameter`. Text is read as on the command line: `f16`, or `Add,Mul` for a list.
  std::map<std::string, std::variant<std::string, Value>> settings;
  std::map<std::string, External, std::less<>> externals;
  /// Stops, without an error, after this many rewrites.
  std::optional<std::size_t> fuel;
  std::size_t budget = kDefaultBudget;
  /// Hears of every change, and must make none.
  std::function<void(const ir::Graph&, const Change&)> listener;
  /// Placements take every offer, whatever it costs, so that a check of their results sees them all.
  bool takes_every_offer = false;
};

/// The function that the options or else a plug-in supplies for an `extern fn`, or null.
const External* find_external(const RuleUnit& unit, const Options& options, std::string_view name);

struct Outcome {
  std::map<std::string, std::size_t> fired;  ///< How often, by rule.
  /// The operators that rules made and that are still live, each with its rule's name.
  std::vector<std::pair<OperatorId, std::string_view>> created;
  /// By opset and rule, the places that matched and were left because the graph's opset lacks an operator.
  std::map<std::pair<int, std::string>, std::set<OperatorId>> missed;
  bool out_of_fuel = false;
  /// By rule, the places that matched and were left for the target's sake, or for being fragile.
  std::map<std::string, std::set<OperatorId>> withheld;
};

/// Runs each phase until none of its rules applies, and removes what nothing reads. The graph must have its types.
/// Throws on a bad option, or if rules exceed the budget; the graph is then still whole.
///
///     Rulebook book;
///     book.add(my_rules());
///     ir::Graph graph(book.dialects());
///     …
///     const Outcome outcome = rewrite(graph, book.pipeline("default"));
Outcome rewrite(ir::Graph& graph, const Pipeline& pipeline, const Options& options = {});

struct Lack {
  OperatorId at;
  std::string reason;
};

/// The operators that the target cannot run, in the graph's order.
std::vector<Lack> find_lacking(ir::Graph& graph, const Target& target);

}  // namespace regraft::engine
