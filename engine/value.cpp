#include <regraft/engine/value.hpp>

#include <algorithm>

namespace regraft::engine {

bool Rest::names(String attribute) const {
  for (std::size_t start = 0; start < named.size();) {
    const std::size_t end = std::min(named.find(' ', start), named.size());
    if (named.substr(start, end - start) == attribute) return true;
    start = end + 1;
  }
  return false;
}

bool operator==(ValueList left, ValueList right) {
  return std::equal(left.first, left.first + left.size, right.first, right.first + right.size);
}

}  // namespace regraft::engine
