#include "grammar/compilation.hpp"

#include "grammar/check/declarations.hpp"
#include "grammar/dialect_image.hpp"
#include "grammar/parse.hpp"
#include "grammar/reach.hpp"

namespace regraft::grammar {
namespace {

template <class Items, class Describe>
auto table(ir::Arena& storage, const Items& items, const Describe& describe) {
  const auto entries = storage.make<decltype(describe(*items.begin()))>(items.size());
  std::ranges::transform(items, entries.begin(), describe);
  return entries;
}

Catalog make_catalog(Compilation& compilation) {
  const plan::Program& program = compilation.program;
  ir::Arena& storage = compilation.catalog_storage;
  std::map<const SourceFile*, std::string_view> paths;
  std::map<const Module*, int> positions;
  for (const Module& module : compilation.modules) {
    paths[module.source] = module.logical_path;
    positions.emplace(&module, positions.size());
  }
  const auto describe_rule = [&](const plan::Rule& rule) {
    const Location place = compilation.sources.locate(rule.span);
    const auto parameters = table(storage, rule.parameters, [](const plan::Parameter& parameter) {
      return ParameterEntry{parameter.name, parameter.type, parameter.required};
    });
    return RuleEntry{rule.name,
                     rule.doc,
                     rule.fidelity,
                     rule.priority,
                     paths[place.file],
                     place.line,
                     compilation.sources.locate({rule.steps.back().span.end}).line,
                     reach_of(rule, program),
                     storage.copy<Probe>(keys_of(rule, program)),
                     parameters,
                     storage.copy<int>(externals_of(rule, program)),
                     rule.is_required,
                     rule.strategy,
                     rule.seed,
                     rule.costs};
  };
  return {
      table(storage, compilation.modules,
            [&](const Module& module) {
              const auto imports = table(storage, module.imports, [&](const Module* imported) {
                return positions[&module] - positions[imported];
              });
              return SourceEntry{module.logical_path, module.source->text, module.is_root, imports};
            }),
      table(storage, program.dialects,
            [&](const plan::Dialect& dialect) {
              return DialectEntry{dialect.declared.name, paths[compilation.sources.locate(dialect.span).file],
                                  dialect.fingerprint, storage.copy(std::string_view(to_image(dialect)))};
            }),
      table(storage, program.kinds, [](const plan::KindReference& kind) { return KindName{kind.dialect, kind.name}; }),
      table(storage, program.externals,
            [](const plan::Signature& function) {
              return ExternalEntry{function.name, function.parameters, function.result};
            }),
      table(storage, program.rules, describe_rule),
      table(storage, program.groups,
            [&](const plan::Group& group) {
              return GroupEntry{group.name, group.doc, group.form, paths[compilation.sources.locate(group.span).file],
                                group.rules};
            }),
      table(storage, program.queries, describe_rule),
      table(storage, program.targets,
            [&](const plan::Target& target) {
              return TargetEntry{target.name,   target.doc,      paths[compilation.sources.locate(target.span).file],
                                 target.claims, target.pipeline, target.opset};
            }),
  };
}

}  // namespace

void Compilation::require_success(bool colour) const {
  if (diagnostics.has_errors()) throw CompileError(diagnostics.render(sources, colour));
}

std::shared_ptr<const Compilation> compile(std::span<const Root> roots, const CompileOptions& options) {
  auto compilation = std::make_shared<Compilation>(Compilation{.diagnostics = Diagnostics(options.warnings)});
  Diagnostics& diagnostics = compilation->diagnostics;
  const syntax::File prelude = parse(compilation->sources.add("<prelude>", std::string(prelude_text())), diagnostics);
  compilation->modules = load_modules(roots, options.search, compilation->sources, diagnostics);
  // A declaration that did not parse would make every use of its name another error. An editor still wants the rest.
  const bool parsed = !diagnostics.has_errors();
  if (!parsed && !options.find_symbols) return compilation;
  Diagnostics unreported = diagnostics;
  check::Context context{compilation->sources, parsed ? diagnostics : unreported, compilation->program, prelude,
                         options.find_symbols ? &compilation->symbols : nullptr};
  check::check_modules(compilation->modules, context);
  if (!diagnostics.has_errors()) compilation->catalog = make_catalog(*compilation);
  return compilation;
}

}  // namespace regraft::grammar
