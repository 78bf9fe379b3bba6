// Runs the `test` lines of rule files.
#pragma once

#include <regraft/engine/rewrite.hpp>
#include <regraft/grammar/compile.hpp>

namespace regraft::grammar::plan {
struct Function;
struct Test;
}  // namespace regraft::grammar::plan

namespace regraft::engine {

struct TestReport {
  int passed = 0;
  int skipped = 0;  ///< They call a host function that was not supplied.
  /// An error for each test that fails, with what was expected and what came out.
  std::vector<grammar::Diagnostic> failures;
  /// A warning for each rule that no test fires.
  std::vector<grammar::Diagnostic> untested;
};

/// `unit` must be interpreted, as a loaded one is. The rules that run are those of `subject`, which is either the
/// same unit or the compiled library of the same files. `options` supplies the host's functions.
TestReport run_tests(const Rulebook& book, const std::shared_ptr<const RuleUnit>& unit,
                     const std::shared_ptr<const RuleUnit>& subject, const Options& options = {});

/// Each diagnostic, and then the counts.
std::string render(const TestReport& report, const RuleUnit& unit, bool colour);

/// The graph that a test starts from. Throws if it cannot be built.
ir::Graph build_test_graph(const Rulebook& book, const RuleUnit& unit, const grammar::plan::Test& test,
                           const grammar::plan::Function& side);

}  // namespace regraft::engine
