#include "tools/regraft/npy.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "ir/evaluation/strided_view.hpp"
#include <regraft/support/error.hpp>
#include <regraft/support/mapped_file.hpp>

namespace regraft::tools {
namespace {

using ir::ElementType;

/// The text between two marks, after a key of the header's dictionary.
std::string_view field(std::string_view header, std::string_view key, char opening, char closing) {
  const std::size_t at = header.find(fmt::format("'{}':", key));
  const std::size_t start = at == std::string_view::npos ? at : header.find(opening, at + key.size() + 2);
  const std::size_t end = start == std::string_view::npos ? start : header.find(closing, start + 1);
  if (end == std::string_view::npos) throw Error("its header has no `{}`", key);
  return header.substr(start + 1, end - start - 1);
}

ir::Extents parse_shape(std::string_view text) {
  ir::Extents shape;
  while (text.find_first_not_of(", ") != std::string_view::npos) {
    text.remove_prefix(text.find_first_not_of(", "));
    const auto [end, error] = std::from_chars(text.begin(), text.end(), shape.emplace_back());
    if (error != std::errc()) throw Error("its shape is malformed");
    text = {end, text.end()};
  }
  return shape;
}

ElementType parse_type(std::string_view text, ElementType expected) {
  if (text.size() == 3 && (text[0] == '<' || text[0] == '|')) {
    const int bits = 8 * (text[2] - '0');
    if (text.ends_with("b1")) return ElementType::boolean;
    if (const auto type = ir::element_type_named(fmt::format("{}{}", text[1], bits))) return *type;
    const bool is_unnamed = expected == ElementType::bf16 || is_fp8(expected);
    // NumPy files tell only f8e5m2 from the other narrow floats, which are all raw bytes.
    const char code = expected == ElementType::f8e5m2 ? 'f' : 'V';
    if (text[1] == code && is_unnamed && info(expected).bits == bits) return expected;
    if (text.ends_with("f1")) return ElementType::f8e5m2;
    if (text.ends_with("V1") && is_fp8(expected)) throw Error("its elements are not f8e5m2, but of another 8-bit type");
  }
  throw Error("its elements, `{}`, are not little-endian real numbers", text);
}

ir::Tensor from_column_major(const ir::Tensor& stored) {
  eval::StridedView layout = eval::StridedView::dense({stored.shape().rbegin(), stored.shape().rend()});
  std::ranges::reverse(layout.extents);
  std::ranges::reverse(layout.strides);
  const std::size_t size = ir::byte_count(stored.type(), 1);
  std::vector<std::byte> bytes(stored.bytes().size());
  for (std::int64_t at = 0; at < stored.size(); ++at) {
    std::memcpy(&bytes[at * size], &stored.bytes()[layout.locate(at) * size], size);
  }
  return {stored.type(), stored.shape(), std::move(bytes)};
}

}  // namespace

ir::Tensor read_npy(const std::filesystem::path& path, ElementType expected) {
  const auto file = std::make_shared<const MappedFile>(path);
  try {
    std::string_view rest = file->bytes();
    if (rest.size() < 12 || !rest.starts_with("\x93NUMPY")) throw Error("it is not a .npy file");
    const std::size_t length_bytes = rest[6] == 1 ? 2 : 4;
    std::uint32_t length = 0;
    std::memcpy(&length, &rest[8], length_bytes);
    rest.remove_prefix(8 + length_bytes);
    const std::string_view header = rest.substr(0, length);
    const ir::Tensor tensor(parse_type(field(header, "descr", '\'', '\''), expected),
                            parse_shape(field(header, "shape", '(', ')')),
                            std::as_bytes(std::span(rest.substr(header.size()))), file);
    return field(header, "fortran_order", ' ', ',') == "True" ? from_column_major(tensor) : tensor;
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

}  // namespace regraft::tools
