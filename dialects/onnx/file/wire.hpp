// Protobuf's wire format, a field at a time. Generated message classes would copy every weight, and protobuf's own
// streams would bring its 60 shared objects into every start of the program.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/tensor.hpp>

namespace regraft::onnx {

/// A field's number and wire type. A field with an unexpected wire type is thus an unknown one, as in protobuf.
using Tag = std::uint32_t;

constexpr Tag varint_tag(Tag number) { return number << 3U; }
constexpr Tag fixed64_tag(Tag number) { return number << 3U | 1U; }
constexpr Tag bytes_tag(Tag number) { return number << 3U | 2U; }
constexpr Tag fixed32_tag(Tag number) { return number << 3U | 5U; }
/// The other tag that a repeated number may come under.
constexpr Tag packed(Tag tag) { return bytes_tag(tag >> 3U); }

inline constexpr std::size_t kLargestMessage = INT32_MAX;

/// It has no initializers, as one is made for every field of a file.
struct Field {
  Tag tag;
  std::int64_t integer;  ///< The value of a varint.
  const char* begin;
  const char* payload;
  const char* end;

  /// What follows the tag and any length.
  [[nodiscard]] std::string_view bytes() const { return {payload, end}; }
  [[nodiscard]] std::string_view whole() const { return {begin, end}; }
};

/// Fills `batch` from the front of `message`, which it shortens. Throws if that is malformed.
std::span<const Field> take_fields(std::string_view& message, std::span<Field> batch);

template <class Visit>
void for_each_field(std::string_view message, Visit visit) {
  std::array<Field, 16> batch;
  while (!message.empty()) {
    for (const Field& field : take_fields(message, batch)) visit(field);
  }
}

/// The last field with this tag, or an empty one with a tag of 0.
Field find_field(std::string_view message, Tag tag);

/// Appends the values of one occurrence of a repeated varint, packed or not.
void append_integers(const Field& field, std::vector<std::int64_t>& values);

/// A part of a file: bytes, or those of a tensor that is computed only when its turn comes.
struct Piece {
  std::string_view bytes;
  const ir::Tensor* deferred = nullptr;

  static Piece of(const ir::Tensor& tensor);
  [[nodiscard]] std::size_t size() const;
};

/// Calls `visit` on the bytes of each in turn. Meanwhile another thread computes the next deferred tensor.
void for_each_piece(std::span<const Piece> pieces, const std::function<void(std::string_view)>& visit);

/// A message being written. Large payloads are only referred to.
class Encoder {
 public:
  void add(Tag tag, std::int64_t value);
  void add(Tag tag, std::string_view bytes);
  void add(Tag tag, const Encoder& message);
  void add_float(Tag tag, float value);
  /// The bytes must outlive this and every encoder that it is added to.
  void add_view(Tag tag, Piece piece);
  /// The tag and length of a field whose payload comes next.
  void add_header(Tag tag, std::size_t size) { add(tag, static_cast<std::int64_t>(size)); }
  /// Fields that are already encoded.
  void append(std::string_view fields) { own_.append(fields); }
  void append_except(std::string_view fields, std::initializer_list<Tag> left_out);
  void reserve(std::size_t bytes) { own_.reserve(bytes); }
  void clear();

  [[nodiscard]] std::size_t size() const { return own_.size() + viewed_; }
  [[nodiscard]] std::vector<Piece> pieces() const;
  [[nodiscard]] std::string flatten() const;

 private:
  struct View {
    std::size_t offset;  ///< Where in `own_` it belongs.
    Piece piece;
  };

  std::string own_;
  std::vector<View> views_;
  std::size_t viewed_ = 0;
};

}  // namespace regraft::onnx
