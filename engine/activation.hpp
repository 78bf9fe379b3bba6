// Readies rules for one graph: their parameters, their host functions, and the way that each is run.
#pragma once

#include "engine/interpreter.hpp"
#include <regraft/engine/rewrite.hpp>

namespace regraft::engine {

/// For `Relu` or `onnx.Relu`, as a user spells it. Throws if no dialect has it.
KindId kind_named(ir::Graph& graph, std::string_view name);

struct RunnableRule : ActiveRule {
  Matcher compiled = nullptr;
  Interpreter* interpreter = nullptr;
  const grammar::plan::Rule* plan = nullptr;
  bool is_required = false;
  std::size_t fired = 0;
  std::size_t settled_at = SIZE_MAX;  ///< The number of changes to the graph when it last had nothing left to do.

  bool attempt(Match& m, OperatorId root) const {
    m.rule = this;
    m.restart();
    return compiled != nullptr ? compiled(m, root) : interpreter->match(*plan, root);
  }
};

class Activation {
 public:
  /// A pipeline may require a rule in one phase and not in another.
  using Key = std::pair<const grammar::RuleEntry*, bool>;

  Activation(Match& match, const Options& options) : m_(match), options_(options), storage_(match.graph) {}

  /// Throws if a parameter or a host function is missing or wrong.
  RunnableRule& activate(const Rule& rule);
  [[nodiscard]] bool is_enabled(const grammar::RuleEntry& rule) const;
  /// Throws if an option names a rule or a parameter that the pipeline does not have.
  void check_names(const Pipeline& pipeline) const;

  [[nodiscard]] const std::map<Key, RunnableRule>& rules() const { return rules_; }

 private:
  struct Linked {
    Linkage linkage;
    std::optional<Interpreter> interpreter;
  };

  Value parse(std::string_view text, grammar::Type type, const std::string& setting);
  KindId parse_kind(std::string_view name, const std::string& setting);
  void link_external(Linkage& linkage, int index) const;

  Match& m_;
  const Options& options_;
  Match storage_;  ///< Its arena holds the parameters, as the other's is cleared at each operator.
  std::map<const RuleUnit*, Linked> libraries_;
  std::map<Key, RunnableRule> rules_;
};

}  // namespace regraft::engine
