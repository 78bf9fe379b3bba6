// Uses something of each library, the ones that are loaded on demand included.
#include <iostream>

#include "host.rules.hpp"
#include "regraft_rules.rules.hpp"
#include <regraft/backends/rocm/compile.hpp>
#include <regraft/dialects/onnx/model.hpp>
#include <regraft/dialects/pnnx/model.hpp>
#include <regraft/engine/explain.hpp>
#include <regraft/engine/plugin.hpp>
#include <regraft/engine/testing.hpp>
#include <regraft/rules/standard.hpp>
#include <regraft/tools/html_report.hpp>
#include <regraft/verify/verify.hpp>

int main() {
  using namespace regraft;
  engine::Rulebook book = standard_rulebook();
  book.add(host_rules());
  onnx::Model model = onnx::parse_model_text(
      R"(<ir_version: 8, opset_import: ["": 18]> g (float[4] x) => (float[4] y) { a = Abs(x) y = Abs(a) })",
      book.dialects());
  HtmlReport report(model.graph, book.pipeline("host"));
  const auto record = [&](const ir::Graph& graph, const engine::Change& change) { report.record(graph, change); };
  const engine::Outcome outcome = rewrite(model.graph, book.pipeline("host"), {.listener = record});
  if (report.html("host", model.graph, outcome).find("Abs(Abs(x))") == std::string::npos) return 1;
  std::cout << outcome.fired.at("idempotent_abs") << " rewrite\n";
  std::cout << rocm::compile(model.graph, book, {rocm::Architecture::named("gfx942")}).program.steps.size()
            << " kernel\n";
  const pnnx::Model other = pnnx::read_model("m.pnnx.param", standard_rulebook(Format::pnnx).dialects());
  std::cout << other.graph.outputs(ir::RegionId::root).size() << " output\n";
  return standard_rules().catalog.rules.empty() ? 1 : 0;
}
