#include "dialects/onnx/operators/call.hpp"

#include <numeric>

#include <regraft/support/error.hpp>

namespace regraft::onnx::infer {
namespace {

/// Nothing unless the shape is static and small.
std::optional<std::int64_t> small_count(Shapes& shapes, ShapeId shape) {
  if (!Shapes::is_ranked(shape) || !std::ranges::all_of(shapes.dims(shape), &Dim::is_static)) return std::nullopt;
  const Dim count = shapes.product(shapes.dims(shape));
  if (!count.is_static() || count.value() < 0 || count.value() > ir::kMostContents) return std::nullopt;
  return count.value();
}

template <class T>
T or_fallback(const T* value, std::optional<T> fallback, std::string_view name) {
  if (value != nullptr) return *value;
  if (!fallback) throw Error("the attribute `{}` is missing", name);
  return *fallback;
}

}  // namespace

void require(bool condition, const char* reason) {
  if (!condition) throw Error(reason);
}

void require(bool condition, Error::Kind kind, const char* reason) {
  if (!condition) throw Error(kind, reason);
}

std::size_t normalize_axis(std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) throw Error("the axis {} is out of range for rank {}", axis, rank);
  return axis < 0 ? axis + count : axis;
}

std::vector<std::size_t> normalize_axes(std::span<const std::int64_t> axes, std::size_t rank) {
  std::vector<std::size_t> normalized;
  std::vector<bool> is_named(rank);
  for (const std::int64_t axis : axes) {
    normalized.push_back(normalize_axis(axis, rank));
    require(!is_named[normalized.back()], "an axis is named twice");
    is_named[normalized.back()] = true;
  }
  return normalized;
}

Extents first_integers(std::size_t count) {
  Extents values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

std::optional<Extents> static_values(std::span<const Dim> dims) {
  if (!std::ranges::all_of(dims, &Dim::is_static)) return std::nullopt;
  Extents values(dims.size());
  std::ranges::transform(dims, values.begin(), &Dim::value);
  return values;
}

ir::Graph& Call::editable_graph() const {
  require(editable_ != nullptr, "a subgraph cannot be run alone");
  return *editable_;
}

template <class T>
const T* Call::attribute(std::string_view name) const {
  const ir::AttributeValue* value = ir::find(graph_->attributes(id_), name);
  if (value == nullptr) {
    const ir::AttributeSchema* declared = graph_->kind_of(id_).schema->attribute(name);
    if (declared == nullptr || !declared->default_value) return nullptr;
    value = &*declared->default_value;
  }
  if (!std::holds_alternative<T>(*value)) throw Error("the attribute `{}` has the wrong type", name);
  return std::get_if<T>(value);
}

std::int64_t Call::integer(std::string_view name, std::optional<std::int64_t> fallback) const {
  return or_fallback(attribute<std::int64_t>(name), fallback, name);
}

float Call::real(std::string_view name, std::optional<float> fallback) const {
  return or_fallback(attribute<float>(name), fallback, name);
}

std::string_view Call::text(std::string_view name, std::string_view fallback) const {
  const auto* value = attribute<std::string>(name);
  return value == nullptr ? fallback : *value;
}

Extents Call::integers(std::string_view name, Extents fallback) const {
  const auto* value = attribute<Extents>(name);
  if (value == nullptr || value->empty()) return fallback;
  return *value;
}

std::vector<float> Call::reals(std::string_view name) const {
  const auto* value = attribute<std::vector<float>>(name);
  return value == nullptr ? std::vector<float>{} : *value;
}

std::vector<std::string> Call::texts(std::string_view name) const {
  const auto* value = attribute<std::vector<std::string>>(name);
  return value == nullptr ? std::vector<std::string>{} : *value;
}

const Tensor* Call::tensor(std::string_view name) const {
  const auto* value = attribute<ir::TensorId>(name);
  return value == nullptr ? nullptr : &graph_->tensors()[*value];
}

ir::RegionId Call::region(std::string_view name) const {
  const ir::RegionId region = or_fallback(attribute<ir::RegionId>(name), {}, name);
  require((*graph_)[region].output != ir::OperatorId::none, "a subgraph has no outputs");
  return region;
}

ElementType Call::element_type(std::string_view name, ElementType fallback) const {
  const std::int64_t number = integer(name, 0);
  return number == 0 ? fallback : ir::element_type_numbered(number);
}

std::span<const Dim> Call::dims(std::size_t position, std::size_t least_rank) const {
  require(is_ranked(position), "the rank of an input is unknown");
  const std::span<const Dim> sizes = shapes_->dims(type(position).shape);
  require(sizes.size() >= least_rank, "an input has too few axes");
  return sizes;
}

Dims Call::copy_dims(std::size_t position, std::size_t least_rank) const {
  const std::span<const Dim> sizes = dims(position, least_rank);
  return {sizes.begin(), sizes.end()};
}

const Tensor* Call::constant(std::size_t position) const {
  if (!has(position)) return nullptr;
  return values_.empty() ? graph_->constant(graph_->input(id_, position)) : values_[position];
}

std::optional<Dims> Call::elements(std::size_t position) const {
  const Type& known = type(position);
  if (known.contents != ShapeId::none) {
    return Dims(shapes_->dims(known.contents).begin(), shapes_->dims(known.contents).end());
  }
  const std::optional<std::int64_t> count = small_count(*shapes_, known.shape);
  if (!count) return std::nullopt;
  Dims unknowns(*count);
  for (std::size_t at = 0; at < unknowns.size(); ++at) {
    unknowns[at] = shapes_->unknown_element(graph_->input(id_, position), at);
  }
  return unknowns;
}

std::optional<Dim> Call::scalar(std::size_t position) const {
  const ShapeId contents = type(position).contents;
  if (contents == ShapeId::none) return std::nullopt;
  require(shapes_->dims(contents).size() == 1, "an input must have one element");
  const Dim value = shapes_->dims(contents).front();
  return is_undecided(value) ? std::nullopt : std::optional(value);
}

std::optional<Dims> Call::list(std::string_view name, std::size_t position) const {
  const Tensor* whole = constant(position);
  if (has(position) && whole == nullptr) return elements(position);
  require(whole == nullptr || ir::is_integer(whole->type()), "a list must hold integers");
  const Extents values = whole == nullptr ? integers(name) : whole->integers();
  return Dims(values.begin(), values.end());
}

std::optional<Extents> Call::static_list(std::string_view name, std::size_t position) const {
  const std::optional<Dims> values = list(name, position);
  return values ? static_values(*values) : std::nullopt;
}

void Call::set_shape(Dims dims, std::size_t result) {
  if (result >= results_.size()) return;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (is_undecided(dims[axis])) dims[axis] = unknown(axis, result);
    require(!dims[axis].is_static() || dims[axis].value() >= 0, "a result would have a negative size");
  }
  results_[result].shape = shapes_->intern(dims);
}

void Call::set_element(ElementType element, std::size_t result) {
  if (result < results_.size()) results_[result].element = element;
}

bool Call::can_hold_contents() const {
  const ElementType element = results_[0].element;
  return (ir::is_integer(element) || element == ElementType::boolean) && small_count(*shapes_, results_[0].shape);
}

void Call::set_contents(std::span<const Dim> contents) {
  if (!can_hold_contents() || small_count(*shapes_, results_[0].shape) != std::ssize(contents)) return;
  if (contents.empty() || !std::ranges::all_of(contents, [&](Dim dim) { return is_undecided(dim); })) {
    results_[0].contents = shapes_->intern(contents);
  }
}

Dim Call::unify(Dim left, Dim right) const {
  if (shapes_->proved_different(left, right)) {
    throw Error("the sizes {} and {} must be equal", shapes_->to_string(left), shapes_->to_string(right));
  }
  if (!is_undecided(left) && !is_undecided(right)) shapes_->assume({left, right});
  return shapes_->compare(left, right).value_or(right.is_static() ? right : left);
}

Dims Call::broadcast(std::span<const Dim> left, std::span<const Dim> right) const {
  const std::optional<ShapeId> both = shapes_->broadcast(shapes_->intern(left), shapes_->intern(right), {});
  if (!both) throw Error("the shapes do not broadcast");
  return {shapes_->dims(*both).begin(), shapes_->dims(*both).end()};
}

Dim Call::divide(Dim dividend, Dim divisor) const {
  const std::optional<Dim> quotient = shapes_->divide(dividend, divisor);
  if (!quotient) throw Error("a size is divided by 0");
  return *quotient;
}

Dim Call::divide_evenly(Dim dividend, Dim divisor) const {
  const Dim quotient = divide(dividend, divisor);
  if (dividend.is_static() && divisor.is_static() && shapes_->multiply(quotient, divisor) != dividend) {
    throw Error("{} is not a multiple of {}", dividend.value(), divisor.value());
  }
  if (!dividend.is_static() || !divisor.is_static()) shapes_->assume({shapes_->multiply(quotient, divisor), dividend});
  return quotient;
}

Dim Call::divide_up(Dim dividend, std::int64_t divisor) const {
  require(divisor > 0, "a step must be positive");
  return divide(shapes_->add(dividend, divisor - 1), divisor);
}

void check_axis(const Call& call, std::int64_t axis) {
  if (call.is_ranked(0)) normalize_axis(axis, call.rank(0));
}

void like_input(Call& call) { call.results()[0].shape = call.type(0).shape; }

void along_axis(Call& call) {
  like_input(call);
  check_axis(call, call.integer("axis"));
}

}  // namespace regraft::onnx::infer
