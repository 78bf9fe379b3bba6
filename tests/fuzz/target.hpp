// What each fuzz target defines, and the entry through which libFuzzer calls it.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>

#include <regraft/support/error.hpp>

namespace regraft::fuzz {

/// An `Error` refuses the input. Any other exception is a finding, as is a sanitizer's report.
void consume(std::string_view input);

inline void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

/// For a step that must succeed on what an earlier one accepted.
template <class Step>
auto must(const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
}

}  // namespace regraft::fuzz

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers): each program includes this once
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  regraft::fuzz::consume({data, size});
  return 0;
} catch (const regraft::Error&) {
  return 0;
}
