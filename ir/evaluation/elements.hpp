// A tensor's elements as an array of a type that C++ computes with, and back.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <regraft/ir/tensor.hpp>
#include <regraft/support/error.hpp>

namespace regraft::eval {

using ir::ElementType;
using ir::Extents;
using ir::Tensor;

/// `ir::element_count`, which also throws if the evaluator would not make a tensor so large.
std::int64_t bounded_count(std::span<const std::int64_t> extents);

/// As `scalar::cast` does it, for every type but strings and complex numbers. To the same type, nothing is copied.
Tensor convert(const Tensor& tensor, ElementType type, bool saturate = true);
/// With elements under 8 bits widened, so that they can be moved. Throws for strings.
Tensor unpacked(const Tensor& tensor);
/// A copy, if the elements do not lie at multiples of their size, as those in a mapped file may not.
Tensor aligned(const Tensor& tensor);
/// The same bytes as another type.
Tensor reinterpret(const Tensor& tensor, ElementType type);

template <class T>
inline constexpr ElementType kTypeOf = ElementType::unknown;
// clang-format off
template <> inline constexpr ElementType kTypeOf<float> = ElementType::f32;
template <> inline constexpr ElementType kTypeOf<double> = ElementType::f64;
template <> inline constexpr ElementType kTypeOf<std::int64_t> = ElementType::i64;
template <> inline constexpr ElementType kTypeOf<std::uint64_t> = ElementType::u64;
template <> inline constexpr ElementType kTypeOf<std::uint8_t> = ElementType::u8;
// clang-format on

/// The elements of a tensor, converted to `T` if they are of another type.
template <class T>
class Elements : public std::span<const T> {
 public:
  explicit Elements(const Tensor& tensor) : tensor_(aligned(convert(tensor, kTypeOf<T>))) {
    // NOLINTNEXTLINE(*-reinterpret-cast)
    std::span<const T>::operator=(std::span(reinterpret_cast<const T*>(tensor_.bytes().data()), tensor_.size()));
  }

 private:
  Tensor tensor_;
};

/// Room for the elements of a tensor of any type but strings. It is not cleared, and a large one has huge pages.
class Buffer {
 public:
  Buffer(ElementType type, Extents shape);

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {reinterpret_cast<T*>(bytes_.data()), bytes_.size() / sizeof(T)};  // NOLINT(*-reinterpret-cast)
  }
  /// It shares the memory, so finish writing first.
  [[nodiscard]] Tensor tensor() const { return {type_, shape_, bytes_, owner_}; }

 private:
  ElementType type_;
  Extents shape_;
  std::span<std::byte> bytes_;
  std::shared_ptr<void> owner_;
};

/// Of one axis, with nothing copied.
template <class T>
Tensor flat_tensor(std::vector<T> values) {
  const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
  return {kTypeOf<T>, {std::ssize(*owner)}, std::as_bytes(std::span(*owner)), owner};
}

/// Calls `visitor.template operator()<T>()` with the one of four wide types that elements of `type` are computed in.
template <class Visitor>
void visit_wide(ElementType type, const Visitor& visitor) {
  const auto call = [&]<class T>(T) {
    if constexpr (requires { visitor.template operator()<T>(); }) {
      visitor.template operator()<T>();
    } else {
      throw Error("it is not defined for {}", ir::name(type));
    }
  };
  switch (ir::info(type).category) {
    case ir::Category::floating: return type == ElementType::f64 ? call(double{}) : call(float{});
    case ir::Category::signed_integer: return call(std::int64_t{});
    case ir::Category::boolean:
    case ir::Category::unsigned_integer: return call(std::uint64_t{});
    default: throw Error(Error::Kind::not_implemented, "it is not implemented for {}", ir::name(type));
  }
}

}  // namespace regraft::eval
