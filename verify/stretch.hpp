// Changes one size of an instance, and then the sizes that must follow it.
#pragma once

#include <set>

#include "verify/proposals.hpp"

namespace regraft::verify {

/// In a graph of views and products, no single size can change alone: other axes, and the shapes that operators are
/// given, are tied to it. Which they are is found by trial.
class Stretch {
 public:
  /// Changes the first size. Throws if there is none.
  Stretch(Instance start, Random& random);

  [[nodiscard]] const Instance& instance() const { return instance_; }
  /// With one more size before that operator changed in proportion, or a few alike. Throws if none is left.
  [[nodiscard]] Stretch followed_at(std::size_t node) const;

 private:
  /// An axis of a leaf, or an entry of a leaf that holds sizes.
  struct Size {
    std::size_t node;
    std::size_t position;
    bool is_entry;
    friend auto operator<=>(const Size&, const Size&) = default;
  };

  [[nodiscard]] std::vector<Size> sizes_before(std::optional<std::size_t> node, int depth) const;
  [[nodiscard]] std::int64_t value_of(Size size) const;
  void scale(Size size);
  void scale_alike(Size model, std::span<const Size> sizes);

  Instance instance_;
  Random* random_;
  std::int64_t from_ = 1;
  std::int64_t to_ = 1;
  std::set<Size> changed_;
};

}  // namespace regraft::verify
