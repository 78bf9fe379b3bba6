// What the C API's rules and graphs are.
#pragma once

#include "tools/c/errors.hpp"
#include "tools/tasks/models.hpp"
#include "tools/tasks/rules.hpp"
#include <regraft/engine/rewrite.hpp>

namespace regraft::c {

struct HeldRules {
  using Handle = RegraftRules;
  static constexpr std::string_view kName = "`rules`";

  /// All that decides the rulebook, which is made anew on each change, so that graphs keep the one that they know.
  struct Recipe {
    Format format;
    std::vector<tasks::RuleSource> sources;
    tasks::LoadOptions loading;
    std::optional<tasks::RuleSource> target;
  };
  struct Function {
    grammar::ExternalEntry declared;
    std::shared_ptr<const engine::RuleUnit> unit;  ///< Keeps `declared` alive.
    RegraftFunction call;
    void* context;
  };

  explicit HeldRules(const Recipe& given)
      : recipe(given), loaded(given.sources, given.loading, given.format, given.target) {}

  Recipe recipe;
  tasks::Rules loaded;
  engine::Options options;
  std::map<std::string, Function> functions;
};

struct HeldGraph {
  using Handle = RegraftGraph;
  static constexpr std::string_view kName = "`graph`";

  explicit HeldGraph(tasks::Model given) : model(std::move(given)), graph(model.graph()) {}

  /// For whatever may move the graph's parts. Throws inside a callback.
  ir::Graph& change() {
    if (is_rewriting) throw Error("a callback may only read the graph");
    described.clear();
    return graph;
  }
  void require_outputs() const {
    if (graph[ir::RegionId::root].output == ir::OperatorId::none) throw Error("the graph has no outputs yet");
  }

  tasks::Model model;
  ir::Graph& graph;
  ir::RegionId open_region = ir::RegionId::root;
  bool is_rewriting = false;
  mutable ir::Arena described;  ///< What the host was given pointers to.
};

}  // namespace regraft::c
