#include <regraft/support/error.hpp>

#include <fmt/format.h>

namespace regraft {

std::string Error::render(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

}  // namespace regraft
