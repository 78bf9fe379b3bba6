// The page that draws each rewrite, as `regraft opt --html` writes it. Link `regraft::report`.
#pragma once

#include <memory>
#include <string>

#include <regraft/engine/rewrite.hpp>

namespace regraft {

///     HtmlReport report(graph, pipeline);
///     options.listener = [&](const ir::Graph& changed, const engine::Change& change) { report.record(changed, change);
///     }; const engine::Outcome outcome = rewrite(graph, pipeline, options); std::ofstream("report.html") <<
///     report.html("my model", graph, outcome);
class HtmlReport {
 public:
  /// Later rewrites are counted, but not drawn.
  static constexpr std::size_t kMostRewrites = 20000;

  /// Takes the graph as it is before the rules run.
  HtmlReport(const ir::Graph& graph, const engine::Pipeline& pipeline);
  HtmlReport(const HtmlReport&) = delete;
  HtmlReport& operator=(const HtmlReport&) = delete;
  ~HtmlReport();

  /// Call it from the engine's listener.
  void record(const ir::Graph& graph, const engine::Change& rewrite);
  /// One file that needs no other, and no network.
  [[nodiscard]] std::string html(const std::string& title, const ir::Graph& graph,
                                 const engine::Outcome& outcome) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace regraft
