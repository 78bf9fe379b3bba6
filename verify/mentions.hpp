// What a piece of rule text mentions, which suggests what to try it on.
#pragma once

#include <set>

#include "grammar/compilation.hpp"
#include "verify/operator_name.hpp"

namespace regraft::verify {

/// Resolves names as they are seen from one file.
class Names {
 public:
  Names(const grammar::Module& module, const ir::Dialects& dialects);

  [[nodiscard]] const grammar::Module& module() const { return *module_; }
  /// Those that the file sees, in the order in which an operator is looked for in them.
  [[nodiscard]] const std::vector<const ir::Dialect*>& dialects() const { return dialects_; }

  // Each is null, or nothing, if the name is something else.
  [[nodiscard]] const grammar::syntax::Pattern* pattern(std::string_view name) const;
  [[nodiscard]] const grammar::syntax::Function* function(std::string_view name) const;
  /// For `Op` or `dialect.Op`.
  [[nodiscard]] std::optional<OperatorName> op(const grammar::syntax::Node& name) const;

 private:
  const grammar::Module* module_;
  std::vector<const ir::Dialect*> dialects_;
};

struct Mentions {
  /// An argument of an operator.
  struct Destination {
    OperatorName op;
    std::string argument;
  };

  /// With the patterns and functions that the text uses.
  void collect(std::span<const grammar::syntax::Node> nodes, const Names& names);

  std::vector<double> numbers;
  std::vector<std::string> strings;
  std::vector<ir::ElementType> types;
  std::vector<OperatorName> operators;
  bool has_open_operator = false;  ///< A `$op`.
  bool has_infinity = false;
  /// By name, where a value is passed just as it is. From `Softmax(x, axis: dim)`, `dim` is known to be an axis.
  std::map<std::string, Destination, std::less<>> destinations;

 private:
  void collect_name(const grammar::syntax::Node& name, const Names& names);
  void collect_destinations(const grammar::syntax::Node& call, const Names& names);

  std::set<std::string> followed_;
};

/// In the body and the conditions of an operator, whichever of the files that `from` sees they stand in.
Mentions mentions_in_definition(const Names& from, const ir::Dialects& dialects, const ir::Dialect& dialect,
                                const ir::Schema& schema);

/// Of `2`, `-0.5`, `~1.41`, `1 / 3.0`, `true` or `inf`.
std::optional<double> literal_number(const grammar::syntax::Node& node);

/// Whether the test holds of the node or of any part of it.
bool contains(const grammar::syntax::Node& node, const std::function<bool(const grammar::syntax::Node&)>& test);

}  // namespace regraft::verify
