// Dialects: what operators exist, and how the engine reaches their schemas, inference and evaluation.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/attributes.hpp>
#include <regraft/ir/shapes.hpp>
#include <regraft/ir/tensor.hpp>

namespace regraft::eval {
class Walker;
}

namespace regraft::ir {

class Graph;

/// An operator that is neither `pure` nor `random` has effects: it keeps its place and is never removed.
enum class Trait : std::uint8_t {
  pure,                  ///< Its results depend on its inputs and attributes alone.
  random,                ///< It may be removed when unread, but never merged or folded.
  writes,                ///< It changes its inputs in place.
  view,                  ///< Its results may share memory with its inputs.
  commutative,           ///< With two inputs, swapping them gives the same bits.
  commutative_in_value,  ///< Swapping two inputs may change only the sign of a zero.
  elementwise,           ///< The result's shape is the broadcast of its inputs' shapes.
  same_shape,            ///< Every result has the shape of the first input.
  modal_outputs,         ///< What it computes depends on which optional outputs it has.
  vector_inputs,         ///< A number that became an input is a tensor of shape [1], not a scalar.
  unfolded,              ///< It stays even on constant inputs, since a runtime gives it a meaning of its own.
  calls_subgraph,        ///< It passes its inputs to its one subgraph, and returns that one's results.
  local_function,        ///< A file holds its subgraph as a function of the model, and the operator as a call of that.
};

inline constexpr auto kTraitNames = std::to_array<std::string_view>(
    {"pure", "random", "writes", "view", "commutative", "commutative_in_value", "elementwise", "same_shape",
     "modal_outputs", "vector_inputs", "unfolded", "calls_subgraph", "local_function"});

std::optional<Trait> trait_named(std::string_view name);

class Traits {
 public:
  [[nodiscard]] constexpr bool has(Trait trait) const { return ((bits_ >> index(trait)) & 1U) != 0; }
  constexpr void add(Trait trait) { bits_ |= 1U << index(trait); }
  constexpr void remove(Trait trait) { bits_ &= ~(1U << index(trait)); }

  friend bool operator==(Traits, Traits) = default;

 private:
  std::uint32_t bits_ = 0;
};

enum class Arity : std::uint8_t { one, optional, variadic };

/// What the numbers in an input or an attribute stand for, as `repeats is sizes;` declares.
enum class Meaning : std::uint8_t {
  data,
  indices,      ///< Positions to read or write. They have no bearing on a shape.
  dtype,        ///< The number of an element type.
  shape,        ///< That of the result. This and all that follow decide a shape, or the very form of the computation.
  sizes,        ///< Other sizes and counts.
  offsets,      ///< Bounds and amounts, which may be negative.
  axes,         ///< One axis of the first input, or several different ones.
  permutation,  ///< Of the axes of the first input.
  form,         ///< Anything else, such as steps or scales.
};

inline constexpr auto kMeaningNames = std::to_array<std::string_view>(
    {"data", "indices", "dtype", "shape", "sizes", "offsets", "axes", "permutation", "form"});

/// A declared input or output.
struct Port {
  std::string name;
  Arity arity = Arity::one;
  /// An index into `Schema::type_variables`: ports with the same one have the same element type. -1 leaves it free.
  int type_variable = -1;
  /// Another version of the operator takes this input as an attribute, so rules may treat it as one.
  bool is_attribute_elsewhere = false;
  Meaning meaning = Meaning::data;
};

struct TypeVariable {
  std::string name;
  ElementTypeSet allowed = ElementTypeSet::all();
  std::string attribute;  ///< The attribute that names the type, if one does: Cast's `to`.
};

enum class AttributeType : std::uint8_t {
  // clang-format off
  integer, real, string, boolean, element_type, tensor, graph, integers, reals, strings, opaque,
  // clang-format on
};

/// The values that an attribute, or each element of a list, may take. If both lists are empty, it may take any.
struct AllowedValues {
  /// Both ends included.
  struct Range {
    std::int64_t least = 0;
    std::int64_t most = 0;
  };

  std::vector<Range> integers;
  std::vector<std::string> strings;

  [[nodiscard]] bool allows(const AttributeValue& value) const;
};

struct AttributeSchema {
  std::string name;
  AttributeType type = AttributeType::integer;
  bool required = false;
  std::optional<AttributeValue> default_value;
  /// A default that depends on the operator, such as Transpose's `perm`. Nothing if too little is known.
  std::function<std::optional<AttributeValue>(const Graph&, OperatorId)> computed_default;
  AllowedValues choices;
  Meaning meaning = Meaning::data;
};

/// Refines the result types, which hold what the traits and type variables give. False if the operator is invalid.
using Infer = std::function<bool(Graph&, OperatorId, std::span<Type> results)>;
/// One tensor for each output, from one for each input (null where omitted). Throws `Error` if it cannot.
using Evaluate = std::function<std::vector<Tensor>(const Graph&, OperatorId, std::span<const Tensor* const> inputs)>;

/// One version of one operator.
struct Schema {
  std::string name;      ///< In rules. A version with another meaning has another name: `FlatSoftmax`.
  std::string spelling;  ///< In files: `Softmax`.
  std::string doc;
  std::uint64_t file = 0;  ///< A hash of the text that declares it.
  int since = 1;
  bool removed = false;  ///< The operator does not exist from this version on.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<AttributeSchema> attributes;
  /// The attributes of its other versions. Here each is the input of that name, or else is fixed at its default.
  std::vector<AttributeSchema> implied;
  std::vector<TypeVariable> type_variables;
  Traits traits;
  std::vector<std::string> tags;  ///< The traits that rule files declare.

  /// For a `random` operator that is pure in some uses, as Dropout is outside training.
  std::function<bool(const Graph&, OperatorId)> pure_if;
  /// What this version demands beyond its signature, such as how the shapes of its inputs relate. Rules build no other.
  std::function<bool(const Graph&, OperatorId)> valid_if;
  Infer infer;
  Evaluate evaluate;
  /// For regraft's own dialects: runs an operator on subgraphs or sequences, which `evaluate` cannot express.
  std::function<void(eval::Walker&, OperatorId)> walk;
  /// Stages the operators that define this one, and returns their results. Empty if that cannot be done.
  std::function<std::vector<OperandId>(Graph&, OperatorId)> body;

  [[nodiscard]] const AttributeSchema* attribute(std::string_view attribute_name) const;
  /// An attribute, implied or not.
  [[nodiscard]] const AttributeSchema* argument(std::string_view attribute_name) const;
  [[nodiscard]] std::optional<std::size_t> input_position(std::string_view input_name) const;
  [[nodiscard]] bool has_tag(std::string_view tag) const;
};

/// The port that covers a position, which for a variadic one is every position from its own on.
inline const Port* port_at(const std::vector<Port>& ports, std::size_t position) {
  if (position < ports.size()) return &ports[position];
  return !ports.empty() && ports.back().arity == Arity::variadic ? &ports.back() : nullptr;
}

/// What a part of the library that lies above the graph, such as the verifier, needs to know of one dialect.
class DialectInterface {
 public:
  DialectInterface() = default;
  DialectInterface(const DialectInterface&) = delete;
  DialectInterface& operator=(const DialectInterface&) = delete;
  DialectInterface(DialectInterface&&) = delete;
  DialectInterface& operator=(DialectInterface&&) = delete;
  virtual ~DialectInterface() = default;
};

struct Dialect {
  std::string name;       ///< In rules: `onnx`.
  std::string domain;     ///< In files: the empty string for ONNX's own operators.
  int version = 1;        ///< The newest known. A graph that asks for a later one has only unknown operators.
  bool internal = false;  ///< Its operators mean nothing outside this program, so they are never written to a model.
  /// Its results come with types that are trusted, and that stand wherever inference has nothing to say.
  bool annotated = false;
  /// It describes others' operators as far as they are known. A file's operator that does not fit is unknown, and in
  /// rules the operators of any other dialect come first.
  bool fallback = false;
  /// By spelling, then oldest first.
  std::map<std::string, std::vector<Schema>, std::less<>> operators;
  std::vector<std::shared_ptr<const DialectInterface>> interfaces;

  /// The schema in force at a version, if any.
  [[nodiscard]] const Schema* find(std::string_view spelling, int at_version) const;
  /// The newest schema that rules call by this name, if any.
  [[nodiscard]] const Schema* newest_named(std::string_view operator_name) const;
};

/// The dialects that some graphs share. Fill it before making them.
class Dialects {
 public:
  /// Throws if the name is taken, or if it cannot share its domain.
  Dialect& add(Dialect dialect);
  /// Makes every dialect of the domain hold at least up to this version.
  void raise_version(std::string_view domain, int version);

  [[nodiscard]] Dialect* named(std::string_view name);
  [[nodiscard]] const Dialect* named(std::string_view name) const;
  /// The first to have the domain.
  [[nodiscard]] const Dialect* of_domain(std::string_view domain) const;
  /// The last of the domain to declare the operator, or else the domain's own.
  [[nodiscard]] const Dialect* of_operator(std::string_view domain, std::string_view spelling) const;
  /// In the order added.
  [[nodiscard]] const std::deque<Dialect>& all() const { return dialects_; }

 private:
  std::deque<Dialect> dialects_;
};

}  // namespace regraft::ir
