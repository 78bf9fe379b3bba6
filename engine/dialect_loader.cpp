#include "engine/dialect_loader.hpp"

#include <fmt/ranges.h>

#include "engine/calls.hpp"
#include "engine/hooks.hpp"
#include "grammar/dialect_image.hpp"
#include <regraft/support/error.hpp>

namespace regraft::engine {
namespace {

using grammar::plan::Amendment;
using ir::Schema;

Schema* version_of(ir::Dialect& dialect, const std::string& spelling, int since) {
  const auto versions = dialect.operators.find(spelling);
  if (versions == dialect.operators.end()) return nullptr;
  const auto found = std::ranges::find(versions->second, since, &Schema::since);
  return found == versions->second.end() ? nullptr : &*found;
}

void require_compatible(ir::Dialect& loaded, const ir::Dialect& added, std::string_view path) {
  const auto refuse = [&](std::string_view what) {
    throw Error("{}: the dialect `{}` is already loaded, and {} here", path, loaded.name, what);
  };
  if (added.domain != loaded.domain || added.internal != loaded.internal || added.annotated != loaded.annotated)
    refuse("has other options");
  for (const Schema& schema : std::views::values(added.operators) | std::views::join) {
    const Schema* known = version_of(loaded, schema.spelling, schema.since);
    if (known == nullptr) continue;
    if (known->file != schema.file) refuse("its operator `" + schema.spelling + "` is declared again");
    if (known->name != schema.name ||
        !std::ranges::equal(known->inputs, schema.inputs, {}, &ir::Port::name, &ir::Port::name))
      refuse("its operator `" + schema.spelling + "` has other names");
  }
}

/// Traits only accumulate, but for `pure`, which `random` and `writes` take away.
void add_traits(Schema& schema, const Schema& other) {
  for (std::size_t at = 0; at < ir::kTraitNames.size(); ++at) {
    if (const auto trait = static_cast<ir::Trait>(at); other.traits.has(trait)) schema.traits.add(trait);
  }
  if (schema.traits.has(ir::Trait::random) || schema.traits.has(ir::Trait::writes))
    schema.traits.remove(ir::Trait::pure);
  std::ranges::copy_if(other.tags, std::back_inserter(schema.tags),
                       [&](const auto& tag) { return !schema.has_tag(tag); });
}

template <class Part>
void copy_named(std::vector<Part>& parts, const std::vector<Part>& from, const std::string& name) {
  const auto target = std::ranges::find(parts, name, &Part::name);
  const auto source = std::ranges::find(from, name, &Part::name);
  if (target != parts.end() && source != from.end()) *target = *source;
}

void join(ir::Dialect& loaded, grammar::plan::Dialect& added, const std::set<std::uint64_t>& seen) {
  for (const Schema& schema : std::views::values(added.declared.operators) | std::views::join) {
    if (Schema* known = version_of(loaded, schema.spelling, schema.since)) {
      add_traits(*known, schema);
    } else {
      std::vector<Schema>& versions = loaded.operators[schema.spelling];
      versions.insert(std::ranges::upper_bound(versions, schema.since, {}, &Schema::since), schema);
    }
  }
  for (const Amendment& amendment : added.amendments) {
    if (seen.contains(added.files[amendment.file])) continue;
    Schema& schema = *version_of(loaded, amendment.spelling, amendment.since);
    const Schema& amended = *version_of(added.declared, amendment.spelling, amendment.since);
    copy_named(schema.type_variables, amended.type_variables, amendment.target);
    if (const std::optional<std::size_t> position = schema.input_position(amendment.target))
      schema.inputs[*position].meaning = amended.inputs[*position].meaning;
    copy_named(schema.attributes, amended.attributes, amendment.target);
    copy_named(schema.implied, amended.implied, amendment.target);
  }
}

/// A result that belies its inferred type would be folded into the graph, or pass a check for being wrong on both
/// sides.
/// Any float may come as f64, in which checks run a graph again.
decltype(Schema::evaluate) held_to_types(decltype(Schema::evaluate) evaluate) {
  return [evaluate = std::move(evaluate)](const ir::Graph& graph, OperatorId id, auto inputs) {
    std::vector<ir::Tensor> results = evaluate(graph, id, inputs);
    for (std::uint32_t at = 0; at < std::min<std::size_t>(results.size(), graph[id].output_count); ++at) {
      const ir::Operand& output = graph[graph.output(id, at)];
      const bool has_element = output.type.element == DType::unknown || output.type.element == results[at].type() ||
                               (ir::is_float(output.type.element) && results[at].type() == DType::f64);
      const ir::Extents& shape = results[at].shape();
      if (output.omitted || (has_element && graph.shapes().extents(output.type.shape).value_or(shape) == shape))
        continue;
      throw Error("the plug-in gives {}[{}] for a result of type {}", ir::name(results[at].type()),
                  fmt::join(shape, ", "), graph.shapes().to_string(output.type));
    }
    return results;
  };
}

}  // namespace

void DialectLoader::load(const std::shared_ptr<const RuleUnit>& unit, ir::Dialects& dialects) {
  std::vector<grammar::plan::Dialect> news;
  for (const grammar::DialectEntry& entry : unit->library.catalog.dialects) {
    if (const auto seen = seen_.find(entry.name); seen != seen_.end() && seen->second.contains(entry.fingerprint))
      continue;
    news.push_back(grammar::from_image(entry.image));
    news.back().fingerprint = entry.fingerprint;
    if (ir::Dialect* loaded = dialects.named(entry.name)) require_compatible(*loaded, news.back().declared, entry.path);
  }
  for (grammar::plan::Dialect& added : news) {
    std::set<std::uint64_t>& seen = seen_[added.declared.name];
    ir::Dialect* dialect = dialects.named(added.declared.name);
    if (dialect == nullptr) {
      dialect = &dialects.add(std::move(added.declared));
    } else {
      dialects.raise_version(dialect->domain, added.declared.version);
      join(*dialect, added, seen);
    }
    for (const grammar::plan::Hook& hook : added.hooks) {
      if (!seen.contains(added.files[hook.file]))
        install_hook(*version_of(*dialect, hook.spelling, hook.since), hook, unit);
    }
    for (Schema& schema : std::views::values(dialect->operators) | std::views::join) {
      if (schema.traits.has(ir::Trait::calls_subgraph) && !schema.body) define_as_call(schema);
    }
    seen.insert(added.files.begin(), added.files.end());
    seen.insert(added.fingerprint);
  }
  attach_waiting(dialects);
}

void DialectLoader::attach(const Plugin::Operators& operators, ir::Dialects& dialects) {
  for (const auto& [name, functions] : operators) {
    if (name.find('.') == std::string::npos)
      throw Error("a plug-in names the operator `{}` without its dialect, as in `dialect.{}`", name, name);
    waiting_[name] = functions;
  }
  attach_waiting(dialects);
}

void DialectLoader::attach_waiting(ir::Dialects& dialects) {
  std::erase_if(waiting_, [&](const auto& entry) {
    const auto& [name, functions] = entry;
    const std::size_t dot = name.find('.');
    ir::Dialect* dialect = dialects.named(name.substr(0, dot));
    const Schema* newest = dialect != nullptr ? dialect->newest_named(name.substr(dot + 1)) : nullptr;
    if (newest == nullptr) return false;
    for (Schema& schema : dialect->operators[newest->spelling]) {
      if (schema.name != newest->name) continue;
      if (functions.infer) schema.infer = functions.infer;
      if (!functions.evaluate) continue;
      schema.evaluate = held_to_types(functions.evaluate);
      schema.walk = nullptr;
    }
    return true;
  });
}

}  // namespace regraft::engine
