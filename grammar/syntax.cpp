#include "grammar/syntax.hpp"

#include <fmt/ranges.h>

#include <array>

namespace regraft::grammar::syntax {
namespace {

std::string dump(const Name& name) { return name.text; }

std::string dump(const Parameter& parameter) {
  const std::string_view arity = parameter.arity == Form::optional ? "?" : parameter.arity == Form::spread ? "..." : "";
  return fmt::format("({}{} {} {})", parameter.name.text, arity, dump(parameter.type), dump(parameter.fallback));
}

std::string dump(const Test& test);
std::string dump(const Clause& clause);
std::string dump(const Case& line);
std::string dump(const Claim& claim);
std::string dump(const Conversion& conversion);
std::string dump(const Seed& seed);

/// `(label items…)` after a separator, or nothing if there are no items.
template <class Items>
std::string section(std::string_view label, const Items& items, std::string_view separator = "\n  ") {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const auto& item : items) parts.push_back(dump(item));
  return parts.empty() ? "" : fmt::format("{}({} {})", separator, label, fmt::join(parts, " "));
}

std::string dump(const Test& test) {
  return fmt::format("(test{}{}{}{})", section("inputs", test.inputs, " "), section("before", test.before, " "),
                     section("after", test.after, " "), section("with", test.options, " "));
}

std::string dump(const Clause& clause) {
  constexpr auto kVerbs = std::to_array<std::string_view>({"state", "=", "if", "as", "=>"});
  return fmt::format("({} {}{})", kVerbs.at(static_cast<std::size_t>(clause.verb)), dump(clause.left),
                     section("to", clause.right, " "));
}

std::string dump(const Case& line) {
  return fmt::format("({}{}{})", dump(line.pattern), section("where", line.guards, " "),
                     section("=>", line.result, " "));
}

std::string dump(const Claim& claim) {
  return fmt::format("({} {}{}{})", claim.name.text, dump(claim.pattern), section("where", claim.guards, " "),
                     section("=>", claim.result, " "));
}

std::string dump(const Conversion& conversion) {
  return fmt::format("({} {}{})", conversion.name.text, dump(conversion.parameter), section("=", conversion.body, " "));
}

std::string dump(const Seed& seed) {
  return fmt::format("({} {})", seed.variable.text, dump(static_cast<const Case&>(seed)));
}

std::string dump(const Dialect& dialect) {
  std::string text = fmt::format("(dialect {}{}{}{}", dialect.name.text, section("options", dialect.options),
                                 section("traits", dialect.traits), section("lets", dialect.lets));
  for (const Operator& op : dialect.operators) {
    text += fmt::format("\n  (op {} {}{}{}{})", op.name.text, dump(op.since), section("takes", op.parameters, " "),
                        section("gives", op.results, " "), section("clauses", op.clauses, " "));
  }
  for (const Extension& extension : dialect.extensions) {
    text += fmt::format("\n  (extend {} {}{}{})", dump(extension.since), dump(extension.before),
                        section("operators", extension.operators, " "), section("clauses", extension.clauses, " "));
  }
  return text + ")\n";
}

}  // namespace

std::string dump(const Node& node) {
  constexpr auto kForms = std::to_array<std::string_view>(
      {"()",       "name",   "integer", "real",  "string", "$",    "operators", "call",
       "index",    "member", "list",    "tuple", "",       "",     "?:",        "for",
       "optional", "spread", "rest",    "label", "let",    "each", "each",      "subgraph"});
  if (node.form == Form::string) return fmt::format("{:?}", node.text);
  if (node.form == Form::absent) return "()";
  if (node.form < Form::string) return node.text;
  std::vector<std::string> parts{std::string(kForms.at(static_cast<std::size_t>(node.form))), node.text};
  std::erase(parts, "");
  for (const Node& child : node.children) parts.push_back(dump(child));
  return fmt::format("({})", fmt::join(parts, " "));
}

std::string dump(const File& file) {
  std::string text;
  for (const Name& path : file.imports) text += fmt::format("(use {:?})\n", path.text);
  for (const Dialect& dialect : file.dialects) text += dump(dialect);
  for (const Function& function : file.functions) {
    text += fmt::format("({} {} {}{}{}{})\n", function.origin == Function::Origin::fact ? "fact" : "fn",
                        function.name.text, dump(function.result), section("parameters", function.parameters),
                        section("body", function.body), section("cases", function.cases));
  }
  for (const Pattern& pattern : file.patterns) {
    text += fmt::format("(pattern {}{}\n  {}{})\n", pattern.name.text, section("parameters", pattern.parameters),
                        dump(pattern.body), section("where", pattern.guards));
  }
  for (const Rule& rule : file.rules) {
    text += fmt::format(
        "({} {} {}{} {}{}{}{}{}{}{}{}{})\n", name(rule.strategy), rule.name.text, rule.is_required ? "required " : "",
        name(rule.fidelity), dump(rule.priority), section("parameters", rule.parameters), section("match", rule.roots),
        section("where", rule.guards), section("=>", rule.result), section("for", rule.seeds),
        section("conversions", rule.conversions), section("lines", rule.lines), section("tests", rule.tests));
  }
  for (const Group& group : file.groups) {
    text += fmt::format("({} {}{})\n", group.is_pipeline ? "pipeline" : "set", group.name.text,
                        section("members", group.members, " "));
  }
  for (const Target& target : file.targets) {
    text += fmt::format("(target {}{}{})\n", target.name.text, section("includes", target.included, " "),
                        section("claims", target.claims));
  }
  for (const Claim& claim : file.fragile) text += dump(claim) + '\n';
  for (const Test& test : file.tests) text += dump(test) + '\n';
  return text;
}

}  // namespace regraft::grammar::syntax
