// The C API: running rules on a graph or a file, with the host's callbacks.
#include "tools/c/data.hpp"
#include "tools/c/handles.hpp"

using namespace regraft;     // NOLINT(google-build-using-namespace): C's names are global
using namespace regraft::c;  // NOLINT(google-build-using-namespace)

namespace {

engine::External external(const HeldRules::Function& function, const HeldGraph& graph, const RegraftGraph* handle) {
  const auto call = [function, &graph, handle](engine::Match& m, engine::List<engine::Value> arguments) {
    graph.described.clear();
    Exporter exporter(m.graph, graph.described);
    const RegraftDatum* given =
        exporter.array(arguments, [&](const engine::Value& value) { return exporter.datum(value); });
    RegraftDatum result{};
    rethrow(function.call(function.context, handle, given, arguments.size(), &result));
    try {
      return value_of(result, function.declared.result, m);
    } catch (const Error& error) {
      throw Error("the result of `extern fn {}`: {}", function.declared.name, error.what());
    }
  };
  return {{function.declared.parameters.begin(), function.declared.parameters.end()}, function.declared.result, call};
}

RegraftChange describe(const engine::Change& change, Exporter exporter) {
  const auto pair = [](engine::Replacement one) { return RegraftReplacement{ir::index(one.from), ir::index(one.to)}; };
  return {change.rule != nullptr ? exporter.text(change.rule->name) : nullptr,
          ir::index(change.root),
          exporter.ids(change.moved),
          change.moved.size(),
          exporter.ids(change.added),
          change.added.size(),
          exporter.array(change.replacements, pair),
          change.replacements.size(),
          exporter.ids(change.erased),
          change.erased.size(),
          exporter.ids(change.retyped),
          change.retyped.size()};
}

/// A graph keeps the dialects that it was made with, so rules on what was added to them later would never fire.
void require_additions(const ir::Dialects& known, const ir::Dialects& wanted) {
  if (&known == &wanted) return;
  for (const ir::Dialect& dialect : wanted.all()) {
    const ir::Dialect* own = known.named(dialect.name);
    if (own == nullptr) continue;
    for (const ir::Schema& schema : std::views::values(dialect.operators) | std::views::join) {
      const ir::Schema* same = own->find(schema.spelling, schema.since);
      if (schema.removed || schema.since > dialect.version) continue;
      if (same == nullptr || same->since != schema.since || same->traits != schema.traits ||
          !std::ranges::all_of(schema.tags, [&](const std::string& tag) { return same->has_tag(tag); }))
        throw Error("the rules declare `{}.{}` otherwise than those that the graph was made with", dialect.name,
                    schema.name);
    }
  }
}

/// It works on copies of the rules, as a callback may change them.
void run(const RegraftGraph* handle, const HeldRules& rules, RegraftListener listener, void* context) {
  const auto held = object_of<HeldGraph>(handle);
  HeldGraph& graph = *held;
  const engine::Pipeline pipeline = rules.loaded.pipeline;
  graph.change();
  graph.require_outputs();
  require_additions(*graph.graph.dialects(), *rules.loaded.book.dialects());
  engine::Options options = rules.options;
  options.disabled = rules.loaded.rules_of(options.disabled);
  for (const auto& [name, function] : rules.functions) options.externals[name] = external(function, graph, handle);
  if (listener != nullptr) {
    options.listener = [&](const ir::Graph& changed, const engine::Change& change) {
      graph.described.clear();
      const RegraftChange described = describe(change, {changed, graph.described});
      rethrow(listener(context, handle, &described));
    };
  }
  graph.is_rewriting = true;
  RegraftError* error = attempt([&] { graph.model.rewrite(pipeline, options); });
  graph.is_rewriting = false;
  rethrow(error);
}

tasks::Model read_file(const HeldRules& rules, const char* path) {
  const std::filesystem::path file = text_of(path, "the path to read");
  if (tasks::format_of(file) != rules.recipe.format) throw Error("{}: the rules were made for the other format", path);
  return tasks::read_model(file, rules.loaded.book, {.target = rules.loaded.pipeline.target});
}

}  // namespace

RegraftError* regraft_graph_read(const RegraftRules* rules, const char* path, RegraftGraph** graph) {
  return attempt([&] {
    required(graph, "the place for the graph") = nullptr;
    *graph = open_handle<HeldGraph>(read_file(*object_of<HeldRules>(rules), path));
  });
}

RegraftError* regraft_graph_write(RegraftGraph* graph, const char* path) {
  return attempt([&] {
    const auto held = object_of<HeldGraph>(graph);
    held->change();
    held->require_outputs();
    held->model.write(text_of(path, "the path to write"));
  });
}

RegraftError* regraft_graph_rewrite(RegraftGraph* graph, const RegraftRules* rules, RegraftListener listener,
                                    void* context) {
  return attempt([&] { run(graph, *object_of<HeldRules>(rules), listener, context); });
}

RegraftError* regraft_optimise_file(const RegraftRules* rules, const char* input, const char* output) {
  RegraftGraph* graph = nullptr;
  RegraftError* error = regraft_graph_read(rules, input, &graph);
  if (error == nullptr) error = regraft_graph_rewrite(graph, rules, nullptr, nullptr);
  if (error == nullptr) error = regraft_graph_write(graph, output);
  regraft_graph_free(graph);
  return error;
}
