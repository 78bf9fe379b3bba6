#include "dialects/onnx/file/wire.hpp"

#include <algorithm>
#include <bit>
#include <future>
#include <utility>

#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

static_assert(std::endian::native == std::endian::little, "tensors are views of little-endian files");

constexpr Tag kWireType = 7;

[[noreturn]] void malformed() { throw Error("it is truncated, damaged or not in ONNX's binary format"); }

constexpr unsigned kVarintBits = 7;
constexpr std::uint8_t kMore = 1U << kVarintBits;

std::uint64_t take_varint(const char*& at, const char* last) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && at != last; shift += kVarintBits) {
    const auto byte = static_cast<std::uint8_t>(*at++);
    value |= std::uint64_t{byte & (kMore - 1U)} << shift;
    if (byte < kMore) return value;
  }
  malformed();
}

void append_varint(std::string& bytes, std::uint64_t value) {
  for (; value >= kMore; value >>= kVarintBits) bytes.push_back(static_cast<char>(value | kMore));
  bytes.push_back(static_cast<char>(value));
}

}  // namespace

std::span<const Field> take_fields(std::string_view& message, std::span<Field> batch) {
  if (message.size() > kLargestMessage)
    throw Error("it is over protobuf's limit of 2 GB; weights must be external data");
  const char* at = message.data();
  const char* const last = at + message.size();
  std::size_t count = 0;
  for (; count < batch.size() && at != last; ++count) {
    const char* const begin = at;
    const std::uint64_t tag = take_varint(at, last);
    std::uint64_t integer = 0;
    std::uint64_t size = 0;
    switch (tag & kWireType) {
      case varint_tag(0): integer = take_varint(at, last); break;
      case bytes_tag(0): size = take_varint(at, last); break;
      case fixed32_tag(0): size = sizeof(float); break;
      case fixed64_tag(0): size = sizeof(double); break;
      default: malformed();
    }
    if (tag <= kWireType || tag > UINT32_MAX || std::cmp_greater(size, last - at)) malformed();
    batch[count] = {static_cast<Tag>(tag), static_cast<std::int64_t>(integer), begin, at, at + size};
    at += size;
  }
  message = {at, last};
  return batch.first(count);
}

Field find_field(std::string_view message, Tag tag) {
  Field found{};
  for_each_field(message, [&](const Field& field) {
    if (field.tag == tag) found = field;
  });
  return found;
}

void append_integers(const Field& field, std::vector<std::int64_t>& values) {
  if (field.tag != packed(field.tag)) {
    values.push_back(field.integer);
    return;
  }
  for (const char* at = field.payload; at != field.end;)
    values.push_back(static_cast<std::int64_t>(take_varint(at, field.end)));
}

Piece Piece::of(const ir::Tensor& tensor) {
  if (tensor.is_deferred()) return {{}, &tensor};
  return {{reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size()}};
}

std::size_t Piece::size() const {
  return deferred != nullptr ? ir::byte_count(deferred->type(), deferred->size()) : bytes.size();
}

void for_each_piece(std::span<const Piece> pieces, const std::function<void(std::string_view)>& visit) {
  // The two buffers take turns, since fresh memory for each tensor would cost more than computing it.
  std::string ready;
  std::string coming;
  std::future<void> work;
  const auto start_next = [&](auto from) {
    const auto next = std::ranges::find_if(from, pieces.end(), &Piece::deferred);
    if (next == pieces.end()) return;
    if (coming.size() < next->size()) coming.resize(next->size());
    work =
        std::async(&ir::Tensor::compute, next->deferred, std::as_writable_bytes(std::span(coming).first(next->size())));
  };
  start_next(pieces.begin());
  for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
    if (piece->deferred == nullptr) {
      visit(piece->bytes);
      continue;
    }
    work.get();
    ready.swap(coming);
    start_next(piece + 1);
    visit({ready.data(), piece->size()});
  }
}

void Encoder::add(Tag tag, std::int64_t value) {
  append_varint(own_, tag);
  append_varint(own_, static_cast<std::uint64_t>(value));
}

void Encoder::add(Tag tag, std::string_view bytes) {
  add_header(tag, bytes.size());
  append(bytes);
}

void Encoder::add(Tag tag, const Encoder& message) {
  add_header(tag, message.size());
  for (const View& view : message.views_) views_.push_back({own_.size() + view.offset, view.piece});
  viewed_ += message.viewed_;
  append(message.own_);
}

void Encoder::add_float(Tag tag, float value) {
  append_varint(own_, tag);
  own_.append(std::bit_cast<std::array<char, sizeof value>>(value).data(), sizeof value);
}

void Encoder::add_view(Tag tag, Piece piece) {
  // Below this, copying costs less than the system call that a piece of its own would need.
  constexpr std::size_t kSmallestView = 2048;
  add_header(tag, piece.size());
  if (piece.deferred == nullptr && piece.size() < kSmallestView) {
    append(piece.bytes);
  } else {
    views_.push_back({own_.size(), piece});
    viewed_ += piece.size();
  }
}

void Encoder::append_except(std::string_view fields, std::initializer_list<Tag> left_out) {
  for_each_field(fields, [&](const Field& field) {
    if (std::ranges::count(left_out, field.tag) == 0) append(field.whole());
  });
}

void Encoder::clear() {
  own_.clear();
  views_.clear();
  viewed_ = 0;
}

std::vector<Piece> Encoder::pieces() const {
  const std::string_view own = own_;
  std::vector<Piece> result;
  std::size_t done = 0;
  for (const View& view : views_) {
    result.push_back({own.substr(done, view.offset - done)});
    result.push_back(view.piece);
    done = view.offset;
  }
  result.push_back({own.substr(done)});
  return result;
}

std::string Encoder::flatten() const {
  std::string result;
  result.reserve(size());
  for_each_piece(pieces(), [&](std::string_view bytes) { result.append(bytes); });
  return result;
}

}  // namespace regraft::onnx
