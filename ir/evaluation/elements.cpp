#include "ir/evaluation/elements.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "ir/packing.hpp"
#include "ir/scalar/cast.hpp"
#include "ir/visit.hpp"

namespace regraft::eval {
namespace {

/// Conversion goes through a wide type, a block at a time, so there is no loop for each pair of types.
constexpr std::size_t kBlock = 1024;

template <class T>
using Wide = std::conditional_t<
    std::is_same_v<T, double>, double,
    std::conditional_t<std::is_same_v<T, float> || ir::NarrowFloat<T>, float,
                       std::conditional_t<std::is_same_v<T, std::uint64_t>, std::uint64_t, std::int64_t>>>;

template <class W>
using Load = void (*)(const std::byte*, std::span<W>);
template <class W>
using Store = void (*)(std::span<const W>, std::byte*, bool);

template <class T>
void load(const std::byte* source, std::span<Wide<T>> block) {
  for (std::size_t at = 0; at < block.size(); ++at) {
    if constexpr (std::is_same_v<T, bool>) {
      block[at] = source[at] == std::byte{} ? 0 : 1;
    } else {
      T value;
      std::memcpy(&value, source + (at * sizeof(T)), sizeof(T));
      block[at] = ir::widen(value);  // NOLINT(*-signed-char-misuse,cert-str34-c): i8 is a number
    }
  }
}

template <class T, class W>
void store(std::span<const W> block, std::byte* target, bool saturate) {
  for (std::size_t at = 0; at < block.size(); ++at) {
    const T value = scalar::cast<T>(block[at], saturate);
    std::memcpy(target + (at * sizeof(T)), &value, sizeof(T));
  }
}

void unpack(const std::byte* source, unsigned bits, std::span<std::byte> target) {
  for (std::size_t at = 0; at < target.size(); ++at) target[at] = ir::read_packed(source, at, bits);
}

void pack(std::span<const std::byte> source, unsigned bits, std::byte* target) {
  std::fill_n(target, ((source.size() * bits) + 7) / 8, std::byte{});
  for (std::size_t at = 0; at < source.size(); ++at) ir::write_packed(target, at, bits, source[at]);
}

template <class W>
Tensor convert_through(const Tensor& tensor, Load<W> load_block, ElementType type, bool saturate) {
  const auto store_block = ir::visit<Store<W>>(type, []<ir::Real T>() { return store<T, W>; });
  const unsigned source_bits = ir::info(tensor.type()).bits;
  const unsigned target_bits = ir::info(type).bits;
  const Buffer buffer(type, tensor.shape());
  std::array<W, kBlock> wide;            // NOLINT(*-member-init): written before it is read
  std::array<std::byte, kBlock> narrow;  // NOLINT(*-member-init)
  for (std::size_t first = 0, size = tensor.size(); first < size; first += kBlock) {
    const std::size_t count = std::min(kBlock, size - first);
    const std::byte* source = &tensor.bytes()[first * source_bits / 8];
    std::byte* target = &buffer.bytes()[first * target_bits / 8];
    if (source_bits < 8) unpack(source, source_bits, std::span(narrow).first(count));
    load_block(source_bits < 8 ? narrow.data() : source, std::span(wide).first(count));
    store_block(std::span(wide).first(count), target_bits < 8 ? narrow.data() : target, saturate);
    if (target_bits < 8) pack(std::span(narrow).first(count), target_bits, target);
  }
  return buffer.tensor();
}

}  // namespace

std::int64_t bounded_count(std::span<const std::int64_t> extents) {
  constexpr std::int64_t kMostElements = std::int64_t{1} << 31;
  const std::int64_t count = ir::element_count(extents);
  if (count > kMostElements) throw Error("it needs a tensor of {} elements, and the limit is {}", count, kMostElements);
  return count;
}

Buffer::Buffer(ElementType type, Extents shape) : type_(type), shape_(std::move(shape)) {
  const std::size_t size = ir::byte_count(type, bounded_count(shape_));
  owner_ = {ir::allocate_large(size), [size](void* memory) { ir::free_large(memory, size); }};
  bytes_ = {static_cast<std::byte*>(owner_.get()), size};
}

Tensor convert(const Tensor& tensor, ElementType type, bool saturate) {
  if (tensor.type() == type) return tensor;
  return ir::visit<Tensor>(tensor.type(),
                           [&]<ir::Real T>() { return convert_through<Wide<T>>(tensor, load<T>, type, saturate); });
}

Tensor unpacked(const Tensor& tensor) {
  if (ir::info(tensor.type()).bits >= 8) return tensor;
  return convert(tensor, ir::is_float(tensor.type()) ? ElementType::f32 : ElementType::i8);
}

Tensor aligned(const Tensor& tensor) {
  const std::size_t width = std::clamp(ir::info(tensor.type()).bits / 8, 1, 8);
  if (std::bit_cast<std::uintptr_t>(tensor.bytes().data()) % width == 0) return tensor;
  const Buffer buffer(tensor.type(), tensor.shape());
  std::ranges::copy(tensor.bytes(), buffer.bytes().begin());
  return buffer.tensor();
}

Tensor reinterpret(const Tensor& tensor, ElementType type) {
  return {type, tensor.shape(), tensor.bytes(), std::make_shared<const Tensor>(tensor)};
}

}  // namespace regraft::eval
