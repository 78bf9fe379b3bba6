#include "verify/variety.hpp"

#include "verify/definition.hpp"

namespace regraft::verify {
namespace {

using grammar::syntax::Form;
using Pattern = grammar::syntax::Node;

/// Whether it matches just one value.
bool is_literal(const Pattern& pattern) {
  if (pattern.form == Form::list) return std::ranges::all_of(pattern.children, is_literal);
  if (pattern.form == Form::name && (pattern.text == "none" || ir::element_type_named(pattern.text))) return true;
  return pattern.form == Form::string || literal_number(pattern);
}

bool has_one_choice(const ir::AllowedValues& choices) {
  return choices.strings.size() == 1 ||
         (choices.integers.size() == 1 && choices.integers[0].least == choices.integers[0].most);
}

/// Finds the openings in the text of patterns.
class Scanner {
 public:
  explicit Scanner(const Names& names) : names_(names) {}

  void scan_patterns(std::span<const Pattern> patterns) {
    for (const Pattern& pattern : patterns) {
      scan_patterns(pattern.children);
      if (pattern.form != Form::call) continue;
      for (const Pattern& callee : pattern[0].form == Form::operators ? pattern[0].children : std::span(&pattern[0], 1))
        scan_call(callee, pattern.arguments());
    }
  }

  void scan_guards(std::span<const Pattern> guards) {
    for (const Pattern& guard : guards) {
      if (guard.form == Form::let) scan_patterns({&guard[0], 1});
    }
  }

  std::vector<Opening> openings;

 private:
  void scan_call(const Pattern& callee, std::span<const Pattern> arguments) {
    if (const auto* named = callee.form == Form::name ? names_.pattern(callee.text) : nullptr) {
      if (!scanned_.insert(named).second) return;
      scan_patterns({&named->body, 1});
      scan_guards(named->guards);
    } else if (const std::optional<OperatorName> op = names_.op(callee)) {
      add(*op, "");
      scan_arguments(*op, *op->dialect->newest_named(op->name), arguments);
    }
  }

  void scan_arguments(const OperatorName& op, const ir::Schema& schema, std::span<const Pattern> arguments) {
    std::set<std::string_view> given;
    std::size_t position = 0;
    for (const Pattern& argument : arguments) {
      if (argument.form == Form::labelled) {
        given.insert(argument.text);
        if (schema.argument(argument.text) != nullptr ? !is_literal(argument[0]) : argument[0].form == Form::optional)
          add_argument(op, schema, argument.text);
      } else if (argument.form == Form::spread) {
        for (; position < schema.inputs.size(); ++position) {
          if (schema.inputs[position].arity == ir::Arity::optional) add(op, schema.inputs[position].name);
        }
      } else if (argument.form != Form::rest && position < schema.inputs.size()) {
        const ir::Port& port = schema.inputs[position++];
        given.insert(port.name);
        if (argument.form == Form::optional && port.arity == ir::Arity::optional) add(op, port.name);
      }
    }
    if (std::ranges::count(arguments, Form::rest, &Pattern::form) == 0) return;
    for (const ir::AttributeSchema& declared :
         std::array{std::span(schema.attributes), std::span(schema.implied)} | std::views::join) {
      if (!given.contains(declared.name)) add_argument(op, schema, declared.name);
    }
  }

  void add_argument(const OperatorName& op, const ir::Schema& schema, const std::string& name) {
    const ir::AttributeSchema* declared = schema.argument(name);
    if (declared == nullptr || (declared->type != ir::AttributeType::graph && !has_one_choice(declared->choices)))
      add(op, name);
  }

  void add(const OperatorName& op, const std::string& argument) {
    const auto is_it = [&](const Opening& opening) { return opening.op == op && opening.argument == argument; };
    if (std::ranges::none_of(openings, is_it)) openings.push_back({op, argument});
  }

  const Names& names_;
  std::set<const grammar::syntax::Pattern*> scanned_;
};

/// 0 where it is absent or has its default. Of an input that holds data, only its presence counts. Sizes that are read
/// off an operand, as a window is off its weights, can vary only with it, and so count by the largest.
std::uint64_t value_of(const ir::Graph& graph, ir::OperatorId id, const std::string& argument) {
  const ir::Schema& schema = *graph.kind_of(id).schema;
  const ir::AttributeSchema* declared = schema.attribute(argument);
  const std::optional<ir::AttributeValue> fallback =
      declared != nullptr && declared->computed_default ? declared->computed_default(graph, id) : std::nullopt;
  const ir::AttributeValue* given = ir::find(graph.attributes(id), argument);
  if (given != nullptr && !(fallback && ir::identical(*fallback, *given))) return hash_of(graph, *given);
  if (fallback) {
    const auto* sizes = std::get_if<Extents>(&*fallback);
    const bool are_axes = declared->meaning == ir::Meaning::axes || declared->meaning == ir::Meaning::permutation;
    return sizes == nullptr || sizes->empty() || are_axes ? 0 : std::max<std::int64_t>(std::ranges::max(*sizes) - 1, 0);
  }
  const std::optional<std::size_t> position = schema.input_position(argument);
  if (!position || graph.input(id, *position) == ir::OperandId::none) return 0;
  const Tensor* constant = graph.constant(graph.input(id, *position));
  const ir::Port& port = schema.inputs[*position];
  const bool is_setting = port.is_attribute_elsewhere || port.meaning != ir::Meaning::data;
  return constant != nullptr && is_setting ? ir::hash_bytes(constant->bytes()) : 1;
}

}  // namespace

Variety::Variety(const Subject& subject) {
  Scanner scanner(subject.names);
  scanner.scan_patterns(subject.syntax->roots);
  scanner.scan_guards(subject.syntax->guards);
  for (Opening& opening : scanner.openings) {
    const ir::AttributeSchema* declared =
        opening.op.dialect->newest_named(opening.op.name)->attribute(opening.argument);
    const bool is_word = declared != nullptr && declared->type == ir::AttributeType::string;
    records_.push_back({std::move(opening), is_word ? declared->choices.strings.size() : 0});
  }
}

Variety::Values Variety::values_in(const Instance& instance, const Realisation& built) const {
  Values values;
  for (std::size_t at = 0; at < records_.size(); ++at) {
    const Opening& opening = records_[at].opening;
    const bool is_tracked = records_[at].listed > 0 || records_[at].is_unvaried();
    for (std::size_t node = 0; is_tracked && node < instance.nodes.size(); ++node) {
      if (instance.nodes[node].is(opening.op))
        values.emplace_back(at, value_of(built.graph, built.operators[node], opening.argument));
    }
  }
  return values;
}

void Variety::record(const Values& values, Fate fate) {
  for (const auto& [at, value] : values) {
    std::set<std::uint64_t>& seen = records_[at].values.at(ir::index(fate));
    if (seen.size() < 2 || records_[at].listed > 0) seen.insert(value);
  }
}

std::vector<Opening> Variety::all() const {
  std::vector<Opening> openings(records_.size());
  std::ranges::transform(records_, openings.begin(), &Record::opening);
  return openings;
}

std::vector<Opening> Variety::unvaried() const {
  return unvaried_and([](const Record& /*record*/) { return true; });
}

std::vector<Opening> Variety::unchecked() const {
  return unvaried_and([](const Record& record) {
    return record.has_another(Fate::unevaluated) ||
           (!record.opening.argument.empty() && !record.has_another(Fate::harmless));
  });
}

std::vector<Opening> Variety::unvaried_and(bool (*is_wanted)(const Record&)) const {
  std::vector<Opening> openings;
  for (const Record& record : records_) {
    const bool counts = record.opening.argument.empty() || !record.under(Fate::compared).empty();
    if (record.is_unvaried() && counts && is_wanted(record)) openings.push_back(record.opening);
  }
  return openings;
}

std::string to_string(const Opening& opening) {
  return opening.argument.empty() ? opening.op.name : opening.op.name + '.' + opening.argument;
}

}  // namespace regraft::verify
