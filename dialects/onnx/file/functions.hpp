// A model's local functions, and which of them can be inlined.
#pragma once

#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "dialects/onnx/file/node.hpp"
#include <regraft/ir/graph.hpp>

namespace regraft::onnx {

/// The most nodes that inlining may make. A few nested calls can otherwise ask for any number.
inline constexpr std::uint64_t kMostInlinedNodes = 10'000'000;

struct LocalFunction {
  std::string_view message;
  std::string_view name;
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::vector<AttributeView> defaults;
  std::map<std::string_view, int> versions;
  bool can_inline = false;
  std::uint64_t size = 0;  ///< Its nodes and those of all that it calls, or a number over `kMostInlinedNodes`.
  enum class State : std::uint8_t { unseen, open, measured } state = State::unseen;
};

class Functions {
 public:
  /// Makes the functions unknown kinds of the graph, and gives it the domains that only they import. Throws if one
  /// calls itself.
  Functions(std::span<const std::string_view> messages, ir::Graph& graph);

  [[nodiscard]] const LocalFunction* called_by(const NodeView& node) const;

 private:
  void measure_nodes(LocalFunction& function, std::string_view body, Tag node_tag, int depth);
  void measure(LocalFunction& function, int depth);
  [[nodiscard]] bool means_the_same(const LocalFunction& function, const NodeView& node) const;

  ir::Graph& graph_;
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, LocalFunction> functions_;
};

/// The domain and version of an OperatorSetIdProto.
std::pair<std::string_view, int> decode_import(std::string_view message);

}  // namespace regraft::onnx
