// Immutable tensors: views of a mapped file or of a shared buffer, cheap to copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <regraft/ir/element_type.hpp>
#include <regraft/ir/ids.hpp>
#include <regraft/ir/storage.hpp>

namespace regraft::ir {

using Extents = std::vector<std::int64_t>;

/// The product of the extents. Throws if one is negative or the product overflows.
std::int64_t element_count(std::span<const std::int64_t> extents);

/// The size of `count` packed elements.
std::size_t byte_count(ElementType type, std::int64_t count);

/// Row-major, little-endian, with elements under 8 bits packed as ONNX packs them.
class Tensor {
 public:
  Tensor() = default;
  /// A view of bytes that `owner` keeps alive. They need not be aligned. Throws if their number is wrong.
  Tensor(ElementType type, Extents shape, std::span<const std::byte> bytes, std::shared_ptr<const void> owner);
  Tensor(ElementType type, Extents shape, std::vector<std::byte> bytes);
  Tensor(Extents shape, std::vector<std::string> strings);

  /// Converts each value to `type`, rounding to nearest.
  static Tensor from_numbers(ElementType type, Extents shape, std::span<const double> values);
  static Tensor from_integers(ElementType type, Extents shape, std::span<const std::int64_t> values);

  /// One whose bytes `fill` computes when they are first read. A file writer calls `compute` instead, so that such
  /// tensors are never all in memory at once.
  static Tensor deferred(ElementType type, Extents shape, std::function<void(std::span<std::byte>)> fill);
  [[nodiscard]] bool is_deferred() const { return deferred_ != nullptr; }
  /// Writes the bytes of a deferred tensor to `target`, and keeps nothing.
  void compute(std::span<std::byte> target) const;

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] const Extents& shape() const { return shape_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  /// Empty for a tensor of strings.
  [[nodiscard]] std::span<const std::byte> bytes() const { return is_deferred() ? deferred_bytes() : bytes_; }
  [[nodiscard]] std::span<const std::string> strings() const;

  /// An element of any real type. `integer` truncates toward zero and clamps.
  [[nodiscard]] double number(std::int64_t at) const;
  [[nodiscard]] std::int64_t integer(std::int64_t at) const;
  [[nodiscard]] std::vector<std::int64_t> integers() const;
  [[nodiscard]] bool all_finite() const;

  /// The same elements under another shape, with nothing copied.
  [[nodiscard]] Tensor reshaped(Extents shape) const;

  /// Bit for bit: 0 and -0 differ, and a NaN equals itself.
  friend bool operator==(const Tensor& left, const Tensor& right);

 private:
  struct Deferred;

  [[nodiscard]] std::span<const std::byte> deferred_bytes() const;

  ElementType type_ = ElementType::unknown;
  Extents shape_;
  std::int64_t size_ = 0;
  std::span<const std::byte> bytes_;
  std::shared_ptr<const void> owner_;
  std::shared_ptr<Deferred> deferred_;
};

/// Gives equal tensors one id, and reads only a few pages of a large one to do so. A deferred one is not read at all.
class TensorTable {
 public:
  TensorId intern(Tensor tensor);
  /// Frees one that nothing will read again. Its id is never given out again.
  void release(TensorId id) { tensors_[index(id)] = Tensor(); }
  [[nodiscard]] std::uint32_t limit() const { return tensors_.size(); }
  const Tensor& operator[](TensorId id) const { return tensors_[index(id)]; }

 private:
  std::deque<Tensor> tensors_;
  InternTable by_sample_;
  InternTable by_contents_;  ///< Those whose sample another tensor had first.
};

}  // namespace regraft::ir
