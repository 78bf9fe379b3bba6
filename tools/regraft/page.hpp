// The page that `opt --html` writes.
#pragma once

#include <memory>

#include "tools/regraft/report.hpp"

namespace regraft::tools {

class Page {
 public:
  /// Later rewrites are counted, but not drawn.
  static constexpr std::size_t kMostRewrites = 20000;

  explicit Page(const engine::Pipeline& pipeline);
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  ~Page();

  /// Call it from the engine's listener.
  void record(const ir::Graph& graph, const engine::Change& rewrite);
  [[nodiscard]] std::string html(const std::string& title, const Census& before, const Census& after,
                                 const engine::Outcome& outcome) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace regraft::tools
