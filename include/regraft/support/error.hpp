// The one exception that the library throws.
#pragma once

#include <fmt/base.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace regraft {

/// Bad input or a refused request. The message is complete, and fit to show to a user.
class Error : public std::runtime_error {
 public:
  /// For a program to act on. All but the first come from evaluation.
  enum class Kind : std::uint8_t {
    invalid,
    undefined,        ///< The specification gives no result for these values, as for an integer divided by 0.
    unrepresentable,  ///< A number does not fit the integer type that it is converted to.
    not_implemented,
    runtimes_differ,  ///< On the values.
    shapes_differ,    ///< Runtimes do not even agree on the shape of the result.
    too_large,
  };

  explicit Error(const std::string& message) : std::runtime_error(message) {}
  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  template <class First, class... Rest>
  Error(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
      : std::runtime_error(render(format.get(), fmt::make_format_args(first, rest...))) {}

  template <class First, class... Rest>
  Error(Kind kind, fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
      : std::runtime_error(render(format.get(), fmt::make_format_args(first, rest...))), kind_(kind) {}

  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  static std::string render(fmt::string_view format, fmt::format_args arguments);

  Kind kind_ = Kind::invalid;
};

}  // namespace regraft
