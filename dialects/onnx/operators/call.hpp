// One use of an ONNX operator: its attributes, what is known of its inputs, and the types of its results.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ir/evaluation/strided_view.hpp"
#include <regraft/ir/graph.hpp>
#include <regraft/support/error.hpp>

namespace regraft::onnx::operators {

using eval::StridedView;
using ir::Container;
using ir::Dim;
using ir::ElementType;
using ir::Extents;
using ir::ShapeId;
using ir::Shapes;
using ir::Tensor;
using ir::Type;
using Dims = std::vector<Dim>;

/// Throws `Error` with the reason unless the condition holds.
void require(bool condition, const char* reason);
void require(bool condition, Error::Kind kind, const char* reason);
/// Counts a negative axis from the end. Throws if it is out of range.
std::size_t normalize_axis(std::int64_t axis, std::size_t rank);
/// The same for several, which must differ.
std::vector<std::size_t> normalize_axes(std::span<const std::int64_t> axes, std::size_t rank);
/// The integers from 0 up to `count`.
Extents first_integers(std::size_t count);
std::optional<Extents> static_values(std::span<const Dim> dims);

/// Every accessor throws `Error` if what it asks for is missing or of the wrong type.
class Call {
 public:
  /// With the types that the graph holds. One that is only read needs no `results`.
  Call(ir::Graph& graph, ir::OperatorId id, std::span<Type> results = {})
      : graph_(&graph), editable_(&graph), id_(id), shapes_(&graph.shapes()), results_(results) {}
  /// With the given values, whose types belong to `shapes`.
  Call(const ir::Graph& graph, ir::OperatorId id, Shapes& shapes, std::span<const Tensor* const> values,
       std::span<const Type> types, std::span<Type> results)
      : graph_(&graph), id_(id), shapes_(&shapes), values_(values), types_(types), results_(results) {}

  [[nodiscard]] const ir::Graph& graph() const { return *graph_; }
  /// For operators with subgraphs, whose types are inferred in place.
  [[nodiscard]] ir::Graph& editable_graph() const;
  [[nodiscard]] ir::OperatorId id() const { return id_; }
  [[nodiscard]] Shapes& shapes() const { return *shapes_; }
  /// The opset in which the operator last changed.
  [[nodiscard]] int since() const { return graph_->kind_of(id_).schema->since; }

  // Attributes: as spelled out, or else the schema's fixed default, or else the fallback. With no fallback, a version
  // that lacks the attribute has the default of the versions that have it.

  [[nodiscard]] bool spells(std::string_view name) const { return ir::find(graph_->attributes(id_), name) != nullptr; }
  [[nodiscard]] std::int64_t integer(std::string_view name, std::optional<std::int64_t> fallback = {}) const;
  [[nodiscard]] bool flag(std::string_view name) const { return integer(name, 0) != 0; }
  [[nodiscard]] float real(std::string_view name, std::optional<float> fallback = {}) const;
  [[nodiscard]] std::string_view text(std::string_view name, std::string_view fallback = {}) const;
  [[nodiscard]] Extents integers(std::string_view name, Extents fallback = {}) const;
  [[nodiscard]] std::vector<float> reals(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  /// Null if absent.
  [[nodiscard]] const Tensor* tensor(std::string_view name) const;
  [[nodiscard]] ir::RegionId region(std::string_view name) const;
  [[nodiscard]] ElementType element_type(std::string_view name, ElementType fallback) const;
  [[nodiscard]] std::size_t axis(std::size_t rank, std::optional<std::int64_t> fallback = {}) const {
    return normalize_axis(integer("axis", fallback), rank);
  }

  // Inputs.

  [[nodiscard]] std::size_t input_count() const { return (*graph_)[id_].input_count; }
  [[nodiscard]] bool has(std::size_t position) const { return graph_->input(id_, position) != ir::OperandId::none; }
  [[nodiscard]] const Type& type(std::size_t position) const {
    if (!has(position)) require(false, "an input is missing");
    return types_.empty() ? graph_->type(graph_->input(id_, position)) : types_[position];
  }
  [[nodiscard]] bool is_ranked(std::size_t position) const { return Shapes::is_ranked(type(position).shape); }
  [[nodiscard]] std::span<const Dim> dims(std::size_t position, std::size_t least_rank = 0) const;
  [[nodiscard]] Dims copy_dims(std::size_t position, std::size_t least_rank = 0) const;
  [[nodiscard]] std::size_t rank(std::size_t position) const { return dims(position).size(); }
  /// Null unless the whole value is known.
  [[nodiscard]] const Tensor* constant(std::size_t position) const;
  /// The elements of an integer input, known or not. Nothing if their number is unknown or large.
  [[nodiscard]] std::optional<Dims> elements(std::size_t position) const;
  /// The only element of an integer input, if it is known.
  [[nodiscard]] std::optional<Dim> scalar(std::size_t position) const;

  // Lists of integers that are an attribute in some versions and an input in others. One that is not given is empty.

  [[nodiscard]] bool is_given(std::string_view name, std::size_t position) const {
    return has(position) || spells(name);
  }
  [[nodiscard]] std::optional<Dims> list(std::string_view name, std::size_t position) const;
  [[nodiscard]] std::optional<Extents> static_list(std::string_view name, std::size_t position) const;

  // Results. Setting one that the operator does not have does nothing.

  [[nodiscard]] std::span<Type> results() const { return results_; }
  [[nodiscard]] bool wants(std::size_t result) const {
    return result < results_.size() && !(*graph_)[graph_->output(id_, result)].omitted;
  }
  [[nodiscard]] Dim unknown(std::size_t axis, std::size_t result = 0) const {
    return shapes_->unknown(graph_->output(id_, result), axis);
  }
  [[nodiscard]] Dim unknown_element(std::size_t position) const {
    return shapes_->unknown_element(graph_->output(id_), position);
  }
  /// An entry that is an unknown element stands for an unknown size.
  void set_shape(Dims dims, std::size_t result = 0);
  void set_rank(std::size_t rank, std::size_t result = 0) { set_shape(Dims(rank, undecided()), result); }
  void set_element(ElementType element, std::size_t result = 0);
  /// Whether the first result is small and has a static shape, so that its contents can be followed.
  [[nodiscard]] bool can_hold_contents() const;
  void set_contents(std::span<const Dim> contents);

  // Dimensions.

  /// What `set_shape` turns into the result's own unknown.
  [[nodiscard]] Dim undecided() const { return unknown_element(0); }
  [[nodiscard]] bool is_undecided(Dim dim) const { return shapes_->is_unknown_element(dim); }
  /// Of two sizes that a valid operator has equal, the more telling.
  Dim unify(Dim left, Dim right) const;  // NOLINT(modernize-use-nodiscard): also called for its check alone
  [[nodiscard]] Dims broadcast(std::span<const Dim> left, std::span<const Dim> right) const;
  [[nodiscard]] Dim divide(Dim dividend, Dim divisor) const;
  /// For a division that a valid operator leaves no remainder in.
  [[nodiscard]] Dim divide_evenly(Dim dividend, Dim divisor) const;
  [[nodiscard]] Dim divide_up(Dim dividend, std::int64_t divisor) const;

 private:
  template <class T>
  const T* attribute(std::string_view name, bool or_implied = false) const;

  const ir::Graph* graph_;
  ir::Graph* editable_ = nullptr;
  ir::OperatorId id_;
  Shapes* shapes_;
  std::span<const Tensor* const> values_;
  std::span<const Type> types_;
  std::span<Type> results_;
};

/// Throws if the first input is known not to have this axis.
void check_axis(const Call& call, std::int64_t axis);
/// The result has the shape of the first input.
void like_input(Call& call);
/// The same, for an operator with an `axis`.
void along_axis(Call& call);

}  // namespace regraft::onnx::operators
