#include "tools/tasks/check.hpp"

#include <fmt/format.h>

#include "dialects/onnx/verify/runtime_compare.hpp"
#include "support/temporary_folder.hpp"
#include "verify/check.hpp"

namespace regraft::tasks {
namespace {

/// Whether the evaluator can be expected to take seconds at most.
bool is_small(const ir::Graph& graph) {
  constexpr std::int64_t kMostElements = 200'000;
  std::int64_t elements = 0;
  for (std::uint32_t at = 0; at < graph.operand_limit(); ++at) {
    if (!graph.is_live(graph.producer(ir::OperandId{at}))) continue;
    const std::optional<ir::Extents> extents = graph.shapes().extents(graph.type(ir::OperandId{at}).shape);
    elements += extents ? std::min(ir::element_count(*extents), kMostElements) : 1;
  }
  return elements < kMostElements;
}

class Check {
 public:
  Check(Model& rewritten, const engine::Outcome& outcome, const engine::Pipeline& pipeline,
        const engine::Options& rewriting, const CheckOptions& options)
      : rewritten_(rewritten), outcome_(outcome), pipeline_(pipeline), rewriting_(rewriting), options_(options) {}

  std::vector<Loss> run() {
    const bool is_onnx = std::holds_alternative<onnx::Model>(rewritten_.contents);
    const std::optional<onnx::OnnxRuntime> runtime = is_onnx ? onnx::OnnxRuntime::find(options_.package) : std::nullopt;
    const bool has_verdict = runtime && ask("ONNX Runtime " + runtime->version(), [&] { return in_runtime(*runtime); });
    if (!has_verdict) {
      announce("the evaluator", in_evaluator());
    } else if (is_small(rewritten_.graph()) && !measures_) {
      ask("the evaluator", [&] { return in_evaluator(); });
    }
    return std::move(losses_);
  }

 private:
  void tell(const std::string& line) const {
    if (options_.progress) options_.progress(line);
  }

  void announce(const std::string& judge, int trials) const {
    tell(fmt::format("the results agree on {} set{} of inputs, in {}", trials, trials == 1 ? "" : "s", judge));
  }

  /// False if the judge cannot run the original.
  bool ask(const std::string& judge, const std::function<int()>& count_trials) const {
    try {
      announce(judge, count_trials());
      return true;
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::not_implemented) throw;
      tell(fmt::format("in {}, {}", judge, error.what()));
      return false;
    }
  }

  /// The losses are told before the search for the rewrite to blame, which may take long.
  int count_agreements(const ir::Graph& original, const verify::Judge& judge) {
    if (!measures_) return verify::check(original, judge, outcome_, rewriting_, options_.inputs);
    Losses losses(original[ir::RegionId::root].output_names, options_.tolerance);
    const auto tell_losses = [&] {
      if (!losses_.empty()) return;
      losses_.assign(losses.all().begin(), losses.all().end());
      for (const Loss& loss : losses_) tell(to_string(loss));
    };
    const auto compare = [&](const eval::Inputs& inputs) -> verify::Comparison {
      if (!options_.inputs.empty() && !losses.all().empty())
        return {verify::Comparison::Result::undefined, "only the given inputs count"};
      verify::Comparison comparison = judge.compare(inputs);
      losses.record(comparison);
      return losses.judge(std::move(comparison));
    };
    const auto compare_run = [&](const eval::Inputs& inputs, const engine::Options& partial) {
      tell_losses();
      return losses.judge(judge.compare_run(inputs, partial));
    };
    const int agreed = verify::check(original, {compare, compare_run}, outcome_, rewriting_, options_.inputs);
    tell_losses();
    return agreed;
  }

  int in_evaluator() {
    tell("checking in the evaluator");
    const auto read = [&] { return std::move(options_.read(true).graph()); };
    if (!measures_) return verify::check(read, rewritten_.graph(), outcome_, pipeline_, rewriting_, options_.inputs);
    ir::Graph original = read();
    const auto compare = [&](ir::Graph& graph, const eval::Inputs& inputs) {
      return verify::compare(original, graph, inputs, grammar::Fidelity::rounding);
    };
    return count_agreements(original, {[&](const eval::Inputs& inputs) { return compare(rewritten_.graph(), inputs); },
                                       [&](const eval::Inputs& inputs, const engine::Options& partial) {
                                         ir::Graph graph = read();
                                         rewrite(graph, pipeline_, partial);
                                         return compare(graph, inputs);
                                       }});
  }

  int in_runtime(const onnx::OnnxRuntime& runtime) {
    tell("checking in ONNX Runtime " + runtime.version());
    Model original = options_.read(false);
    const TemporaryFolder folder;
    if (options_.file.empty()) original.write(folder / "original.onnx");
    std::optional<onnx::RuntimeComparer> comparer;
    try {
      comparer.emplace(runtime, options_.file.empty() ? folder / "original.onnx" : options_.file, original.graph());
    } catch (const Error& error) {
      throw Error(Error::Kind::not_implemented, "the model cannot be checked: {}", error.what());
    }
    const TemporaryFolder apart;  // Both may give their weights one name.
    rewritten_.write(apart / "rewritten.onnx");
    const onnx::RuntimeComparer::Candidate whole = comparer->load(apart / "rewritten.onnx");
    const auto compare_run = [&](const eval::Inputs& inputs, const engine::Options& partial) {
      tell(fmt::format("the results differ; trying the first {} rewrites", partial.fuel.value_or(0)));
      Model model = options_.read(true);
      model.rewrite(pipeline_, partial);
      const TemporaryFolder scratch;
      model.write(scratch / "part.onnx");
      return comparer->compare(comparer->load(scratch / "part.onnx"), inputs);
    };
    const verify::Judge judge{[&](const eval::Inputs& inputs) { return comparer->compare(whole, inputs); },
                              compare_run};
    return count_agreements(original.graph(), judge);
  }

  Model& rewritten_;
  const engine::Outcome& outcome_;
  const engine::Pipeline& pipeline_;
  const engine::Options& rewriting_;
  const CheckOptions& options_;
  bool measures_ = options_.tolerance || has_lossy_rewrites(outcome_, pipeline_);
  std::vector<Loss> losses_;
};

}  // namespace

std::vector<Loss> check(Model& rewritten, const engine::Outcome& outcome, const engine::Pipeline& pipeline,
                        const engine::Options& rewriting, const CheckOptions& options) {
  return Check(rewritten, outcome, pipeline, rewriting, options).run();
}

}  // namespace regraft::tasks
