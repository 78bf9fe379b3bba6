#include "verify/subject.hpp"

namespace regraft::verify {
namespace {

const grammar::Module& module_of(const engine::Rule& rule) {
  const grammar::Compilation& compilation = *rule.unit->compilation;
  const grammar::SourceFile* source = compilation.sources.locate(compilation.program.rules[rule.index].span).file;
  return *std::ranges::find(compilation.modules, source, &grammar::Module::source);
}

const grammar::syntax::Rule* syntax_of(const grammar::Module& module, std::string_view name) {
  return &*std::ranges::find_if(module.file.rules, [&](const auto& rule) { return rule.name.text == name; });
}

const ir::Dialect* home_of(const Subject& subject) {
  Mentions matched;
  matched.collect(subject.syntax->roots, subject.names);
  for (const grammar::syntax::Claim& line : subject.syntax->lines) matched.collect({&line.pattern, 1}, subject.names);
  for (const grammar::syntax::Test& test : subject.syntax->tests) matched.collect(test.before, subject.names);
  if (!matched.operators.empty()) return matched.operators.front().dialect;
  const auto& declared = subject.names.module().file.dialects;
  return declared.empty() ? subject.names.dialects().front() : subject.book.dialects()->named(declared[0].name.text);
}

}  // namespace

Subject::Subject(const engine::Rulebook& rulebook, engine::Rule subject)
    : book(rulebook),
      rule(std::move(subject)),
      names(module_of(rule), *book.dialects()),
      syntax(syntax_of(names.module(), rule.entry().name)) {
  if (names.dialects().empty()) throw Error("`{}` sees no dialect", rule.entry().name);
  aim_at("");
  for (const auto* part : {&syntax->roots, &syntax->guards, &syntax->result}) mentions.collect(*part, names);
  for (const grammar::syntax::Parameter& parameter : syntax->parameters)
    mentions.collect({&parameter.fallback, 1}, names);
  for (const grammar::syntax::Claim& line : syntax->lines) {
    for (const auto part : {std::span(&line.pattern, 1), std::span(line.guards), std::span(line.result)})
      mentions.collect(part, names);
  }
  home = home_of(*this);  // NOLINT(*-prefer-member-initializer): it needs a dialect
}

void Subject::aim_at(std::string_view target_name) {
  engine::Target own = *book.target(target_name);
  std::erase_if(own.claims, [&](const engine::Claim& claim) {
    const auto is_its_file = [&](const grammar::Module* module) { return module->logical_path == claim.entry().path; };
    return claim.stance == grammar::Stance::fragile && claim.unit->compilation != nullptr &&
           std::ranges::none_of(names.module().visible, is_its_file);
  });
  target = std::make_shared<const engine::Target>(std::move(own));
}

const Mentions& Subject::definition_of(const ir::Dialect& dialect, const ir::Schema& schema) const {
  const auto [entry, is_new] = definitions_.try_emplace(&schema);
  Mentions& own = entry->second;
  if (!is_new) return own;
  own = mentions_in_definition(names, *book.dialects(), dialect, schema);
  for (const OperatorName& op : own.operators) {
    const ir::Schema& used = *op.dialect->newest_named(op.name);
    if (!used.body || used.evaluate || &used == &schema) continue;
    const Mentions& inner = definition_of(*op.dialect, used);
    own.numbers.insert(own.numbers.end(), inner.numbers.begin(), inner.numbers.end());
    own.strings.insert(own.strings.end(), inner.strings.begin(), inner.strings.end());
    own.has_infinity |= inner.has_infinity;
  }
  return own;
}

}  // namespace regraft::verify
