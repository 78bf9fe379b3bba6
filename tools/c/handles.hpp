// What the C API's rules and graphs are.
#pragma once

#include "tools/c/errors.hpp"
#include "tools/tasks/models.hpp"
#include "tools/tasks/rules.hpp"
#include <regraft/engine/rewrite.hpp>

struct RegraftRules {
  /// All that decides the rulebook, which is made anew on each change, so that graphs keep the one that they know.
  struct Recipe {
    regraft::Format format;
    std::vector<regraft::tasks::RuleSource> sources;
    regraft::tasks::LoadOptions loading;
    std::optional<regraft::tasks::RuleSource> target;
  };
  struct Function {
    regraft::grammar::ExternalEntry declared;
    std::shared_ptr<const regraft::engine::Shelf> shelf;  ///< Keeps `declared` alive.
    RegraftFunction call;
    void* context;
  };

  explicit RegraftRules(const Recipe& given)
      : recipe(given), loaded(given.sources, given.loading, given.format, given.target) {}

  Recipe recipe;
  regraft::tasks::Rules loaded;
  regraft::engine::Options options;
  std::map<std::string, Function> functions;
};

struct RegraftGraph {
  explicit RegraftGraph(regraft::tasks::Model given) : model(std::move(given)), graph(model.graph()) {}

  /// For whatever may move the graph's parts. Throws inside a callback.
  regraft::ir::Graph& change() {
    if (is_rewriting) throw regraft::Error("a callback may only read the graph");
    described.clear();
    return graph;
  }
  void require_outputs() const {
    if (graph[regraft::ir::RegionId::root].output == regraft::ir::OperatorId::none)
      throw regraft::Error("the graph has no outputs yet");
  }

  regraft::tasks::Model model;
  regraft::ir::Graph& graph;
  regraft::ir::RegionId open_region = regraft::ir::RegionId::root;
  bool is_rewriting = false;
  mutable regraft::ir::Arena described;  ///< What the host was given pointers to.
};
