#include "verify/mentions.hpp"

#include <cmath>
#include <cstdlib>
#include <ranges>

namespace regraft::verify {
namespace {

namespace syntax = grammar::syntax;
using syntax::Form;
using syntax::Node;

/// The file's own names hide imported ones.
template <class Item>
const Item* find_item(const grammar::Module& from, std::vector<Item> syntax::File::* items, std::string_view name) {
  for (const grammar::Module* module : from.visible | std::views::reverse) {
    for (const Item& item : module->file.*items) {
      if (item.name.text == name) return &item;
    }
  }
  return nullptr;
}

std::vector<const syntax::Clause*> clauses_about(const syntax::Dialect& block, std::string_view spelling) {
  std::vector<const syntax::Clause*> clauses;
  const auto add = [&](const std::vector<syntax::Clause>& more) {
    for (const syntax::Clause& clause : more) clauses.push_back(&clause);
  };
  for (const syntax::Operator& op : block.operators) {
    if (op.name.text == spelling) add(op.clauses);
  }
  for (const syntax::Extension& extension : block.extensions) {
    if (std::ranges::count(extension.operators, spelling, &syntax::Name::text) > 0) add(extension.clauses);
  }
  return clauses;
}

}  // namespace

Names::Names(const grammar::Module& module, const ir::Dialects& dialects) : module_(&module) {
  for (const grammar::Module* seen : module.visible) {
    for (const syntax::Dialect& block : seen->file.dialects) {
      const ir::Dialect* dialect = dialects.named(block.name.text);
      if (dialect != nullptr && std::ranges::count(dialects_, dialect) == 0) dialects_.push_back(dialect);
    }
  }
  std::ranges::stable_partition(dialects_, std::logical_not{}, &ir::Dialect::fallback);
}

const syntax::Pattern* Names::pattern(std::string_view name) const {
  return find_item(*module_, &syntax::File::patterns, name);
}

const syntax::Function* Names::function(std::string_view name) const {
  return find_item(*module_, &syntax::File::functions, name);
}

std::optional<OperatorName> Names::op(const Node& name) const {
  for (const ir::Dialect* dialect : dialects_) {
    const bool is_meant = name.form == Form::name || (name.form == Form::member && name[0].text == dialect->name);
    if (is_meant && dialect->newest_named(name.text) != nullptr) return OperatorName{dialect, name.text};
  }
  return std::nullopt;
}

void Mentions::collect(std::span<const Node> nodes, const Names& names) {
  for (const Node& node : nodes) {
    collect(node.children, names);
    has_open_operator |= node.form == Form::any_operator;
    has_infinity |= node.is(Form::name, "inf");
    if (node.form == Form::integer || node.form == Form::real) numbers.push_back(*literal_number(node));
    if (node.form == Form::string) strings.push_back(node.text);
    if (node.form == Form::call) collect_destinations(node, names);
    if (node.form == Form::name || node.form == Form::member) collect_name(node, names);
  }
}

void Mentions::collect_name(const Node& name, const Names& names) {
  if (!followed_.insert(name.form == Form::member ? name[0].text + '.' + name.text : name.text).second) return;
  if (const auto type = ir::element_type_named(name.text)) types.push_back(*type);
  if (auto known = names.op(name)) operators.push_back(*std::move(known));
  if (const syntax::Function* function = names.function(name.text)) collect(function->body, names);
  if (const syntax::Pattern* pattern = names.pattern(name.text)) {
    collect({&pattern->body, 1}, names);
    collect(pattern->guards, names);
  }
}

void Mentions::collect_destinations(const Node& call, const Names& names) {
  const std::optional<OperatorName> callee = names.op(call[0]);
  if (!callee) return;
  const ir::Schema& schema = *callee->dialect->newest_named(callee->name);
  for (std::size_t position = 0; position < call.arguments().size(); ++position) {
    const Node& argument = call.arguments()[position];
    const ir::Port* port = ir::port_at(schema.inputs, position);
    if (argument.form == Form::labelled && argument[0].form == Form::name) {
      destinations.try_emplace(argument[0].text, Destination{*callee, argument.text});
    } else if (argument.form == Form::name && port != nullptr && port->meaning != ir::Meaning::data) {
      destinations.try_emplace(argument.text, Destination{*callee, port->name});
    }
  }
}

Mentions mentions_in_definition(const Names& from, const ir::Dialects& dialects, const ir::Dialect& dialect,
                                const ir::Schema& schema) {
  using Verb = syntax::Clause::Verb;
  Mentions mentions;
  for (const grammar::Module* module : from.module().visible) {
    for (const syntax::Dialect& block : module->file.dialects) {
      // A block may extend an operator that its own dialect lacks.
      const ir::Dialect& own = *dialects.named(block.name.text);
      if (&own != &dialect && own.operators.contains(schema.spelling)) continue;
      for (const syntax::Clause* clause : clauses_about(block, schema.spelling)) {
        if (clause->verb == Verb::body || clause->verb == Verb::condition)
          mentions.collect(clause->right, Names(*module, dialects));
      }
    }
  }
  return mentions;
}

std::optional<double> literal_number(const Node& node) {
  if (node.form == Form::integer || node.form == Form::real) return std::strtod(node.text.c_str(), nullptr);
  if (node.is(Form::unary, "~")) return literal_number(node[0]);
  if (node.is(Form::unary, "-")) {
    const std::optional<double> size = literal_number(node[0]);
    return size ? std::optional(-*size) : size;
  }
  if (node.is(Form::binary, "/")) {
    const std::optional<double> dividend = literal_number(node[0]);
    const std::optional<double> divisor = literal_number(node[1]);
    return dividend && divisor ? std::optional(*dividend / *divisor) : std::nullopt;
  }
  if (node.form != Form::name) return std::nullopt;
  if (node.text == "true" || node.text == "false") return node.text == "true" ? 1 : 0;
  return node.text == "inf" ? std::optional(HUGE_VAL) : std::nullopt;
}

bool contains(const Node& node, const std::function<bool(const Node&)>& test) {
  return test(node) || std::ranges::any_of(node.children, [&](const Node& child) { return contains(child, test); });
}

}  // namespace regraft::verify
