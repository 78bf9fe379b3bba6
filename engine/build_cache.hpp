// Remembers what came of building an operator of one input, such as a conversion.
#pragma once

#include <array>

#include <regraft/engine/build.hpp>

namespace regraft::engine {

/// A placement builds the same conversion of the same type several times for each operator. Resolving its attributes
/// and inferring its type anew would be a third of all its work.
class BuildCache {
 public:
  /// Stages a copy if it has seen that kind with those attributes on that type, and otherwise returns `none`.
  OperatorId find(Match& m, KindId kind, List<Argument> arguments) const;
  /// `y` has just been built from them.
  void insert(Match& m, OperatorId y, List<Argument> arguments);

 private:
  struct Entry {
    KindId kind = KindId::none;
    ir::Type input;
    ir::Type result;
    ir::AttributesId attributes = ir::AttributesId::empty;
    std::vector<std::pair<std::string, ir::AttributeValue>> given;
  };

  static constexpr std::size_t kEntries = 4;

  std::array<Entry, kEntries> entries_;
  std::size_t next_ = 0;
};

}  // namespace regraft::engine
