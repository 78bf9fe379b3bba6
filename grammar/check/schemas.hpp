// From an `op` declaration and its clauses to a schema.
#pragma once

#include "grammar/check/context.hpp"

namespace regraft::grammar::check {

/// A clause that is an expression over the operator, left until all operators are known.
struct PendingHook {
  plan::Hook::Purpose purpose;
  std::string target;
  std::span<const Node> statements;
};

/// What the clauses of one dialect may name.
struct DialectScope {
  std::map<std::string, ir::ElementTypeSet> type_sets;
  std::vector<std::string> traits;
};

class SchemaBuilder {
 public:
  SchemaBuilder(ir::Schema& schema, std::vector<PendingHook>& hooks, const DialectScope& scope,
                Diagnostics& diagnostics)
      : schema_(schema), hooks_(hooks), scope_(scope), diagnostics_(diagnostics) {}

  void declare(const syntax::Operator& declaration);
  /// False if the clause names a port or an attribute that this version lacks.
  bool apply(const syntax::Clause& clause);

 private:
  void add_port(std::vector<ir::Port>& ports, const syntax::Parameter& parameter);
  void add_attribute(const syntax::Parameter& parameter, ir::AttributeType type);
  void set_default(ir::AttributeSchema& attribute, const Node& value);
  void state_trait(const Node& name);
  bool assign(const Node& target, const Node& value);
  bool restrict(const Node& target, const Node& allowed);
  void set_choices(ir::AttributeSchema& attribute, const Node& allowed);
  bool set_meaning(const Node& target, const Node& word);
  bool rename(const std::string& from, const std::string& to);
  ir::AttributeSchema* argument(std::string_view name);
  ir::TypeVariable* type_variable(std::string_view name);

  ir::Schema& schema_;
  std::vector<PendingHook>& hooks_;
  const DialectScope& scope_;
  Diagnostics& diagnostics_;
};

/// `f32`, `f16 | f32`, `[f16, f32]`, or the name of such a set. Nothing if the node is none of these.
std::optional<ir::ElementTypeSet> element_types(const Node& node, const DialectScope& scope);

}  // namespace regraft::grammar::check
