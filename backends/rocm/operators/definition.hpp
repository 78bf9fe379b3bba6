// What each operator means to the kernel generator: one element of its result, as an expression of its position.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "backends/rocm/loops/indices.hpp"
#include "dialects/onnx/operators/call.hpp"

namespace regraft::rocm {

using ir::Extents;

/// Requires a known rank.
Shape shape_of(ir::Graph& graph, ir::OperandId value);
Size count_of(ir::Graph& graph, ir::OperandId value);
/// Whether inference has found every element, as of a Shape. Kernels then take the value from the sizes, and its
/// operator does not run.
bool is_made_of_sizes(const ir::Graph& graph, ir::OperandId value);
/// A number that is another in each run of a session, and in each iteration of a loop.
Size run_number(ir::Dimensions& dimensions);

/// How an operator reads its inputs, which decides what it may be fused with. Each is a trait, such as `fuses_as_view`,
/// that rules/onnx/fusion.rules explains. The order is that of growing cost.
enum class FusionRole : std::uint8_t {
  reshape,
  view,
  spread,
  gather,
  conversion,
  elementwise,
  reduction,
  window,
  product,
  attention
};

/// Throws if no trait gives the operator one.
FusionRole role_of(const ir::Schema& schema);

struct Definition;

/// One result of one operator, all of whose ranks are known.
class Operation : public onnx::operators::Call {
 public:
  Operation(ir::Graph& graph, ir::OperandId result)
      : Call(graph, graph.producer(result)), result_(result), shape_(shape_of(graph, result)) {}

  [[nodiscard]] FusionRole role() const { return role_of(*graph().kind_of(id()).schema); }
  [[nodiscard]] ir::OperandId result() const { return result_; }
  /// It must have one.
  [[nodiscard]] const Definition& definition() const;
  /// Which of its operator's results this is.
  [[nodiscard]] std::uint32_t output() const { return index(result_) - index(graph().output(id())); }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] ElementType element() const { return graph().type(result_).element; }
  [[nodiscard]] Shape shape(std::size_t input) const { return shape_of(editable_graph(), graph().input(id(), input)); }
  [[nodiscard]] ElementType element(std::size_t input) const { return type(input).element; }
  [[nodiscard]] Size size(ir::Dim dim) const { return {dim, shapes()}; }

 private:
  ir::OperandId result_;
  Shape shape_;
};

/// What a loop combines at each of its steps.
using Term = std::function<Expr(Expr step)>;

/// The kernel that is being built, as definitions see it.
class Context {
 public:
  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  Context(Context&&) = delete;
  Context& operator=(Context&&) = delete;
  virtual ~Context() = default;

  /// The element of a value at a row-major position.
  virtual Expr element(ir::OperandId value, Expr at) = 0;
  /// The same, as an operation reads it.
  virtual Expr input(const Operation& reader, std::size_t position, Expr at) {
    return element(reader.graph().input(reader.id(), position), at);
  }
  /// The element of a tensor that is known while compiling.
  virtual Expr lookup(const ir::Tensor& tensor, Expr at) = 0;
  /// An index that was read from a tensor, made safe. The run fails if it was out of range.
  virtual Expr checked(Expr index, Size extent) = 0;
  /// Combines `count` terms into the result at `at`. `identity` must leave any term as it is.
  virtual Expr combine(const std::string& combiner, Expr identity, Size count, Expr at, const Term& term) = 0;
};

/// An operation within a kernel.
class Site : public Operation {
 public:
  Site(Operation operation, Context& kernel, Expressions& expressions)
      : Operation(std::move(operation)), context(kernel), table(expressions) {}

  [[nodiscard]] Expr read(std::size_t input, Expr at) const { return context.input(*this, input, at); }
  [[nodiscard]] Expr read(std::size_t input, std::span<const Expr> at) const {
    return read(input, position(table, at, shape(input)));
  }
  /// The element that NumPy broadcasting puts at a position of the result.
  [[nodiscard]] Expr broadcast(std::size_t input, Expr at) const {
    return read(input, broadcast_position(at, shape(), shape(input)));
  }
  static Expr broadcast_position(Expr at, std::span<const Size> to, std::span<const Size> from);

  Context& context;
  Expressions& table;
};

/// The elements that go into each result of a reduction.
struct Reduced {
  Size count = 1;
  bool adjacent = true;
};

/// A result laid out as `[batch, rows, columns]`, each element of it a sum of `depth` products.
struct Product {
  /// An element of an operand. `side` is the row of the left one, or the column of the right one.
  using Operand = std::function<Expr(const Site&, Expr batch, Expr side, Expr depth)>;

  Size batch = 1;
  Size rows = 1;
  Size columns = 1;
  Size depth = 1;
  Operand left;
  Operand right;
  float scale = 1;                ///< Applied to each sum before it is rounded.
  bool windows = false;           ///< The right operand is made of windows on the first input.
  bool weights_are_left = false;  ///< The left operand is the second input, as in a convolution.
  /// The batch is this many images, which have the same left operands, by their groups.
  Size images = 1;
  /// Whether the depth runs through enough channels in a row that an image is best stored with its channels last.
  bool walks_channels = false;
  /// What makes the second input adjacent along the depth.
  Swap weight_order;

  /// The element of the result for a finished sum.
  [[nodiscard]] Expr finish(Expr total, ElementType type) const;
};

/// Which rows get weights of 0 in place of NaN: none, those whose scores are all minus infinity, or any.
enum class Zeroed : std::uint8_t { none, hidden, nan };

/// The product of a softmax and some values. Its left operand gives the scores, and its depth counts the keys.
struct Attention : Product {
  Size period = 1;  ///< Row `r` sees the first `r % period + reach` keys.
  Size reach = 0;
  bool is_causal = false;
  Zeroed zeroed = Zeroed::none;
};

/// Its functions throw an `Error` with the reason if they meet a form of the operator that they do not cover.
struct Definition {
  std::function<Expr(const Site&, Expr at)> element;  ///< Attention has none, since only whole tiles of it are made.
  std::function<Reduced(const Operation&)> reduced;   ///< Of a reduction.
  std::function<Product(const Operation&)> product;   ///< Of a product.
  std::function<Attention(const Operation&)> attention;
  bool expands = false;  ///< Its result would take several times the memory of its inputs, and so is not to be stored.
  bool needs_only_types = false;  ///< It reads no element of its inputs.
};

/// By the name that rules use: `Add`, `rocm.OneHot`.
using Definitions = std::map<std::string, Definition, std::less<>>;

void define_elementwise(Definitions& definitions);
void define_views(Definitions& definitions);
void define_gathers(Definitions& definitions);
void define_reductions(Definitions& definitions);
void define_windows(Definitions& definitions);
void define_products(Definitions& definitions);
void define_scatters(Definitions& definitions);
void define_grids(Definitions& definitions);
void define_fourier(Definitions& definitions);
void define_weights(Definitions& definitions);
void define_random(Definitions& definitions);

const Definitions& definitions();
/// Null for an operator that has no kernel.
const Definition* find_definition(const ir::Kind& kind);

/// What an input decides besides the elements of the result.
enum class Structure : std::uint8_t {
  none,
  sizes,    ///< Sizes, which may come from the run.
  offsets,  ///< The same, but negative values mean nothing special.
  form,     ///< What the kernel is like, so it must be a constant.
};
Structure structure_of(const ir::Graph& graph, ir::OperatorId id, std::size_t input);
/// Kernels never load such an input.
inline bool is_structural(const ir::Graph& graph, ir::OperatorId id, std::size_t input) {
  return structure_of(graph, id, input) != Structure::none;
}

}  // namespace regraft::rocm
