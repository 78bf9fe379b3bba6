// Looks for a graph and inputs on which a rule breaks its claim.
#pragma once

#include <regraft/engine/rewrite.hpp>
#include <regraft/ir/evaluation.hpp>

namespace regraft::verify {

class Prover;
struct Runtime;

struct Options {
  std::uint64_t seed = 0;
  double effort = 1;                 ///< Scales the number of instances, sweeps and proofs.
  bool shrinks = true;               ///< Whether a counterexample is made small.
  const Prover* prover = nullptr;    ///< Z3, which the command line and Python supply.
  engine::Options host;              ///< Supplies the functions that rules declare as `extern fn`.
  const Runtime* runtime = nullptr;  ///< A second judge, which the command line supplies.
};

/// A graph, and inputs on which the rule changes its results.
struct Counterexample {
  ir::Graph graph;
  eval::Inputs inputs;
  std::vector<ir::Tensor> before;
  std::vector<ir::Tensor> after;  ///< Empty if the rewritten graph cannot be evaluated.
  std::string test_line;          ///< It fails for as long as the rule fires on the graph.
  std::string rewritten;          ///< As an expression.
  std::string reason;
};

/// What the search came to. docs/verify.md explains each kind.
struct Verdict {
  enum class Kind : std::uint8_t {
    proved,      ///< Each instance is elementwise, and holds on every input by Z3 or by trying them all.
    exhaustive,  ///< The same, with no need of Z3.
    tested,
    not_checked,
    refuted,
  };

  Kind kind = Kind::not_checked;
  /// The different graphs on which the rule fired and results were compared, and how many of them are covered.
  int instances = 0;
  int swept = 0;
  int proved = 0;
  std::string reason;  ///< Why it was not checked.
  std::optional<Counterexample> counterexample;
  int replayed = 0;  ///< The instances that `Options::runtime` compared.
  /// The attributes and optional inputs, such as `Scale.factor`, that the pattern does not fix and that were the same
  /// in every instance; and the operators of the pattern that were in none.
  std::vector<std::string> unvaried;

  [[nodiscard]] bool passes() const { return kind < Kind::not_checked; }
};

/// The rule must be interpreted, as a loaded one is. The same options give the same verdict.
Verdict verify(const engine::Rulebook& book, const engine::Rule& rule, const Options& options = {});

/// Such as `tested on 412 instances`.
std::string to_string(const Verdict& verdict);

}  // namespace regraft::verify
