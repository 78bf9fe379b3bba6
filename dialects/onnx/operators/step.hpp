// One evaluation of one operator: what a kernel reads, and where it leaves its results.
#pragma once

#include <string>

#include "dialects/onnx/operators/call.hpp"
#include "ir/evaluation/movement.hpp"
#include "ir/evaluation/refusal.hpp"

namespace regraft::onnx::operators {

using namespace eval;  // NOLINT(*-using-namespace): operators are written in its terms
using infer::Call;
using infer::require;

/// Turns tensors of any type into ones that can be moved, and back: narrow elements widen, and strings become numbers.
class Cells {
 public:
  Tensor encode(const Tensor& tensor);
  [[nodiscard]] Tensor decode(const Tensor& cells, ElementType type) const;

 private:
  std::vector<std::string> strings_{""};
};

/// Layers and reductions compute in double precision. Integers go the same way, and are refused if it could round them.
using Reals = Elements<double>;
inline constexpr double kExactIntegers = 0x1p53;
Reals to_reals(const Tensor& tensor);

class Step : public infer::Call {
 public:
  /// Throws unless inference has left every result with a type and a static shape.
  explicit Step(const infer::Call& call);

  [[nodiscard]] const Tensor& input(std::size_t position) const;
  [[nodiscard]] const Extents& input_shape(std::size_t position) const { return input(position).shape(); }
  Tensor cells(std::size_t position) { return cells_.encode(input(position)); }
  [[nodiscard]] Reals input_reals(std::size_t position) const { return to_reals(input(position)); }
  /// An input broadcast to a shape, with `fallback` for one that is absent.
  [[nodiscard]] Reals spread(std::size_t position, const Extents& shape, std::optional<double> fallback = {}) const;
  /// The only element of an input.
  [[nodiscard]] double number(std::size_t position, std::optional<double> fallback = {}) const;
  [[nodiscard]] Extents indices(std::size_t position) const;

  [[nodiscard]] const Extents& shape(std::size_t result = 0) const { return shapes_[result]; }
  [[nodiscard]] std::int64_t size() const { return ir::element_count(shape()); }
  [[nodiscard]] ElementType element(std::size_t result = 0) const { return results()[result].element; }
  [[nodiscard]] bool has_elements() const;

  /// Converts the elements, or cells, to the result's type, and gives them its shape.
  void give(const Tensor& tensor, std::size_t result = 0);
  template <class T>
  void give(std::vector<T> values, std::size_t result = 0) {
    give(flat_tensor(std::move(values)), result);
  }
  std::vector<Tensor> take_results();

 private:
  Cells cells_;
  std::vector<Extents> shapes_;
  std::vector<Tensor> tensors_;
};

/// Throws if a floating-point element is NaN or outside the range of an integer type, or of exact doubles.
void require_in_range(const Tensor& tensor, ElementType integer_type, double most = kExactIntegers);
/// Puts `stand_in` in the place of each floating-point element that an integer type cannot hold.
Tensor replace_out_of_range(const Tensor& tensor, ElementType integer_type, double stand_in);
/// Counts a negative index from the end. Throws if it is out of range.
std::int64_t normalize_index(std::int64_t index, std::int64_t size);

}  // namespace regraft::onnx::operators
