// The C++ side of the rules' `extern fn`, for the compiler and for its plug-in.
#pragma once

#include <bit>

#include <regraft/engine/external.hpp>

inline regraft::engine::External exact_log2() {
  using regraft::engine::Int;
  return regraft::engine::external([](const regraft::ir::Graph& /*graph*/, Int number) -> Int {
    const auto bits = static_cast<std::uint64_t>(number);
    return std::has_single_bit(bits) ? std::countr_zero(bits) : -1;
  });
}
