#include "ir/onnx/wire.hpp"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <bit>

#include "ir/error.hpp"

namespace regraft::onnx {
namespace {

using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;

static_assert(std::endian::native == std::endian::little, "tensors are views of little-endian files");

constexpr Tag kWireType = 7;

[[noreturn]] void malformed() { throw Error("it is truncated, damaged or not in ONNX's binary format"); }

CodedInputStream stream_of(std::string_view bytes) {
  if (bytes.size() > kLargestMessage) throw Error("it is over protobuf's limit of 2 GB; weights must be external data");
  return CodedInputStream(reinterpret_cast<const std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()));
}

std::int64_t read_varint(CodedInputStream& stream) {
  std::uint64_t value = 0;
  if (!stream.ReadVarint64(&value)) malformed();
  return static_cast<std::int64_t>(value);
}

}  // namespace

std::span<const Field> take_fields(std::string_view& message, std::span<Field> batch) {
  CodedInputStream stream = stream_of(message);
  const char* const first = message.data();
  const char* const last = first + message.size();
  const char* at = first;
  std::size_t count = 0;
  for (; count < batch.size() && at != last; ++count) {
    const Tag tag = stream.ReadTagNoLastTag();
    std::int64_t integer = 0;
    std::int64_t size = -1;
    switch (tag & kWireType) {
      case varint_tag(0): integer = read_varint(stream), size = 0; break;
      case bytes_tag(0): size = read_varint(stream); break;
      case fixed32_tag(0): size = sizeof(float); break;
      case fixed64_tag(0): size = sizeof(double); break;
      default: break;
    }
    const char* const payload = first + stream.CurrentPosition();
    if (tag <= kWireType || size < 0 || size > INT32_MAX || !stream.Skip(static_cast<int>(size))) malformed();
    batch[count] = {tag, integer, at, payload, payload + size};
    at = payload + size;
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
  CodedInputStream stream = stream_of(field.bytes());
  while (!stream.ExpectAtEnd()) values.push_back(read_varint(stream));
}

void Encoder::add(Tag tag, std::int64_t value) {
  std::array<std::uint8_t, 16> buffer{};
  const std::uint8_t* const end = CodedOutputStream::WriteVarint64ToArray(
      static_cast<std::uint64_t>(value), CodedOutputStream::WriteTagToArray(tag, buffer.data()));
  for (const std::uint8_t* at = buffer.data(); at != end; ++at) own_.push_back(static_cast<char>(*at));
}

void Encoder::add(Tag tag, std::string_view bytes) {
  add_header(tag, bytes.size());
  append(bytes);
}

void Encoder::add(Tag tag, const Encoder& message) {
  add_header(tag, message.size());
  for (const View& view : message.views_) views_.push_back({own_.size() + view.offset, view.bytes});
  viewed_ += message.viewed_;
  append(message.own_);
}

void Encoder::add_float(Tag tag, float value) {
  std::array<std::uint8_t, 16> buffer{};
  std::uint8_t* const end = CodedOutputStream::WriteLittleEndian32ToArray(
      std::bit_cast<std::uint32_t>(value), CodedOutputStream::WriteTagToArray(tag, buffer.data()));
  own_.append(buffer.data(), end);
}

void Encoder::add_view(Tag tag, std::string_view bytes) {
  // Below this, copying costs less than the system call that a piece of its own would need.
  constexpr std::size_t kSmallestView = 2048;
  add_header(tag, bytes.size());
  if (bytes.size() < kSmallestView) {
    append(bytes);
  } else {
    views_.push_back({own_.size(), bytes});
    viewed_ += bytes.size();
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

std::vector<std::string_view> Encoder::pieces() const {
  const std::string_view own = own_;
  std::vector<std::string_view> result;
  std::size_t done = 0;
  for (const View& view : views_) {
    result.push_back(own.substr(done, view.offset - done));
    result.push_back(view.bytes);
    done = view.offset;
  }
  result.push_back(own.substr(done));
  return result;
}

std::string Encoder::flatten() const {
  std::string result;
  result.reserve(size());
  for (const std::string_view piece : pieces()) result.append(piece);
  return result;
}

}  // namespace regraft::onnx
