#include "python/values.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "engine/activation.hpp"

namespace regraft::python {
namespace {

using grammar::Base;
using Bytes = nb::ndarray<nb::numpy, const std::uint8_t, nb::ndim<1>, nb::c_contig>;

/// NumPy has no C interface to the narrow types, so that side is written in Python.
template <class... Arguments>
nb::object arrays(const char* function, const Arguments&... arguments) {
  return call(or_sleep([] { return nb::module_::import_("regraft._arrays"); }).attr(function), arguments...);
}

ir::Tensor to_tensor(nb::handle array, bool copies) {
  const nb::object encoded = arrays("encode", array, copies);
  const ir::ElementType type = element_type(nb::cast<std::string_view>(encoded[0]));
  auto shape = nb::cast<ir::Extents>(encoded[1]);
  const nb::object data = encoded[2];
  if (type == ir::ElementType::string) {
    std::vector<std::string> strings;
    for (const nb::handle element : data) {
      const auto bytes = nb::cast<nb::bytes>(element);
      strings.emplace_back(bytes.c_str(), bytes.size());
    }
    return {std::move(shape), std::move(strings)};
  }
  const auto bytes = nb::cast<Bytes>(data, false);
  return {type, std::move(shape), std::as_bytes(std::span(bytes.data(), bytes.size())), share(data)};
}

template <class T>
std::optional<engine::Value> as(nb::handle object, bool is_fit = true) {
  T value{};
  return is_fit && nb::try_cast(object, value) ? std::optional<engine::Value>(value) : std::nullopt;
}

template <class Id>
std::optional<engine::Value> as_part(const engine::Match& m, nb::handle object) {
  if (!nb::isinstance<Part<Id>>(object)) return std::nullopt;
  const auto& given = nb::cast<const Part<Id>&>(object);
  if (&given.graph() != &m.graph) throw Error("{} belongs to another graph", nb::repr(object).c_str());
  return given.id;
}

std::optional<engine::Value> from_text(engine::Match& m, std::string_view word, Base base) {
  switch (base) {
    case Base::string: return m.arena.copy(word);
    case Base::dtype: return element_type(word);
    case Base::dim: return word.empty() ? std::nullopt : std::optional<engine::Value>(m.graph.shapes().symbol(word));
    case Base::kind: return find_kind(m.graph, word);
    default: return std::nullopt;
  }
}

std::optional<engine::Value> to_scalar(engine::Match& m, nb::handle object, Base base) {
  if (nb::isinstance<nb::str>(object)) return from_text(m, bytes_of(object), base);
  const bool is_integer = PyIndex_Check(object.ptr()) != 0;
  switch (base) {
    case Base::boolean: return static_cast<bool>(nb::bool_(object));
    case Base::integer: return as<engine::Int>(object, is_integer);
    case Base::real: return as<engine::Float>(object);
    case Base::dim: {
      const std::optional<engine::Value> size = as<engine::Int>(object, is_integer);
      return size ? std::optional<engine::Value>(ir::Dim(std::get<engine::Int>(*size))) : std::nullopt;
    }
    case Base::dtype: return element_type(nb::cast<std::string_view>(arrays("type_name", object)));
    case Base::value: return as_part<ir::OperandId>(m, object);
    case Base::op: return as_part<ir::OperatorId>(m, object);
    case Base::tensor: return m.graph.tensors().intern(copy_array(object));
    default: return std::nullopt;
  }
}

bool is_list(nb::handle object) { return nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object); }

struct ToPython {
  nb::object operator()(engine::Nothing /*none*/) const { return nb::none(); }
  nb::object operator()(const engine::Rest& /*rest*/) const { return nb::none(); }
  nb::object operator()(engine::String string) const { return text(string); }
  nb::object operator()(ir::OperandId id) const { return part(graph, id); }
  nb::object operator()(ir::OperatorId id) const { return part(graph, id); }
  nb::object operator()(ir::KindId id) const { return text(whole[id].name()); }
  nb::object operator()(ir::TensorId id) const { return to_array(whole.tensors()[id]); }
  nb::object operator()(ir::ElementType type) const {
    return type == ir::ElementType::unknown ? nb::none() : (*this)(ir::name(type));
  }
  nb::object operator()(ir::Dim dim) const {
    if (dim.is_static()) return nb::int_(dim.value());
    const std::string_view symbol = whole.shapes().symbol_name(dim);
    return symbol.empty() ? nb::none() : (*this)(symbol);
  }
  nb::object operator()(engine::ValueList list) const {
    return list_of(std::span(list.first, list.size),
                   [&](const engine::Value& value) { return to_python(graph, value); });
  }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  nb::object operator()(Number number) const {
    return nb::cast(number);
  }

  nb::handle graph;
  const ir::Graph& whole;
};

}  // namespace

std::shared_ptr<const void> share(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* kept) {
            const Gil gil;
            nb::handle(kept).dec_ref();
          }};
}

nb::object to_array(const ir::Tensor& tensor) {
  const auto decode = [&](nb::handle data) { return arrays("decode", ir::name(tensor.type()), tensor.shape(), data); };
  if (tensor.type() == ir::ElementType::string) return decode(list_of(tensor.strings(), text));
  const nb::capsule owner(new ir::Tensor(tensor), [](void* kept) noexcept { delete static_cast<ir::Tensor*>(kept); });
  return decode(Bytes(tensor.bytes().data(), {tensor.bytes().size()}, owner).cast(nb::rv_policy::reference));
}

nb::dict to_arrays(std::span<const std::string> names, std::span<const ir::Tensor> tensors) {
  nb::dict named;
  for (std::size_t at = 0; at < tensors.size(); ++at) named[text(names[at])] = call(to_array(tensors[at]).attr("copy"));
  return named;
}

ir::Tensor copy_array(nb::handle array) { return to_tensor(array, true); }

std::map<std::string, ir::Tensor> to_tensors(const nb::dict& arrays, bool copies) {
  std::map<std::string, ir::Tensor> tensors;
  for (const auto [name, array] : arrays) tensors[bytes_of(name)] = to_tensor(array, copies);
  return tensors;
}

nb::object to_python(nb::handle graph, const engine::Value& value) {
  return std::visit(ToPython{graph, nb::inst_ptr<Graph>(graph)->read()}, value);
}

std::optional<engine::Value> to_value(engine::Match& m, nb::handle object, grammar::Type type) {
  if (object.is_none()) return type.is_nullable() ? std::optional(engine::Value{}) : std::nullopt;
  if (!type.is_list()) return to_scalar(m, object, type.base);
  if (nb::isinstance<nb::str>(object) || !nb::isinstance<nb::iterable>(object)) return std::nullopt;
  std::vector<engine::Value> elements;
  for (const nb::handle element : object) {
    const std::optional<engine::Value> value = to_value(m, element, type.element());
    if (!value) return std::nullopt;
    elements.push_back(*value);
  }
  const engine::Value list = pack(m, elements);
  return m.is_failing() ? std::nullopt : std::optional(list);
}

grammar::Type type_of(nb::handle object) {
  const auto of_element = [](nb::handle element) {
    if (element.is_none() || nb::isinstance<Value>(element)) return grammar::kValue;
    if (nb::isinstance<nb::bool_>(element)) return grammar::kBool;
    if (nb::isinstance<nb::int_>(element)) return grammar::kInt;
    if (nb::isinstance<nb::float_>(element)) return grammar::kFloat;
    return nb::isinstance<nb::str>(element) ? grammar::kString : grammar::kTensor;
  };
  constexpr std::uint8_t kMostAxes = 32;
  std::uint8_t depth = 0;
  std::vector<nb::object> level{nb::borrow(object)};
  for (; !level.empty() && std::ranges::all_of(level, is_list); ++depth) {
    if (depth == kMostAxes) throw Error("lists may nest at most {} deep", kMostAxes);
    for (const nb::object& list : std::exchange(level, {})) {
      for (const nb::handle element : list) level.push_back(nb::borrow(element));
    }
  }
  std::set<Base> bases;
  for (const nb::object& element : level) bases.insert(of_element(element).base);
  if (bases.contains(Base::tensor)) return grammar::kTensor;
  return {bases.empty() ? Base::integer : *bases.rbegin(), depth};  // The widest comes last.
}

ir::ElementType element_type(std::string_view name) {
  const std::optional<ir::ElementType> type = ir::element_type_named(name);
  if (!type) throw Error("`{}` is not an element type, such as f32, i64 or bool", name);
  return *type;
}

ir::KindId find_kind(ir::Graph& graph, std::string_view name, std::span<const std::string> preferred) {
  for (const std::string& dialect_name : preferred) {
    const ir::Dialect& dialect = *graph.dialects()->named(dialect_name);
    if (dialect.newest_named(name) != nullptr) return engine::kind_named(graph, dialect, name);
  }
  return engine::kind_named(graph, name);
}

}  // namespace regraft::python
