#include "verify/instance.hpp"

#include <fmt/ranges.h>

#include <numeric>
#include <utility>

#include "engine/arguments.hpp"
#include "engine/print.hpp"
#include "ir/editor.hpp"
#include "verify/advisor.hpp"
#include "verify/subgraphs.hpp"
#include <regraft/engine/build.hpp>
#include <regraft/ir/inference.hpp>
#include <regraft/support/error.hpp>

namespace regraft::verify {
namespace {

using engine::Role;
using engine::Value;
using ir::OperandId;
using ir::OperatorId;

std::string numbered(std::string_view letters, std::size_t number) {
  const char letter = letters[number % letters.size()];
  return number < letters.size() ? std::string(1, letter) : fmt::format("{}{}", letter, number / letters.size());
}

std::string input_name(std::size_t number) { return numbered("xyzw", number); }

class Realiser {
 public:
  Realiser(const Instance& instance, Realisation& made)
      : instance_(instance), made_(made), graph_(made.graph), m_(graph_) {
    m_.builds_verbatim = true;
  }

  bool run() {
    for (const Node& node : instance_.nodes) {
      const OperatorId id = node.is_leaf() ? graph_.producer(add_leaf(node)) : add_operator(node);
      if (id == OperatorId::none) return false;
      made_.operators.push_back(id);
    }
    std::vector<OperandId> outputs;
    for (const Use use : instance_.outputs) {
      if (!expose(use, outputs)) return false;
    }
    if (has_stray_arguments(instance_, made_)) return false;
    std::vector<std::string> names;
    while (names.size() < outputs.size()) names.push_back(fmt::format("output{}", names.size()));
    graph_.set_outputs(std::move(names), outputs);
    return true;
  }

 private:
  [[nodiscard]] OperandId operand(Use use) const { return graph_.output(made_.operators[use.node], use.output); }

  bool expose(Use use, std::vector<OperandId>& outputs) {
    const OperandId value = operand(use);
    if (graph_.type(value).container != ir::Container::sequence) {
      outputs.push_back(value);
      return true;
    }
    const ir::Dialect& dialect = *instance_.nodes[use.node].dialect;
    const std::span<const SequenceReader> readers = advisor_of(dialect).sequence_readers();
    for (const auto& [name, position] : readers) {
      const OperatorId reader = add(engine::kind_named(graph_, dialect, name),
                                    {{Role::input, value}, {Role::input, position ? Value{*position} : Value{}}});
      if (reader == OperatorId::none) return false;
      outputs.push_back(graph_.output(reader));
    }
    return !readers.empty();
  }

  OperandId add_leaf(const Node& node) {
    if (node.is_argument && !node.is_input) return add_argument(node, graph_);
    if (!node.is_input) return graph_.add_constant(graph_.tensors().intern(node.value));
    std::vector<ir::Dim> dims(node.value.shape().begin(), node.value.shape().end());
    for (const auto& [axis, number] : node.symbols) {
      if (axis >= dims.size() || number == 0) continue;
      const std::size_t symbol = symbols_.emplace(std::pair(dims[axis].value(), number), symbols_.size()).first->second;
      dims[axis] = graph_.shapes().symbol(numbered("nmk", symbol));
    }
    const ir::ShapeId shape = node.hides_rank ? ir::ShapeId::none : graph_.shapes().intern(dims);
    return graph_.add_input(input_name(graph_[ir::RegionId::root].inputs.size()),
                            {.element = node.hides_type ? ElementType::unknown : node.value.type(), .shape = shape});
  }

  /// A constant input, for a version that takes it as an attribute.
  Value as_attribute(const Tensor& tensor, ir::AttributeType type) {
    if (type == ir::AttributeType::integers) return pack(m_, tensor.integers());
    if (tensor.size() != 1) return m_.fail<Value>("");
    return type == ir::AttributeType::real ? Value{tensor.number(0)} : Value{tensor.integer(0)};
  }

  void add_inputs(const Node& node, const ir::Schema& schema, std::vector<engine::Argument>& arguments) {
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
      const Use use = node.inputs[position];
      const ir::Port* port = ir::port_at(node.schema->inputs, position);
      const ir::AttributeSchema* attribute = port != nullptr ? schema.attribute(port->name) : nullptr;
      const Tensor* constant = use ? graph_.constant(operand(use)) : nullptr;
      if (attribute != nullptr && constant != nullptr && ir::info(constant->type()).precision > 0) {
        arguments.push_back({Role::named, as_attribute(*constant, attribute->type), attribute->name});
      } else {
        arguments.push_back({Role::input, use ? Value{operand(use)} : Value{}});
      }
    }
  }

  OperatorId add_operator(const Node& node) {
    const ir::KindId kind = engine::kind_named(graph_, *node.dialect, node.schema->name);
    if (graph_[kind].schema == nullptr) return OperatorId::none;
    std::vector<engine::Argument> arguments{{Role::outputs, Value{std::ssize(node.results)}}};
    add_inputs(node, *graph_[kind].schema, arguments);
    for (const auto& [name, setting] : node.attributes) {
      const ir::AttributeSchema* declared = node.schema->argument(name);
      if (declared == nullptr) return OperatorId::none;
      const auto* tensor = std::get_if<Tensor>(&setting);
      arguments.push_back({Role::named,
                           tensor != nullptr ? Value{graph_.tensors().intern(*tensor)}
                                             : to_value(m_, std::get<ir::AttributeValue>(setting), declared->type),
                           name});
    }
    for (const auto& [name, subgraph] : node.branches) {
      const OperatorId results = enclose(instance_, subgraph, made_);
      if (results == OperatorId::none) return OperatorId::none;
      arguments.push_back({Role::named, results, name});
    }
    return add(kind, arguments);
  }

  OperatorId add(ir::KindId kind, const std::vector<engine::Argument>& arguments) {
    const std::uint32_t first = graph_.operator_limit();
    const OperatorId id = build(m_, kind, arguments);
    if (m_.failed() || id == OperatorId::none || !ir::infer(graph_, id).valid || is_too_large(id))
      return OperatorId::none;
    for (std::uint32_t staged = first; staged < graph_.operator_limit(); ++staged) {
      if (!graph_.is_live(OperatorId{staged})) ir::Editor(graph_).link(OperatorId{staged}, staged);
    }
    made_.meets_conditions &= ir::meets_conditions(graph_, id);
    if (!ir::accepts_types(graph_, id)) {
      made_.has_allowed_types = false;
      note_foreign_types(id, &ir::Schema::inputs, graph_.inputs(id));
      note_foreign_types(id, &ir::Schema::outputs, graph_.outputs(id));
    }
    return id;
  }

  void note_foreign_types(OperatorId id, std::vector<ir::Port> ir::Schema::* ports, const auto& values) {
    const ir::Schema& schema = *graph_.kind_of(id).schema;
    std::size_t position = 0;
    for (const OperandId value : values) {
      const ir::Port* port = ir::port_at(schema.*ports, position++);
      if (value == OperandId::none || port == nullptr || port->type_variable < 0) continue;
      const ElementType type = graph_.type(value).element;
      if (type != ElementType::unknown && !schema.type_variables[port->type_variable].allowed.contains(type))
        made_.foreign_types.insert(type);
    }
  }

  [[nodiscard]] bool is_too_large(OperatorId id) const {
    return std::ranges::any_of(graph_.outputs(id), [&](OperandId result) {
      if (!ir::Shapes::is_ranked(graph_.type(result).shape)) return false;
      double count = 1;
      for (const ir::Dim dim : graph_.shapes().dims(graph_.type(result).shape))
        count *= std::max(static_cast<double>(dim.value()), 1.0);
      return count > kMostElements;
    });
  }

  const Instance& instance_;
  Realisation& made_;
  ir::Graph& graph_;
  engine::Match m_;
  std::map<std::pair<std::int64_t, int>, std::size_t> symbols_;
};

int version_of(const ir::Dialect& dialect, std::optional<int> wanted) {
  return wanted && *wanted >= advisor_of(dialect).oldest_version() ? std::min(*wanted, dialect.version)
                                                                   : dialect.version;
}

bool hides_something(const Node& node) {
  return node.is_input && (node.hides_rank || node.hides_type || !node.symbols.empty());
}

Node capture_input(const ir::Graph& graph, OperandId input, std::vector<ir::Dim>& symbols, Random& random) {
  const ir::Type& type = graph.type(input);
  Node node{.is_input = true,
            .hides_rank = !ir::Shapes::is_ranked(type.shape),
            .hides_type = type.element == ElementType::unknown};
  Extents shape = node.hides_rank ? Extents{2, 3} : Extents{};
  for (const ir::Dim dim : node.hides_rank ? std::span<const ir::Dim>{} : graph.shapes().dims(type.shape)) {
    if (!dim.is_static() && std::ranges::count(symbols, dim) == 0) symbols.push_back(dim);
    const auto symbol = static_cast<int>(std::ranges::find(symbols, dim) - symbols.begin());
    if (!dim.is_static()) node.symbols[shape.size()] = symbol + 1;
    shape.push_back(dim.is_static() ? dim.value() : 2 + (symbol % 2));
  }
  if (ir::element_count(shape) > kMostElements) throw Error("an input is too large");
  const ElementType element = type.element == ElementType::unknown ? ElementType::f32 : type.element;
  node.value =
      make_tensor(element, shape, ir::is_float(element) ? Style::normal : Style::ties, Fidelity::rounding, random);
  return node;
}

}  // namespace

void Node::reveal() {
  hides_rank = false;
  hides_type = false;
  symbols.clear();
}

void Node::set_input(std::size_t position, Use use) {
  inputs.resize(std::max(inputs.size(), position + 1));
  inputs[position] = use;
  while (!inputs.empty() && !inputs.back()) inputs.pop_back();
}

Use Instance::add(Node node) {
  nodes.push_back(std::move(node));
  return {static_cast<int>(nodes.size()) - 1};
}

ConcreteType Instance::layout(Use use) const {
  if (!use) return {};
  const Node& node = nodes[use.node];
  return node.is_leaf() ? ConcreteType{node.value.type(), node.value.shape()} : node.results[use.output];
}

bool Instance::set_result_shape(Node& op, const Extents& shape) {
  const std::vector<ir::Port>& ports = op.schema->inputs;
  if (const auto port = std::ranges::find(ports, ir::Meaning::shape, &ir::Port::meaning); port != ports.end()) {
    op.set_input(port - ports.begin(),
                 add({.value = Tensor::from_integers(ElementType::i64, {std::ssize(shape)}, shape)}));
    return true;
  }
  const auto declared = std::ranges::find(op.schema->attributes, ir::Meaning::shape, &ir::AttributeSchema::meaning);
  if (declared != op.schema->attributes.end()) op.attributes[declared->name] = ir::AttributeValue(shape);
  return declared != op.schema->attributes.end();
}

void Instance::tidy() {
  std::vector<Node> ordered;
  std::vector<int> places(nodes.size(), -1);
  const auto place = [&](const auto& self, Use& use) -> void {
    if (!use) return;
    if (places[use.node] < 0) {
      for (Use& input : nodes[use.node].inputs) self(self, input);
      for (auto& [name, subgraph] : nodes[use.node].branches) {
        for (Use& argument : subgraph.arguments) self(self, argument);
        for (Use& result : subgraph.results) self(self, result);
      }
      places[use.node] = static_cast<int>(ordered.size());
      ordered.push_back(std::move(nodes[use.node]));
    }
    use.node = places[use.node];
  };
  for (Use& output : outputs) place(place, output);
  nodes = std::move(ordered);
}

bool Instance::decides_shape(std::size_t node) const {
  return std::ranges::any_of(nodes, [&](const Node& reader) {
    for (std::size_t position = 0; position < reader.inputs.size(); ++position) {
      const ir::Port* port = ir::port_at(reader.schema->inputs, position);
      if (std::cmp_equal(reader.inputs[position].node, node) && port != nullptr && port->meaning >= ir::Meaning::shape)
        return true;
    }
    return false;
  });
}

std::int64_t Instance::largest_value() const {
  double largest = 0;
  for (const Node& node : nodes) {
    largest = std::max(largest, static_cast<double>(node.value.size()));
    for (const ConcreteType& result : node.results)
      largest = std::max(
          largest, std::accumulate(result.shape.begin(), result.shape.end(), 1.0,
                                   [](double count, std::int64_t size) { return count * static_cast<double>(size); }));
  }
  return whole(largest);
}

std::int64_t Instance::element_count() const {
  std::int64_t count = 0;
  for (const Node& node : nodes) count += node.value.size();
  return count;
}

eval::Inputs Instance::samples() const {
  eval::Inputs inputs;
  for (const Node& node : nodes) {
    if (node.is_input) inputs.emplace(input_name(inputs.size()), node.value);
  }
  return inputs;
}

const ir::Schema* schema_at(const ir::Dialect& dialect, std::string_view name, std::optional<int> version) {
  const ir::Schema* newest = dialect.newest_named(name);
  if (newest == nullptr) return nullptr;
  const ir::Schema* schema = dialect.find(newest->spelling, version_of(dialect, version));
  return schema != nullptr && schema->name == name ? schema : nullptr;
}

std::optional<Realisation> realise(const Instance& instance, const std::shared_ptr<const ir::Dialects>& dialects,
                                   std::optional<std::size_t>* fault) {
  if (instance.element_count() > kMostElements) return std::nullopt;
  std::optional made(Realisation{ir::Graph(dialects)});
  for (const ir::Dialect& dialect : dialects->all()) {
    // One that only adds to a domain does not know which versions of it there are.
    if (dialects->of_domain(dialect.domain) == &dialect)
      made->graph.set_version(dialect.domain, version_of(dialect, instance.version));
  }
  if (!Realiser(instance, *made).run()) {
    if (fault != nullptr && made->operators.size() < instance.nodes.size()) *fault = made->operators.size();
    return std::nullopt;
  }
  if (std::ranges::none_of(instance.nodes, hides_something)) return made;
  // What the graph does not say must be valid too.
  Instance revealed = instance;
  for (Node& node : revealed.nodes) node.reveal();
  const std::optional<Realisation> concrete = realise(revealed, dialects, fault);
  if (!concrete) return std::nullopt;
  made->has_allowed_types &= concrete->has_allowed_types;
  made->meets_conditions = concrete->meets_conditions;
  made->foreign_types.insert(concrete->foreign_types);
  return made;
}

std::map<std::string, std::int64_t, std::less<>> symbol_sizes(const Instance& instance,
                                                              const Realisation& realisation) {
  const ir::Graph& graph = realisation.graph;
  std::map<std::string, std::int64_t, std::less<>> sizes;
  for (std::size_t at = 0; at < instance.nodes.size(); ++at) {
    const Node& node = instance.nodes[at];
    if (!node.is_input || node.hides_rank) continue;
    const std::span<const ir::Dim> dims =
        graph.shapes().dims(graph.type(graph.output(realisation.operators[at])).shape);
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      if (!dims[axis].is_static()) sizes.emplace(graph.shapes().symbol_name(dims[axis]), node.value.shape()[axis]);
    }
  }
  return sizes;
}

void annotate(Instance& instance, const Realisation& realisation) {
  const ir::Graph& graph = realisation.graph;
  const auto sizes = symbol_sizes(instance, realisation);
  const ir::Shapes::Sizes size_of = [&](std::string_view symbol) { return sizes.find(symbol)->second; };
  for (std::size_t at = 0; at < instance.nodes.size(); ++at) {
    Node& node = instance.nodes[at];
    for (std::uint32_t output = 0; output < node.results.size(); ++output) {
      const ir::Type& type = graph.type(graph.output(realisation.operators[at], output));
      ConcreteType& layout = node.results[output] = instance.layout(node.input(0));
      if (type.element != ElementType::unknown) layout.type = type.element;
      if (!ir::Shapes::is_ranked(type.shape)) continue;
      layout.shape.clear();
      for (const ir::Dim dim : graph.shapes().dims(type.shape)) {
        layout.shape.push_back(
            std::clamp<std::int64_t>(graph.shapes().evaluate(dim, size_of).value_or(2), 0, kMostElements));
      }
    }
  }
}

Instance capture(ir::Graph& graph, Random& random) {
  Instance instance;
  std::map<OperandId, Use> uses{{OperandId::none, {}}};
  std::vector<ir::Dim> symbols;
  for (const OperatorId id : graph.sorted()) {
    if (graph[id].kind == ir::KindId::output) continue;
    Node node{.dialect = graph.kind_of(id).dialect, .schema = graph.kind_of(id).schema};
    if (graph[id].kind == ir::KindId::input) node = capture_input(graph, graph.output(id), symbols, random);
    if (graph[id].region != ir::RegionId::root) node.is_argument = std::exchange(node.is_input, false);
    if (graph[id].kind == ir::KindId::constant) node.value = *graph.constant(graph.output(id));
    if (!node.is_leaf()) {
      node.results.resize(graph[id].output_count);
      for (const OperandId input : graph.inputs(id)) node.inputs.push_back(uses[input]);
      for (const auto& [name, value] : graph.attributes(id)) {
        if (const auto* region = std::get_if<ir::RegionId>(&value)) {
          for (const OperandId result : graph.outputs(*region)) node.branches[name].results.push_back(uses[result]);
          for (const OperandId input : graph[*region].inputs) node.branches[name].arguments.push_back(uses[input]);
          continue;
        }
        const auto* tensor = std::get_if<ir::TensorId>(&value);
        node.attributes.emplace(name, tensor != nullptr ? Setting{graph.tensors()[*tensor]} : Setting{value});
      }
    }
    Use use = instance.add(std::move(node));
    for (; use.output < graph[id].output_count; ++use.output) uses[graph.output(id, use.output)] = use;
  }
  for (const OperandId output : graph.outputs(ir::RegionId::root)) instance.outputs.push_back(uses[output]);
  instance.tidy();
  return instance;
}

std::string show_graph(ir::Graph& graph) {
  std::vector<std::string> inputs;
  for (const OperandId input : graph[ir::RegionId::root].inputs) {
    const ir::Type& type = graph.type(input);
    std::string text = type.element == ElementType::unknown ? "_" : std::string(ir::name(type.element));
    if (ir::Shapes::is_ranked(type.shape)) {
      const auto show = [&](ir::Dim dim) { return graph.shapes().to_string(dim); };
      text += fmt::format("[{}]", fmt::join(graph.shapes().dims(type.shape) | std::views::transform(show), ", "));
    }
    inputs.push_back(fmt::format("{}: {}", graph.name(input), text));
  }
  return fmt::format("({}) {}", fmt::join(inputs, ", "),
                     engine::show_outputs(graph, graph.outputs(ir::RegionId::root)));
}

}  // namespace regraft::verify
