// Builds graphs, with the engine's own builder, so that an operator is written as it is on the right of a rule.
#include <fmt/ranges.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "engine/arguments.hpp"
#include "ir/editor.hpp"
#include "python/values.hpp"
#include <regraft/engine/build.hpp>
#include <regraft/ir/inference.hpp>

namespace regraft::python {
namespace {

using Self = nb::pointer_and_handle<Graph>;
using ir::AttributeType;

/// Each attribute that rules can write, and its type there.
constexpr auto kAttributeTypes = std::to_array<std::pair<AttributeType, grammar::Type>>({
    {AttributeType::integer, grammar::kInt},
    {AttributeType::real, grammar::kFloat},
    {AttributeType::string, grammar::kString},
    {AttributeType::boolean, grammar::kBool},
    {AttributeType::element_type, grammar::kDtype},
    {AttributeType::tensor, grammar::kTensor},
    {AttributeType::integers, grammar::kInt.list()},
    {AttributeType::reals, grammar::kFloat.list()},
    {AttributeType::strings, grammar::kString.list()},
});
using TypeRow = decltype(kAttributeTypes)::value_type;

/// One addition to a graph, which leaves no trace unless it is finished.
class Addition {
 public:
  explicit Addition(Graph& graph) : m(graph.change().graph()), first_(m.graph.operator_limit()) {
    if (m.graph[ir::RegionId::root].output != ir::OperatorId::none)
      throw Error("the graph has its outputs, so only rules can change it");
    m.builds_verbatim = true;
    m.reason.emplace();
  }
  Addition(const Addition&) = delete;
  Addition& operator=(const Addition&) = delete;
  ~Addition() {
    if (!is_finished_) ir::Editor(m.graph).discard_staged(first_);
  }

  void finish() {
    is_finished_ = true;
    for (std::uint32_t at = first_; at < m.graph.operator_limit(); ++at) {
      if (!m.graph.is_live(ir::OperatorId{at})) ir::Editor(m.graph).link(ir::OperatorId{at}, at);
      for (const ir::OperandId value : m.graph.outputs(ir::OperatorId{at})) {
        if (m.graph.name(value).empty())
          m.graph.set_name(value, m.graph.add_name(fmt::format("t{}", ir::index(value))));
      }
    }
  }

  engine::Value convert(nb::handle object, grammar::Type type, std::string_view what) {
    const std::optional<engine::Value> value = to_value(m, object, type);
    if (value) return *value;
    throw nb::type_error(fmt::format("{} must be {}, not {}", what, to_string(type), nb::repr(object).c_str()).c_str());
  }

  /// A value, or what stands for a constant.
  engine::Value input(nb::handle object) {
    const grammar::Type type = type_of(object);
    const bool is_numeric = type.base < grammar::Base::string || type == grammar::kTensor;
    return convert(object, is_numeric ? type : grammar::kValue, "an input");
  }

  std::vector<ir::OperandId> values(nb::handle objects) {
    const auto all = unpack<engine::List<ir::OperandId>>(m, convert(objects, grammar::kValue.list(), "these"));
    return {all.begin(), all.end()};
  }

  void set_type(ir::OperandId value, ir::Type type, nb::handle shape) {
    if (!shape.is_none()) type.shape = intern(value, shape);
    m.graph.set_type(value, type);
  }

  /// From an element type and a shape for each.
  void set_types(ir::OperatorId id, const nb::sequence& types) {
    if (nb::len(types) > m.graph[id].output_count) throw Error("there are more types than outputs");
    for (std::uint32_t at = 0; at < nb::len(types); ++at)
      set_type(m.graph.output(id, at), {element(types[at][0])}, types[at][1]);
  }

  ir::ElementType element(nb::handle dtype) {
    return unpack<ir::ElementType>(m, convert(dtype, grammar::kDtype.nullable(), "an element type"));
  }

  engine::Match m;

 private:
  ir::ShapeId intern(ir::OperandId value, nb::handle shape) {
    std::vector<ir::Dim> dims;
    for (const nb::handle size : shape) {
      dims.push_back(size.is_none() ? m.graph.shapes().unknown(value, dims.size())
                                    : std::get<ir::Dim>(convert(size, grammar::kDim, "a size")));
      if (dims.back().is_static() && dims.back().value() < 0) throw Error("a size is negative; None is an unknown one");
    }
    return m.graph.shapes().intern(dims);
  }

  std::uint32_t first_;
  bool is_finished_ = false;
};

Graph make_graph(const Rules& rules, int opset) {
  ir::Graph graph(rules.rules.book.dialects());
  const int newest = graph.dialects()->named("onnx")->version;
  if (opset < 7 || opset > newest) throw Error("the opset must be from 7 to {}", newest);
  graph.set_version("", opset);
  if (rules.for_pnnx) return {{pnnx::Model{std::move(graph)}}, rules};
  return {{onnx::Model{std::move(graph)}}, rules};
}

nb::object add_input(Self self, std::string_view name, nb::handle dtype, nb::handle shape) {
  Addition addition(*self.p);
  ir::Graph& graph = addition.m.graph;
  // An input cannot be taken back, so its type is settled first, on a stand-in with the same id.
  const ir::OperatorId stand_in = ir::Editor(graph).stage({ir::KindId::input});
  addition.set_type(graph.output(stand_in), {addition.element(dtype)}, shape);
  const ir::Type type = graph.type(graph.output(stand_in));
  ir::Editor(graph).discard_staged(ir::index(stand_in));
  const ir::OperandId value = graph.add_input(name, type);
  addition.finish();
  return part(self.h, value);
}

nb::object add_constant(Self self, nb::handle array) {
  Addition addition(*self.p);
  const ir::OperandId value =
      ir::Editor(addition.m.graph).stage_constant(addition.m.graph.tensors().intern(copy_array(array)));
  addition.finish();
  return part(self.h, value);
}

engine::Value named_argument(Addition& addition, const ir::Schema* schema, std::string_view name, nb::handle object) {
  if (schema != nullptr && schema->input_position(name)) return addition.input(object);
  const ir::AttributeSchema* declared = schema != nullptr ? schema->argument(name) : nullptr;
  if (declared == nullptr) return true;  // Whatever the value, the builder says why there is no place for it.
  const auto* row = std::ranges::find(kAttributeTypes, declared->type, &TypeRow::first);
  if (row == kAttributeTypes.end()) throw Error("`{}` of {} cannot be built from Python", name, schema->name);
  return addition.convert(object, row->second.nullable(), fmt::format("`{}` of {}", name, schema->name));
}

void require_valid(ir::Graph& graph, ir::OperatorId id, bool has_count) {
  const ir::Schema& schema = *graph.kind_of(id).schema;
  if (ir::infer(graph, id).valid && ir::accepts_types(graph, id) && ir::meets_conditions(graph, id)) return;
  const auto type = [&](ir::OperandId value) {
    return engine::present(value) ? graph.shapes().to_string(graph.type(value)) : "none";
  };
  const bool needs_count = !has_count && ir::port_at(schema.outputs, SIZE_MAX) != nullptr;
  throw Error("{} is not valid on ({}) with these attributes{}", schema.name,
              fmt::join(graph.inputs(id) | std::views::transform(type), ", "),
              needs_count ? " and one output; `add_operator` takes their number as `outputs`" : "");
}

nb::object add_operator(Self self, std::string_view name, const nb::sequence& inputs, const nb::dict& attributes,
                        std::optional<engine::Int> outputs, const nb::sequence& types, std::string_view own_name) {
  Addition addition(*self.p);
  engine::Match& m = addition.m;
  const ir::KindId kind = find_kind(m.graph, name, self.p->dialects());
  std::vector<engine::Argument> arguments;
  for (const nb::handle input : inputs) arguments.push_back({engine::Role::input, addition.input(input)});
  for (const auto [key, value] : attributes) {
    const std::string_view word = m.arena.copy(std::string_view(nb::str(key).c_str()));
    arguments.push_back({engine::Role::named, named_argument(addition, m.graph[kind].schema, word, value), word});
  }
  if (outputs) arguments.push_back({engine::Role::outputs, *outputs});
  const ir::OperatorId id = build(m, kind, arguments);
  if (m.failed()) throw Error(m.reason.value_or(""));
  addition.set_types(id, types);
  require_valid(m.graph, id, outputs.has_value());
  if (!own_name.empty()) m.graph.set_name(id, m.graph.add_name(own_name));
  addition.finish();
  return part(self.h, id);
}

ir::Attribute opaque_attribute(Addition& addition, nb::handle key, nb::handle object) {
  const std::string name = nb::str(key).c_str();
  const grammar::Type type = type_of(object);
  const auto* row = std::ranges::find(kAttributeTypes, type, &TypeRow::second);
  const auto held =
      row != kAttributeTypes.end() ? to_attribute(addition.convert(object, type, name), row->first) : std::nullopt;
  if (!held) throw nb::type_error(fmt::format("`{}` cannot be {}", name, nb::repr(object).c_str()).c_str());
  return {name, *held};
}

nb::object add_opaque(Self self, std::string_view domain, std::string_view name, const nb::sequence& inputs,
                      const nb::dict& attributes, const nb::sequence& types) {
  Addition addition(*self.p);
  ir::Graph& graph = addition.m.graph;
  const ir::KindId kind = graph.kind(domain, name);
  if (graph[kind].schema != nullptr) throw Error("a dialect declares `{}`, so it is not opaque", name);
  std::vector<ir::Attribute> held;
  for (const auto [key, value] : attributes) held.push_back(opaque_attribute(addition, key, value));
  const auto count = static_cast<std::uint32_t>(nb::len(types));
  const ir::OperatorId id =
      ir::Editor(graph).stage({kind, addition.values(inputs), graph.attribute_table().intern(held), count});
  addition.set_types(id, types);
  addition.finish();
  return part(self.h, id);
}

void set_outputs(Graph& graph, const nb::dict& outputs) {
  Addition addition(graph);
  const std::vector<ir::OperandId> values = addition.values(outputs.values());
  if (std::ranges::count(values, ir::OperandId::none) > 0) throw nb::type_error("an output cannot be None");
  addition.m.graph.set_outputs(nb::cast<std::vector<std::string>>(outputs.keys()), values);
  addition.finish();
}

}  // namespace

void bind_building(nb::module_& module) {
  nb::borrow<nb::class_<Graph>>(module.attr("Graph"))
      .def_static("empty", make_graph)
      .def("add_input", add_input, nb::arg(), nb::arg().none(), nb::arg().none())
      .def("add_constant", add_constant, nb::arg().none())
      .def("add_operator", add_operator, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def("add_opaque", add_opaque)
      .def("set_outputs", set_outputs);
}

}  // namespace regraft::python
