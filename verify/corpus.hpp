// The instances that further ones are made from, kept so that a rare trait is picked as often as a common one.
#pragma once

#include <memory>

#include "verify/instance.hpp"

namespace regraft::verify {

/// A hash of something that an instance has, such as a layer whose bias is constant.
using Trait = std::uint64_t;

Trait trait_of(std::string_view text, std::uint64_t number = 0);
/// Of each operator its version, its attributes and the types, ranks, sizes and origins of its inputs.
std::vector<Trait> traits_of(const Instance& instance);

class Corpus {
 public:
  [[nodiscard]] bool empty() const { return groups_.empty(); }
  /// Each trait keeps a fair sample of a few instances.
  void add(const Instance& instance, std::span<const Trait> traits, Random& random);
  [[nodiscard]] const Instance& pick(Random& random) const;

 private:
  struct Group {
    std::size_t offered = 0;
    std::vector<std::shared_ptr<const Instance>> members;
  };

  std::map<Trait, std::size_t> places_;
  std::vector<Group> groups_;
};

}  // namespace regraft::verify
