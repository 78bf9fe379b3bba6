#include "tools/c/data.hpp"

#include "engine/activation.hpp"
#include "ir/rank.hpp"
#include "support/overloaded.hpp"

namespace regraft::c {
namespace {

using grammar::Base;
using ir::AttributeType;

static_assert(ir::index(ir::OperandId::none) == REGRAFT_NO_ID && ir::index(ir::OperatorId::none) == REGRAFT_NO_ID);

template <class Id>
Id checked_id(std::int64_t id, std::uint32_t limit, std::string_view what) {
  if (id < 0 || id >= limit) throw Error("the graph has no {} {}", what, id);
  return Id{static_cast<std::uint32_t>(id)};
}

ir::Extents extents_of(const RegraftTensor& tensor) {
  if (tensor.rank > ir::kMostAxes) throw Error("a tensor may have at most {} axes", ir::kMostAxes);
  const std::span<const std::int64_t> shape = items_of(tensor.shape, tensor.rank, "a tensor's shape");
  return {shape.begin(), shape.end()};
}

RegraftDatum tagged(const RegraftDatum& datum, RegraftTag tag, std::string_view expected) {
  if (datum.tag != tag) throw Error("expected {}", expected);
  return datum;
}

std::int64_t integer_of(const RegraftDatum& datum) {
  return datum.tag == REGRAFT_BOOL ? std::int64_t{datum.integer != 0}
                                   : tagged(datum, REGRAFT_INT, "an integer").integer;
}

double real_of(const RegraftDatum& datum) {
  return datum.tag == REGRAFT_INT ? static_cast<double>(datum.integer) : tagged(datum, REGRAFT_FLOAT, "a float").real;
}

float single_of(const RegraftDatum& datum) { return static_cast<float>(real_of(datum)); }

std::string string_of(const RegraftDatum& datum) {
  return std::string(text_of(tagged(datum, REGRAFT_STRING, "a string").text, "a string"));
}

ir::TensorId tensor_of(const RegraftDatum& datum, ir::Graph& graph) {
  return graph.tensors().intern(copy_of(required(tagged(datum, REGRAFT_TENSOR, "a tensor").tensor, "a tensor")));
}

std::span<const RegraftDatum> list_of(const RegraftDatum& datum) {
  return items_of(tagged(datum, REGRAFT_LIST, "a list").items, datum.count, "a list");
}

template <class Convert>
auto vector_of(const RegraftDatum& datum, const Convert& convert) {
  std::vector<decltype(convert(datum))> items;
  std::ranges::transform(list_of(datum), std::back_inserter(items), convert);
  return items;
}

AttributeType natural_type(const RegraftDatum& datum) {
  switch (datum.tag) {
    case REGRAFT_FLOAT: return AttributeType::real;
    case REGRAFT_STRING: return AttributeType::string;
    case REGRAFT_DTYPE: return AttributeType::element_type;
    case REGRAFT_TENSOR: return AttributeType::tensor;
    case REGRAFT_REGION: return AttributeType::graph;
    case REGRAFT_LIST: {
      const RegraftTag first = list_of(datum).empty() ? REGRAFT_INT : datum.items->tag;
      return first == REGRAFT_FLOAT    ? AttributeType::reals
             : first == REGRAFT_STRING ? AttributeType::strings
                                       : AttributeType::integers;
    }
    default: return AttributeType::integer;
  }
}

ir::Dim dim_of(const RegraftDatum& datum, ir::Graph& graph) {
  if (datum.tag != REGRAFT_DIM) return integer_of(datum);
  return datum.integer >= 0 ? ir::Dim(datum.integer) : graph.shapes().symbol(text_of(datum.text, "a size's name"));
}

}  // namespace

ir::ElementType element_type(const char* name) {
  const std::optional<ir::ElementType> type = ir::element_type_named(text_of(name, "an element type"));
  if (!type) throw Error("`{}` is not an element type, such as f32, i64 or bool", name);
  return *type;
}

ir::Tensor view_of(const RegraftTensor& tensor) {
  const ir::ElementType type = element_type(tensor.type);
  if (type == ir::ElementType::string) throw Error("a tensor of strings cannot be given here");
  ir::Extents shape = extents_of(tensor);
  const std::size_t size = ir::byte_count(type, ir::element_count(shape));
  return {type, std::move(shape), items_of(static_cast<const std::byte*>(tensor.data), size, "a tensor's data"),
          nullptr};
}

ir::Tensor copy_of(const RegraftTensor& tensor) {
  if (tensor.is_on_device) throw Error("a graph's tensors must be on the host");
  if (element_type(tensor.type) != ir::ElementType::string) {
    const ir::Tensor view = view_of(tensor);
    return {view.type(), view.shape(), {view.bytes().begin(), view.bytes().end()}};
  }
  const ir::Extents shape = extents_of(tensor);
  std::vector<std::string> strings;
  for (const char* text :
       items_of(static_cast<const char* const*>(tensor.data), ir::element_count(shape), "a tensor's data"))
    strings.emplace_back(text_of(text, "a string"));
  return {shape, std::move(strings)};
}

ir::Type type_of(const RegraftType& type, ir::Graph& graph, ir::OperandId value) {
  ir::Type known{type.element == nullptr ? ir::ElementType::unknown : element_type(type.element)};
  if (type.rank < 0) return known;
  if (std::cmp_greater(type.rank, ir::kMostAxes)) throw Error("a tensor may have at most {} axes", ir::kMostAxes);
  std::vector<ir::Dim> dims;
  for (const std::int64_t size : items_of(type.shape, type.rank, "a type's shape")) {
    const char* name = type.names == nullptr ? nullptr : type.names[dims.size()];
    dims.push_back(size >= 0                          ? ir::Dim(size)
                   : name != nullptr && *name != '\0' ? graph.shapes().symbol(name)
                                                      : graph.shapes().unknown(value, dims.size()));
  }
  known.shape = graph.shapes().intern(dims);
  return known;
}

ir::AttributeValue attribute_of(const RegraftDatum& datum, const ir::AttributeSchema* declared, ir::Graph& graph) {
  switch (declared != nullptr && declared->type != AttributeType::opaque ? declared->type : natural_type(datum)) {
    case AttributeType::real: return single_of(datum);
    case AttributeType::string: return string_of(datum);
    case AttributeType::tensor: return tensor_of(datum, graph);
    case AttributeType::graph: return region_id(graph, tagged(datum, REGRAFT_REGION, "a subgraph").integer);
    case AttributeType::integers: return vector_of(datum, integer_of);
    case AttributeType::reals: return vector_of(datum, single_of);
    case AttributeType::strings: return vector_of(datum, string_of);
    default:
      return datum.tag == REGRAFT_DTYPE ? static_cast<std::int64_t>(element_type(datum.text)) : integer_of(datum);
  }
}

engine::Value value_of(const RegraftDatum& datum, grammar::Type type, engine::Match& m) {
  if (datum.tag == REGRAFT_NONE && type.is_nullable()) return {};
  if (type.is_list())
    return pack(m, vector_of(datum, [&](const RegraftDatum& item) { return value_of(item, type.element(), m); }));
  switch (type.base) {
    case Base::boolean: return integer_of(datum) != 0;
    case Base::integer: return integer_of(datum);
    case Base::real: return real_of(datum);
    case Base::string: return m.arena.copy(std::string_view(string_of(datum)));
    case Base::dtype: return element_type(tagged(datum, REGRAFT_DTYPE, "an element type").text);
    case Base::dim: return dim_of(datum, m.graph);
    case Base::value: return operand_id(m.graph, tagged(datum, REGRAFT_VALUE, "a value").integer);
    case Base::op: return operator_id(m.graph, tagged(datum, REGRAFT_OPERATOR, "an operator").integer);
    case Base::kind: return engine::kind_named(m.graph, text_of(tagged(datum, REGRAFT_KIND, "a kind").text, "a kind"));
    case Base::tensor: return tensor_of(datum, m.graph);
    default: throw Error("C cannot give {}", to_string(type));
  }
}

ir::OperatorId operator_id(const ir::Graph& graph, std::int64_t id) {
  return checked_id<ir::OperatorId>(id, graph.operator_limit(), "operator");
}

ir::OperandId operand_id(const ir::Graph& graph, std::int64_t id) {
  return checked_id<ir::OperandId>(id, graph.operand_limit(), "value");
}

ir::RegionId region_id(const ir::Graph& graph, std::int64_t id) {
  return checked_id<ir::RegionId>(id, graph.region_limit(), "region");
}

const char* Exporter::text(std::string_view view) {
  if (view.empty()) return "";
  const std::span<char> copy = arena_.make<char>(view.size() + 1);
  *std::ranges::copy(view, copy.begin()).out = '\0';
  return copy.data();
}

const RegraftTensor* Exporter::tensor(const ir::Tensor& held) {
  const void* data = held.bytes().data();
  if (held.type() == ir::ElementType::string)
    data = static_cast<const void*>(array(held.strings(), [](const std::string& item) { return item.c_str(); }));
  const RegraftTensor described{"", text(name(held.type())), held.shape().data(), held.shape().size(), data, false};
  return arena_.copy(std::span(&described, 1)).data();
}

RegraftType Exporter::type(const ir::Type& known) {
  RegraftType described{known.element == ir::ElementType::unknown ? nullptr : text(name(known.element)), -1};
  if (!ir::Shapes::is_ranked(known.shape)) return described;
  const std::span<const ir::Dim> dims = graph_.shapes().dims(known.shape);
  described.rank = std::ssize(dims);
  described.shape = array(dims, [&](ir::Dim dim) { return datum(dim).integer; });
  described.names = array(dims, [&](ir::Dim dim) { return datum(dim).text; });
  return described;
}

RegraftDatum Exporter::datum(const engine::Value& value) {
  const auto named = [&](RegraftTag tag, std::string_view name) {
    return RegraftDatum{.tag = tag, .text = text(name)};
  };
  return std::visit(
      Overloaded{
          [](engine::Nothing) { return RegraftDatum{}; },
          [](const engine::Rest&) { return RegraftDatum{}; },
          [](bool truth) { return RegraftDatum{REGRAFT_BOOL, truth ? 1 : 0}; },
          [](engine::Int number) { return RegraftDatum{REGRAFT_INT, number}; },
          [](engine::Float number) { return RegraftDatum{.tag = REGRAFT_FLOAT, .real = number}; },
          [&](engine::String string) { return named(REGRAFT_STRING, string); },
          [&](ir::ElementType type) { return named(REGRAFT_DTYPE, name(type)); },
          [&](ir::KindId kind) { return named(REGRAFT_KIND, graph_[kind].name()); },
          [](ir::OperandId id) { return RegraftDatum{REGRAFT_VALUE, ir::index(id)}; },
          [](ir::OperatorId id) { return RegraftDatum{REGRAFT_OPERATOR, ir::index(id)}; },
          [&](ir::TensorId id) { return RegraftDatum{.tag = REGRAFT_TENSOR, .tensor = tensor(graph_.tensors()[id])}; },
          [&](ir::Dim dim) {
            if (dim.is_static()) return RegraftDatum{REGRAFT_DIM, dim.value()};
            const std::string_view symbol = graph_.shapes().symbol_name(dim);
            return RegraftDatum{.tag = REGRAFT_DIM, .integer = -1, .text = symbol.empty() ? nullptr : text(symbol)};
          },
          [&](engine::ValueList list) {
            const auto convert = [&](const engine::Value& item) { return datum(item); };
            return RegraftDatum{.tag = REGRAFT_LIST, .items = array(value.elements(), convert), .count = list.size};
          },
      },
      value);
}

RegraftDatum Exporter::datum(const ir::AttributeValue& value, const ir::AttributeSchema* declared) {
  const AttributeType type = declared != nullptr ? declared->type : AttributeType::opaque;
  const Overloaded single{
      [&](std::int64_t number) {
        if (type == AttributeType::element_type) return datum(engine::Value(ir::element_type_numbered(number)));
        return RegraftDatum{type == AttributeType::boolean ? REGRAFT_BOOL : REGRAFT_INT, number};
      },
      [&](float number) { return datum(engine::Value(engine::Float{number})); },
      [&](const std::string& string) { return datum(engine::Value(engine::String(string))); },
      [&](ir::TensorId id) { return datum(engine::Value(id)); },
      [](ir::RegionId id) { return RegraftDatum{REGRAFT_REGION, ir::index(id)}; },
      [](const ir::OpaqueAttribute&) { return RegraftDatum{}; },
  };
  const auto list = [&]<class T>(const std::vector<T>& items) {
    return RegraftDatum{.tag = REGRAFT_LIST, .items = array(items, single), .count = items.size()};
  };
  return std::visit(Overloaded{single, list}, value);
}

}  // namespace regraft::c
