// Looks for a graph and inputs on which a rule breaks its claim.
#pragma once

#include <regraft/engine/rewrite.hpp>
#include <regraft/verify/compare.hpp>

namespace regraft::verify {

class Prover;

/// A second judge, for some of the instances on which the evaluator finds no fault.
struct Runtime {
  std::shared_ptr<const engine::Target> target;  ///< What rules know of it.
  std::vector<int> versions;                     ///< Of the dialect, to run instances at.
  /// Several threads call it at once.
  std::function<Comparison(ir::Graph before, ir::Graph after, const eval::Inputs& inputs)> compare;
};

struct Options {
  std::uint64_t seed = 0;
  double effort = 1;  ///< Scales the number of instances, sweeps and proofs.
  bool shrinks = true;
  const Prover* prover = nullptr;
  engine::Options host;  ///< Supplies the functions that rules declare as `extern fn`.
  const Runtime* runtime = nullptr;
};

struct Counterexample {
  ir::Graph graph;
  eval::Inputs inputs;
  std::vector<ir::Tensor> before;
  std::vector<ir::Tensor> after;  ///< Empty if the rewritten graph cannot be evaluated.
  std::string test_line;          ///< It fails for as long as the rule fires on the graph.
  std::string rewritten;          ///< As an expression.
  std::string reason;
};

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

  [[nodiscard]] bool passes() const { return kind < Kind::not_checked; }
};

/// The rule must be interpreted, as a loaded one is. The same options give the same verdict.
Verdict verify(const engine::Rulebook& book, const engine::Rule& rule, const Options& options = {});

/// Such as `tested on 412 instances`.
std::string to_string(const Verdict& verdict);

}  // namespace regraft::verify
