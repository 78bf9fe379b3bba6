#include <regraft/ir/tensor.hpp>

#include <fmt/ranges.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <mutex>

#include "ir/packing.hpp"
#include "ir/rank.hpp"
#include "ir/visit.hpp"

namespace regraft::ir {
namespace {

template <class T>
T load(std::span<const std::byte> bytes, std::size_t at, unsigned bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return bytes[at] != std::byte{};
  } else {
    std::byte unpacked{};
    if (bits < 8) unpacked = read_packed(bytes.data(), at, bits);
    T value;
    std::memcpy(&value, bits < 8 && sizeof(T) == 1 ? &unpacked : &bytes[at * sizeof(T)], sizeof(T));
    return value;
  }
}

template <class T>
void store(std::span<std::byte> bytes, std::size_t at, unsigned bits, T value) {
  if (bits < 8) {
    write_packed(bytes.data(), at, bits, std::as_bytes(std::span(&value, 1))[0]);
  } else {
    std::memcpy(&bytes[at * sizeof(T)], &value, sizeof(T));
  }
}

/// Defined on every value, where a C++ cast from floating point to an integer is not.
template <class To, class From>
To convert(From value) {
  if constexpr (NarrowFloat<To>) {
    return To::round(static_cast<float>(value));
  } else if constexpr (NarrowInteger<To>) {
    return To::wrap(convert<std::int64_t>(value));
  } else if constexpr (std::is_integral_v<To> && !std::is_same_v<To, bool> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    return std::isnan(value) ? To{} : static_cast<To>(std::max(value, static_cast<From>(Limits::min())));
  } else {
    return static_cast<To>(value);
  }
}

template <class From>
Tensor convert_all(ElementType type, Extents shape, std::span<const From> values) {
  std::vector<std::byte> bytes(byte_count(type, std::ssize(values)));
  visit(type, [&]<Real T>() {
    for (std::size_t at = 0; at < values.size(); ++at) store(bytes, at, info(type).bits, convert<T>(values[at]));
  });
  return {type, std::move(shape), std::move(bytes)};
}

void require_size(std::size_t actual, std::size_t needed, std::string_view unit, ElementType type,
                  const Extents& shape) {
  if (actual == needed) return;
  throw Error("a tensor of type {}[{}] needs {} {}, but has {}", name(type), fmt::join(shape, ", "), needed, unit,
              actual);
}

constexpr std::size_t kSampleBytes = 256;

std::uint64_t hash_sample(const Tensor& tensor) {
  std::uint64_t hash = hash_bytes(std::as_bytes(std::span(tensor.shape())), index(tensor.type()));
  for (const std::string& text : tensor.strings()) hash = hash_bytes(std::as_bytes(std::span(text)), hash);
  return hash_bytes(tensor.bytes().first(std::min(tensor.bytes().size(), kSampleBytes)), hash);
}

}  // namespace

std::int64_t element_count(std::span<const std::int64_t> extents) {
  constexpr std::int64_t kMostElements = std::numeric_limits<std::int64_t>::max() / 128;
  require_rank(extents.size());
  std::int64_t count = std::ranges::count(extents, 0) > 0 ? 0 : 1;
  for (const std::int64_t extent : extents) {
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count) || count > kMostElements) {
      throw Error("[{}] is not a possible shape", fmt::join(extents, ", "));
    }
  }
  return count;
}

std::size_t byte_count(ElementType type, std::int64_t count) {
  return static_cast<std::size_t>(((count * info(type).bits) + 7) / 8);
}

Tensor::Tensor(ElementType type, Extents shape, std::span<const std::byte> bytes, std::shared_ptr<const void> owner)
    : type_(type), shape_(std::move(shape)), size_(element_count(shape_)), bytes_(bytes), owner_(std::move(owner)) {
  if (info(type).bits == 0) throw Error("a tensor of type {} cannot be made from bytes", name(type));
  require_size(bytes.size(), byte_count(type, size_), "bytes", type, shape_);
}

Tensor::Tensor(ElementType type, Extents shape, std::vector<std::byte> bytes) {
  const auto owner = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
  *this = Tensor(type, std::move(shape), *owner, owner);
}

Tensor::Tensor(Extents shape, std::vector<std::string> strings)
    : type_(ElementType::string), shape_(std::move(shape)), size_(element_count(shape_)) {
  require_size(strings.size(), size_, "strings", type_, shape_);
  owner_ = std::make_shared<const std::vector<std::string>>(std::move(strings));
}

struct Tensor::Deferred {
  std::function<void(std::span<std::byte>)> fill;
  std::once_flag once;
  std::vector<std::byte> kept;
};

Tensor Tensor::deferred(ElementType type, Extents shape, std::function<void(std::span<std::byte>)> fill) {
  Tensor result;
  result.type_ = type;
  result.size_ = element_count(shape);
  result.shape_ = std::move(shape);
  result.deferred_ = std::make_shared<Deferred>();
  result.deferred_->fill = std::move(fill);
  return result;
}

void Tensor::compute(std::span<std::byte> target) const { deferred_->fill(target); }

std::span<const std::byte> Tensor::deferred_bytes() const {
  std::call_once(deferred_->once, [&] {
    deferred_->kept.resize(byte_count(type_, size_));
    compute(deferred_->kept);
  });
  return deferred_->kept;
}

Tensor Tensor::from_numbers(ElementType type, Extents shape, std::span<const double> values) {
  return convert_all(type, std::move(shape), values);
}

Tensor Tensor::from_integers(ElementType type, Extents shape, std::span<const std::int64_t> values) {
  return convert_all(type, std::move(shape), values);
}

std::span<const std::string> Tensor::strings() const {
  if (type_ != ElementType::string) return {};
  return *static_cast<const std::vector<std::string>*>(owner_.get());
}

double Tensor::number(std::int64_t at) const {
  return visit<double>(type_, [&]<Real T>() { return convert<double>(widen(load<T>(bytes(), at, info(type_).bits))); });
}

std::int64_t Tensor::integer(std::int64_t at) const {
  return visit<std::int64_t>(type_, [&]<Real T>() {
    auto value = widen(load<T>(bytes(), at, info(type_).bits));
    if constexpr (std::is_same_v<T, std::uint64_t>) value = std::min<T>(value, INT64_MAX);
    return convert<std::int64_t>(value);
  });
}

std::vector<std::int64_t> Tensor::integers() const {
  std::vector<std::int64_t> values(size_);
  for (std::int64_t at = 0; at < size_; ++at) values[at] = integer(at);
  return values;
}

bool Tensor::all_finite() const {
  if (!is_float(type_)) return true;
  return visit<bool>(type_, [&]<Real T>() {
    const int bits = sizeof(T) == 1 ? info(type_).bits : 8;
    const std::span<const std::byte> held = bytes();
    int faults = 0;
    for (std::int64_t at = 0; at < size_; ++at) faults |= std::isfinite(widen(load<T>(held, at, bits))) ? 0 : 1;
    return faults == 0;
  });
}

Tensor Tensor::reshaped(Extents shape) const {
  require_size(size_, element_count(shape), "elements", type_, shape);
  Tensor result = *this;
  result.shape_ = std::move(shape);
  return result;
}

bool operator==(const Tensor& left, const Tensor& right) {
  if (left.type_ != right.type_ || left.shape_ != right.shape_) return false;
  if (left.bytes().empty()) return std::ranges::equal(left.strings(), right.strings());
  return left.bytes().data() == right.bytes().data() ||
         std::memcmp(left.bytes().data(), right.bytes().data(), left.bytes().size()) == 0;
}

TensorId TensorTable::intern(Tensor tensor) {
  if (tensor.is_deferred()) {
    tensors_.push_back(std::move(tensor));
    return TensorId{static_cast<std::uint32_t>(tensors_.size() - 1)};
  }
  InternTable* table = &by_sample_;
  std::uint64_t hash = hash_sample(tensor);
  bool sample_is_taken = false;
  const auto equal = [&](std::uint32_t other) {
    sample_is_taken = true;
    return tensors_[other] == tensor;
  };
  std::uint32_t found = table->find(hash, equal);
  // Many tensors that begin alike would otherwise each be compared with all the rest.
  if (found == InternTable::kAbsent && sample_is_taken) {
    table = &by_contents_;
    hash = hash_bytes(tensor.bytes(), hash);
    found = table->find(hash, equal);
  }
  if (found == InternTable::kAbsent) {
    found = tensors_.size();
    table->insert(hash, found);
    tensors_.push_back(std::move(tensor));
  }
  return TensorId{found};
}

}  // namespace regraft::ir
