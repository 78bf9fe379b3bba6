// Joins what libraries say of each dialect.
//
// A library carries every dialect as the files that it imports left it. Say one adds a trait to ONNX's Conv, and
// another adds an operator. Both then have a whole `onnx`, and the rulebook has a third, with inference in C++
// attached. So a dialect that is already loaded is kept, and takes from the newcomer only what the files not seen
// before did to it.
#pragma once

#include <set>

#include <regraft/engine/plugin.hpp>
#include <regraft/engine/rulebook.hpp>

namespace regraft::engine {

class DialectLoader {
 public:
  /// Throws if the library contradicts what is loaded.
  void load(const std::shared_ptr<const RuleUnit>& unit, ir::Dialects& dialects);
  /// Each operator gets its functions at once, or when it is loaded.
  void attach(const Plugin::Operators& operators, ir::Dialects& dialects);

 private:
  void attach_waiting(ir::Dialects& dialects);

  /// By dialect, the hashes of the files and the fingerprints of the sets of files that have been applied.
  std::map<std::string, std::set<std::uint64_t>, std::less<>> seen_;
  Plugin::Operators waiting_;
};

}  // namespace regraft::engine
