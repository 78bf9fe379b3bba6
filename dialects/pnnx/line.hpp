// The syntax of one operator's line, and of the shapes and types in it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/element_type.hpp>

namespace regraft::pnnx {

inline constexpr std::string_view kMagic = "7767517";
inline constexpr std::string_view kBlanks = " \t\r\n\v\f";

/// `key=value`, without the key's `@` or `#`.
struct KeyValue {
  std::string_view key;
  std::string_view value;
};

/// Views of the text. One object serves for many lines.
struct Line {
  std::string_view type;
  std::string_view name;
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::vector<std::string_view> input_names;  ///< From the `$` items: one for each input, and empty where it has none.
  std::vector<KeyValue> parameters;
  std::vector<KeyValue> weights;
  std::vector<KeyValue> annotations;

  void parse(std::string_view text);
};

/// Removes the next word from `text`. Empty at the end.
std::string_view take_word(std::string_view& text);

/// Nothing unless all of the text is the number.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

/// The elements of `(a,b)` or `[a,b]`, or nothing if it is no list.
std::optional<std::vector<std::string_view>> parse_list(std::string_view text);

/// Such as `(1,?,224)f32`.
struct Annotation {
  static constexpr std::int64_t kDynamic = -1;

  std::vector<std::int64_t> sizes;
  ir::ElementType element = ir::ElementType::unknown;  ///< Unknown for `c32` and `null`.
  std::size_t element_bytes = 0;

  /// Throws if the text is malformed.
  static Annotation parse(std::string_view text);
  /// Throws if pnnx lacks the type.
  [[nodiscard]] std::string to_string() const;
};

/// The type that a parameter such as `torch.float` names, and the reverse, which throws if pnnx lacks the type.
std::optional<ir::ElementType> parse_dtype(std::string_view text);
std::string_view dtype_text(ir::ElementType type);

}  // namespace regraft::pnnx
