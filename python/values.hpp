// Between Python's objects and the values and tensors of the rule language.
#pragma once

#include "python/graph.hpp"

namespace regraft::python {

/// Keeps an object alive, and may be dropped without the GIL.
std::shared_ptr<const void> share(nb::handle object);

/// A read-only view, where NumPy can hold the elements as they are.
nb::object to_array(const ir::Tensor& tensor);
/// Arrays of the caller's own, by name.
nb::dict to_arrays(std::span<const std::string> names, std::span<const ir::Tensor> tensors);
/// A copy of whatever `numpy.asarray` takes.
ir::Tensor copy_array(nb::handle array);
/// Without copies they are views, which are good for the length of one call.
std::map<std::string, ir::Tensor> to_tensors(const nb::dict& arrays, bool copies);

nb::object to_python(nb::handle graph, const engine::Value& value);
/// Nothing if the object is not of that type.
std::optional<engine::Value> to_value(engine::Match& m, nb::handle object, grammar::Type type);
/// The type that an object has by itself.
grammar::Type type_of(nb::handle object);

/// These throw on a name that means nothing. An operator is looked for in the `preferred` dialects, or else in all.
ir::ElementType element_type(std::string_view name);
ir::KindId find_kind(ir::Graph& graph, std::string_view name, std::span<const std::string> preferred = {});

}  // namespace regraft::python
