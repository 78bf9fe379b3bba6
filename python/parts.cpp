// The classes `Operator` and `Value`.
#include <fmt/format.h>
#include <nanobind/stl/string.h>

#include "engine/arguments.hpp"
#include "python/values.hpp"

namespace regraft::python {
namespace {

/// An attribute that no dialect declares. None for a subgraph.
nb::object undeclared(nb::handle graph, const ir::AttributeValue& held) {
  const auto convert = [&]<class T>(const auto& self, const T& value) -> nb::object {
    if constexpr (std::is_same_v<T, std::string>) {
      return text(value);
    } else if constexpr (std::is_same_v<T, ir::OpaqueAttribute>) {
      return nb::bytes(value.bytes.data(), value.bytes.size());
    } else if constexpr (std::is_same_v<T, ir::TensorId>) {
      return to_python(graph, value);
    } else if constexpr (std::is_arithmetic_v<T>) {
      return nb::cast(value);
    } else if constexpr (engine::Sequence<T> && !std::is_same_v<T, std::vector<ir::RegionId>>) {
      return list_of(value, [&](const auto& element) { return self(self, element); });
    } else {
      return nb::none();
    }
  };
  return std::visit([&](const auto& value) { return convert(convert, value); }, held);
}

nb::dict attributes(const Operator& op) {
  engine::Match m(op.graph());
  nb::dict all;
  for (const auto& [name, held] : m.graph.attributes(op.id)) all[text(name)] = undeclared(op.held, held);
  const ir::Schema* schema = m.graph.kind_of(op.id).schema;
  if (schema == nullptr) return all;
  for (const auto* declarations : {&schema->attributes, &schema->implied}) {
    for (const ir::AttributeSchema& declared : *declarations) {
      const engine::Value value = read_argument(m, op.id, declared);
      if (!m.failed() && !value.is_none()) all[text(declared.name)] = to_python(op.held, value);
    }
  }
  return all;
}

nb::object shape(const Value& value) {
  const ir::Graph& graph = value.graph();
  const ir::ShapeId id = graph.type(value.id).shape;
  if (!ir::Shapes::is_ranked(id)) return nb::none();
  return nb::tuple(list_of(graph.shapes().dims(id), [&](ir::Dim dim) { return to_python(value.held, dim); }));
}

nb::object producer(const Value& value) {
  const ir::Graph& graph = value.graph();
  const ir::OperatorId id = graph.producer(value.id);
  return graph[id].kind > ir::KindId::constant ? part(value.held, id) : nb::none();
}

nb::list readers(const Value& value) {
  const ir::Graph& graph = value.graph();
  std::set<ir::OperatorId> all;
  graph.for_each_reader(value.id, [&](ir::OperatorId reader) {
    if (graph[reader].kind != ir::KindId::output) all.insert(reader);
  });
  return parts(value.held, all);
}

template <class Id>
nb::class_<Part<Id>> bind_part(nb::module_& module, const char* name) {
  using Self = Part<Id>;
  return nb::class_<Self>(module, name, collected<Self>())
      .def_prop_ro("name", [](const Self& self) { return text(self.graph().name(self.id)); })
      .def("__hash__", [](const Self& self) { return ir::index(self.id); })
      .def(
          "__eq__", [](const Self& left, const Self& right) { return left.held.is(right.held) && left.id == right.id; },
          nb::is_operator());
}

}  // namespace

void bind_parts(nb::module_& module) {
  bind_part<ir::OperatorId>(module, "Operator")
      .def_prop_ro("kind", [](const Operator& op) { return text(op.graph().kind_of(op.id).name()); })
      .def_prop_ro("domain", [](const Operator& op) { return text(op.graph().kind_of(op.id).domain); })
      .def_prop_ro("inputs", [](const Operator& op) { return parts(op.held, op.graph().inputs(op.id)); })
      .def_prop_ro("outputs", [](const Operator& op) { return parts(op.held, op.graph().outputs(op.id)); })
      .def_prop_ro("attributes", attributes)
      .def_prop_ro("origin", [](const Operator& op) { return part(op.held, op.graph().origin(op.id)); })
      .def_prop_ro("is_live", [](const Operator& op) { return op.graph().is_live(op.id); })
      .def_prop_rw(
          "handle", [](const Operator& op) { return op.owner().held.attr("get")(ir::index(op.id)); },
          [](const Operator& op, nb::handle handle) { op.owner().held[nb::int_(ir::index(op.id))] = handle; },
          nb::for_setter(nb::arg().none()))
      .def("__repr__", [](const Operator& op) { return printable(fmt::format("<{}>", op.graph().describe(op.id))); });

  bind_part<ir::OperandId>(module, "Value")
      .def_prop_ro("dtype",
                   [](const Value& value) { return to_python(value.held, value.graph().type(value.id).element); })
      .def_prop_ro("shape", shape)
      .def_prop_ro("producer", producer)
      .def_prop_ro("readers", readers)
      .def_prop_ro("constant",
                   [](const Value& value) {
                     const ir::Tensor* tensor = value.graph().constant(value.id);
                     return tensor != nullptr ? to_array(*tensor) : nb::none();
                   })
      .def("__repr__", [](const Value& value) {
        const ir::Graph& graph = value.graph();
        return printable(fmt::format("<{}: {}>", graph.name(value.id), graph.shapes().to_string(graph.type(value.id))));
      });
}

}  // namespace regraft::python
