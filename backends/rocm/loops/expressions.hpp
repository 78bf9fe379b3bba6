// What a kernel computes, as a graph of pure expressions over indices. Equal expressions are one node.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "backends/rocm/loops/sizes.hpp"
#include <regraft/ir/element_type.hpp>

namespace regraft::rocm {

using ir::ElementType;

class Expressions;
struct Node;

enum class BufferId : std::uint32_t {
  shared = UINT32_MAX - 1,  ///< A block's own memory.
  none = UINT32_MAX,
};

/// A node of some `Expressions`. An expression sorts after its operands.
class Expr {
 public:
  Expr() = default;
  explicit Expr(const Node& node) : node_(&node) {}

  const Node* operator->() const { return node_; }
  explicit operator bool() const { return node_ != nullptr; }
  friend bool operator==(Expr, Expr) = default;
  friend std::strong_ordering operator<=>(Expr left, Expr right);

 private:
  const Node* node_ = nullptr;
};

enum class Form : std::uint8_t {
  coordinate,  ///< An index that the launch fixes for each thread. `text` computes it.
  variable,    ///< What a loop or a function binds. `text` names it, and `numbers[0]` is its `Loop`.
  sum,         ///< The index `numbers[0] * operands[0] + ... + numbers.back()`. A size has this form.
  quotient,    ///< `operands[0] / numbers[0]`, of an index that is never negative.
  remainder,   ///< `operands[0] % numbers[0]`, likewise.
  literal,     ///< `text`.
  address,     ///< The start of the buffer `numbers[0]`, of the node's type. Where `numbers[1]` is 0, so is any offset.
  load,        ///< `operands[0][operands[1]]`.
  pack,        ///< The same, for `numbers[0]` adjacent elements at once.
  element,     ///< The element of a pack at a lane.
  call,        ///< The function `text` of the operands.
  reduction,   ///< `operands[0]`, combined by `text` with `operands[1]` at every value of the remaining operands.
};

enum class Loop : std::uint8_t {
  serial,
  unrolled,
  lanes,  ///< Unrolled, and where it walks adjacent elements they are read or written at once.
};

/// The values that an index can take, both ends included.
struct Range {
  Size low;
  Size high;
};

struct Node {
  Form form = Form::literal;
  ElementType type = ElementType::unknown;
  std::string text;
  std::vector<Expr> operands;
  std::vector<Size> numbers;
  Range range;

  // Derived from the above.
  Expressions* table = nullptr;
  std::uint32_t order = 0;
  std::vector<Expr> variables;  ///< The coordinates and free variables that it depends on, sorted.
  bool reads_memory = false;

  [[nodiscard]] bool depends_on(Expr variable) const { return std::ranges::binary_search(variables, variable); }
  /// The same for all threads, though perhaps not known while compiling.
  [[nodiscard]] bool is_constant() const { return form == Form::sum && operands.empty(); }
  [[nodiscard]] bool is_loop(Loop loop) const { return form == Form::variable && numbers[0] == static_cast<int>(loop); }
  /// Whether a variable is one of `Expressions::parameter`, and so has no extent.
  [[nodiscard]] bool holds_data() const { return form == Form::variable && numbers.size() == 1; }
  /// Of an address.
  [[nodiscard]] BufferId buffer() const { return static_cast<BufferId>(numbers[0].fixed()); }
  /// Of a coordinate or a variable.
  [[nodiscard]] Size extent() const { return range.high + 1; }
};

inline std::strong_ordering operator<=>(Expr left, Expr right) { return left->order <=> right->order; }

/// Owns the nodes of one kernel.
class Expressions {
 public:
  /// Unless `trusts_bounds`, an index that depends on a variable size has 32 bits however large that may get, and the
  /// program must check that it fits.
  explicit Expressions(bool trusts_bounds = false) : trusts_bounds_(trusts_bounds) {}
  Expressions(const Expressions&) = delete;
  Expressions& operator=(const Expressions&) = delete;
  Expressions(Expressions&&) = delete;
  Expressions& operator=(Expressions&&) = delete;
  ~Expressions() = default;

  Expr intern(Node node);

  /// The narrowest type in which an index with this range is computed.
  [[nodiscard]] ElementType index_type(Range range) const;

  /// What a kernel needs of its sizes, and what is wrong otherwise.
  struct Limit {
    Size size;
    Size most;
    std::string reason;
  };
  /// Throws the reason if it can never hold.
  void require(const Limit& limit);
  void require_equal(Size left, Size right, const std::string& reason);
  [[nodiscard]] const std::vector<Limit>& limits() const { return limits_; }

  Expr index(Size value);
  /// These two are the constant 0 if `extent` is 1.
  Expr coordinate(std::string code, Size extent);
  Expr variable(std::string name, Size extent, Loop loop = Loop::serial);
  /// A variable that holds data.
  Expr parameter(std::string name, ElementType type);

  /// A narrow `type` must hold the value exactly.
  Expr number(ElementType type, double value);
  Expr integer(ElementType type, std::int64_t value);
  Expr truth(bool value) { return integer(ElementType::boolean, value ? 1 : 0); }
  Expr address(BufferId buffer, ElementType type, Size presence = 1);

 private:
  using Key = std::tuple<Form, ElementType, std::vector<Expr>, std::vector<std::pair<std::uint64_t, std::int64_t>>,
                         std::string>;
  bool trusts_bounds_;
  std::vector<Limit> limits_;
  std::map<Key, Node> nodes_;
};

/// f32 for a narrow float, and otherwise the type itself.
ElementType compute_type(ElementType type);

Expr call(std::string function, ElementType type, std::vector<Expr> arguments);
/// A call whose result has the type of its first argument.
Expr apply(std::string function, std::vector<Expr> arguments);
Expr cast(Expr value, ElementType type, bool saturate = true);
inline Expr widen(Expr value) { return cast(value, compute_type(value->type)); }
/// Rounds a result of arithmetic. Of the 8-bit floats, those that have no infinity saturate.
Expr narrow(Expr value, ElementType type);

Expr select(Expr condition, Expr when_true, Expr when_false);
struct Selection {
  Expr condition;
  Expr when_true;
  Expr when_false;
};
/// The parts of what `select` made.
std::optional<Selection> selection_of(Expr value);
Expr both(Expr left, Expr right);
Expr load(Expr address, Expr offset);
/// Of a pack, or of a parameter that holds one.
Expr element_at(Expr pack, Expr lane);
/// Variables of extent 1, being constants, are left out.
Expr reduce(std::string combiner, Expr initial, Expr term, const std::vector<Expr>& variables);

/// All that the roots are made of, operands first.
std::vector<Expr> reachable(std::vector<Expr> roots);

}  // namespace regraft::rocm
