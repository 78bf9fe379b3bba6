#include <regraft/engine/testing.hpp>

#include <fmt/format.h>

#include <set>

#include "engine/interpreter.hpp"
#include "engine/print.hpp"
#include "grammar/compilation.hpp"
#include "ir/editor.hpp"
#include <regraft/engine/explain.hpp>

namespace regraft::engine {
namespace {

using grammar::plan::Test;

/// Evaluates the expressions of a test, which belong to no rule.
struct Evaluator {
  Evaluator(ir::Graph& graph, const RuleUnit& unit)
      : m(graph), linkage(unit), interpreter(m, unit.compilation->program) {
    m.rule = &rule;
    m.builds_verbatim = true;
    m.reason.emplace();
  }

  Value operator()(const grammar::plan::Function& function, List<Value> arguments) {
    const Value value = interpreter.call(function, arguments);
    if (m.failed()) throw Error("its graph cannot be built: {}", m.reason.value_or(""));
    return value;
  }

  Match m;
  Linkage linkage;
  ActiveRule rule{nullptr, &linkage, {}};
  Interpreter interpreter;
};

OperandId add_input(ir::Graph& graph, const Test::Input& input) {
  const OperandId value = graph.add_input(input.name, {.element = input.element});
  if (!input.shape) return value;
  std::vector<Dim> dims;
  for (const auto& size : *input.shape) {
    const auto* name = std::get_if<std::string>(&size);
    dims.push_back(name == nullptr ? Dim(std::get<Int>(size))
                   : *name == "_"  ? graph.shapes().unknown(value, dims.size())
                                   : graph.shapes().symbol(*name));
  }
  graph.set_type(value, {.element = input.element, .shape = graph.shapes().intern(dims)});
  return value;
}

bool has_its_externals(const Pipeline& pipeline, const Options& options) {
  return std::ranges::all_of(pipeline.phases | std::views::join, [&](const Rule& rule) {
    return std::ranges::all_of(rule.entry().externals, [&](int index) {
      return find_external(*rule.unit, options, rule.unit->library.catalog.externals[index].name) != nullptr;
    });
  });
}

std::string shown(ir::Graph& graph) { return show_outputs(graph, graph.outputs(ir::RegionId::root)); }

/// Returns what went wrong, a line at a time.
std::vector<std::string> run_test(const Rulebook& book, const RuleUnit& unit, const Test& test,
                                  const Pipeline& pipeline, Options options, std::set<std::string>& fired) {
  ir::Graph graph = build_test_graph(book, unit, test, test.before);
  ir::Graph wanted = build_test_graph(book, unit, test, test.after ? *test.after : test.before);
  Evaluator evaluate(graph, unit);
  for (const grammar::plan::Function& setting : test.settings) {
    for (const Rule& rule : pipeline.phases | std::views::join) {
      if (std::ranges::count(rule.entry().parameters, setting.name, &grammar::ParameterEntry::name) == 0) continue;
      options.settings[fmt::format("{}.{}", rule.entry().name, setting.name)] = evaluate(setting, {});
    }
  }
  options.lossy = true;
  const Outcome outcome = rewrite(graph, pipeline, options);
  for (const auto& [rule, count] : outcome.fired) fired.insert(rule);

  const std::string actual = shown(graph);
  const std::string expected = shown(wanted);
  if (actual == expected && (test.after || outcome.fired.empty())) return {};
  std::vector lines{"expected: " + (test.after ? expected : "unchanged"),
                    "actual:   " + (outcome.fired.empty() ? "unchanged" : actual)};
  if (outcome.fired.empty() && pipeline.phases.size() == 1 && pipeline.phases[0].size() == 1) {
    const Explanation why = explain(graph, pipeline.phases[0][0], options, OperatorId::none, pipeline.target.get());
    if (!why.misses.empty()) lines.push_back("because:  " + why.misses.front().reason);
  }
  return lines;
}

}  // namespace

ir::Graph build_test_graph(const Rulebook& book, const RuleUnit& unit, const Test& test,
                           const grammar::plan::Function& side) {
  ir::Graph graph(book.dialects());
  if (test.opset) {
    for (const ir::Dialect& dialect : graph.dialects()->all())
      graph.set_version(dialect.domain, std::min(*test.opset, dialect.version));
  }
  std::vector<Value> inputs;
  for (const Test::Input& input : test.inputs) inputs.emplace_back(add_input(graph, input));
  const std::uint32_t first_staged = graph.operator_limit();
  Evaluator evaluate(graph, unit);
  const auto outputs = unpack<List<OperandId>>(evaluate.m, evaluate(side, inputs));
  if (!std::ranges::all_of(outputs, [](OperandId value) { return present(value); }))
    throw Error("an output of this test is `none`");
  for (std::uint32_t id = first_staged; id < graph.operator_limit(); ++id) {
    if (graph.is_live(OperatorId{id})) continue;
    ir::Editor(graph).link(OperatorId{id}, id);
    if (graph[OperatorId{id}].kind == KindId::input) continue;
    for (const OperandId output : graph.outputs(OperatorId{id}))
      graph.set_name(output, graph.add_name(fmt::format("t{}", ir::index(output))));
  }
  std::vector<std::string> names;
  while (names.size() < outputs.size()) names.push_back(fmt::format("output{}", names.size()));
  graph.set_outputs(std::move(names), outputs);
  return graph;
}

TestReport run_tests(const Rulebook& book, const std::shared_ptr<const RuleUnit>& unit,
                     const std::shared_ptr<const RuleUnit>& subject, const Options& options) {
  const grammar::Compilation& compilation = *unit->compilation;
  TestReport report;
  std::set<std::string> fired;
  for (const Test& test : compilation.program.tests) {
    Pipeline pipeline = Pipeline::of(subject, test.rules);
    if (!has_its_externals(pipeline, options)) {
      ++report.skipped;
      for (const Rule& rule : pipeline.phases | std::views::join) fired.emplace(rule.entry().name);
      continue;
    }
    std::vector<std::string> faults;
    try {
      pipeline.target = book.target(test.target);
      faults = run_test(book, *unit, test, pipeline, options, fired);
    } catch (const Error& error) {
      faults = {error.what()};
    }
    report.passed += faults.empty() ? 1 : 0;
    if (!faults.empty())
      report.failures.push_back({grammar::Severity::error, test.span, "this test fails", {}, faults});
  }
  for (std::size_t index = 0; index < compilation.program.rules.size(); ++index) {
    const grammar::plan::Rule& rule = compilation.program.rules[index];
    if (fired.contains(rule.name) || !is_own(compilation.catalog, compilation.catalog.rules[index].path)) continue;
    report.untested.push_back({grammar::Severity::warning, rule.span, fmt::format("no test fires `{}`", rule.name)});
  }
  return report;
}

std::string render(const TestReport& report, const RuleUnit& unit, bool colour) {
  std::string text;
  for (const auto* diagnostics : {&report.failures, &report.untested}) {
    for (const grammar::Diagnostic& diagnostic : *diagnostics)
      text += render(diagnostic, unit.compilation->sources, colour);
  }
  if (report.skipped > 0)
    text += "Tests of rules that call an `extern fn` are skipped; the host runs those, with `run_tests`.\n";
  return text + fmt::format("{} passed, {} failed{}\n", report.passed, report.failures.size(),
                            report.skipped > 0 ? fmt::format(", {} skipped", report.skipped) : "");
}

}  // namespace regraft::engine
