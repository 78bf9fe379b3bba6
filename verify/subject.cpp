#include "verify/subject.hpp"

#include <cstdlib>
#include <set>

namespace regraft::verify {
namespace {

using grammar::syntax::Form;
using grammar::syntax::Node;

/// The file's own names hide imported ones.
template <class Item>
const Item* find_item(const grammar::Module& from, std::vector<Item> grammar::syntax::File::* items,
                      std::string_view name) {
  for (const grammar::Module* module : from.visible | std::views::reverse) {
    for (const Item& item : module->file.*items) {
      if (item.name.text == name) return &item;
    }
  }
  return nullptr;
}

void collect(Subject& subject, std::span<const Node> nodes, std::set<std::string>& seen) {
  for (const Node& node : nodes) {
    collect(subject, node.children, seen);
    if (node.form == Form::integer || node.form == Form::real)
      subject.numbers.push_back(std::strtod(node.text.c_str(), nullptr));
    subject.has_open_operator |= node.form == Form::any_operator;
    if (node.form == Form::string) subject.strings.push_back(node.text);
    if ((node.form != Form::name && node.form != Form::member) || !seen.insert(node.text).second) continue;
    if (const auto type = ir::element_type_named(node.text)) subject.types.push_back(*type);
    if (auto known = subject.operator_named(node)) subject.operators.push_back(*std::move(known));
    if (const auto* function = find_item(*subject.module, &grammar::syntax::File::functions, node.text))
      collect(subject, function->body, seen);
    if (const grammar::syntax::Pattern* pattern = subject.pattern_named(node.text)) {
      collect(subject, {&pattern->body, 1}, seen);
      collect(subject, pattern->guards, seen);
    }
  }
}

}  // namespace

Subject::Subject(const engine::Rulebook& rulebook, engine::Rule subject)
    : book(rulebook), rule(std::move(subject)), target(rulebook.target("")) {
  const grammar::Compilation& compilation = *rule.shelf->compilation;
  const grammar::SourceFile* source = compilation.sources.locate(compilation.program.rules[rule.index].span).file;
  module = &*std::ranges::find(compilation.modules, source, &grammar::Module::source);
  syntax = find_item(*module, &grammar::syntax::File::rules, rule.entry().name);
  for (const ir::Dialect& dialect : book.dialects()->all()) {
    if (find_item(*module, &grammar::syntax::File::dialects, dialect.name) != nullptr) dialects.push_back(&dialect);
  }
  if (dialects.empty()) throw Error("`{}` sees no dialect", rule.entry().name);
  std::set<std::string> seen;
  for (const auto* part : {&syntax->roots, &syntax->guards, &syntax->result}) collect(*this, *part, seen);
  for (const grammar::syntax::Claim& line : syntax->lines) {
    for (const std::span<const Node> part : {std::span(&line.pattern, 1), std::span(line.guards), std::span(line.result)})
      collect(*this, part, seen);
  }
}

const grammar::syntax::Pattern* Subject::pattern_named(std::string_view name) const {
  return find_item(*module, &grammar::syntax::File::patterns, name);
}

std::optional<OperatorName> Subject::operator_named(const Node& name) const {
  for (const ir::Dialect* dialect : dialects) {
    const bool is_meant = name.form == Form::name || (name.form == Form::member && name[0].text == dialect->name);
    if (is_meant && dialect->newest_named(name.text) != nullptr) return OperatorName{dialect, name.text};
  }
  return std::nullopt;
}

}  // namespace regraft::verify
