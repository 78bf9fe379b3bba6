// Several lambdas as one visitor of a variant.
#pragma once

namespace regraft {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace regraft
