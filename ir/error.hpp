// The one exception that the library throws.
#pragma once

#include <fmt/base.h>

#include <stdexcept>
#include <string>

namespace regraft {

/// Bad input or a refused request. The message is complete, and fit to show to a user.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : std::runtime_error(message) {}

  template <class First, class... Rest>
  Error(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
      : std::runtime_error(render(format.get(), fmt::make_format_args(first, rest...))) {}

 private:
  static std::string render(fmt::string_view format, fmt::format_args arguments);
};

}  // namespace regraft
