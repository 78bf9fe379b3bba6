#include "python/graph.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <sys/mman.h>

#include "python/values.hpp"
#include "tools/tasks/check.hpp"
#include "tools/tasks/explain.hpp"
#include "tools/tasks/overview.hpp"
#include "tools/tasks/show.hpp"
#include "tools/tasks/summary.hpp"
#include <regraft/ir/evaluation.hpp>

namespace regraft::python {
namespace {

using Sizes = std::map<std::string, std::int64_t, std::less<>>;

tasks::Preparation prepare(std::optional<int> opset, Sizes sizes, bool trust_shapes,
                           std::map<std::string, std::vector<tasks::Size>> shapes, std::vector<std::string> from,
                           std::vector<std::string> to, bool constant_initializers, bool value_info,
                           std::optional<std::string> external_data, std::vector<std::string> kept) {
  return {.opset = opset,
          .dimensions = std::move(sizes),
          .trust_shapes = trust_shapes,
          .surgery = {std::move(shapes), std::move(from), std::move(to), constant_initializers},
          .kept = std::move(kept),
          .value_info = value_info,
          .external_data = std::move(external_data)};
}

tasks::Preparation for_rules(tasks::Preparation preparation, const Rules& rules, bool at_own_opset) {
  preparation.target = rules.rules.pipeline.target;
  return at_own_opset ? preparation.at_own_opset() : preparation;
}

Graph read(const std::filesystem::path& path, const Rules& rules, const tasks::Preparation& given, bool at_own_opset,
           bool copies) {
  tasks::Preparation preparation = for_rules(given, rules, at_own_opset);
  preparation.access = copies ? FileAccess::copied : FileAccess::shared;
  return {without_gil([&] { return tasks::read_model(path, rules.rules.book, preparation); }), rules};
}

/// The weights stay in the bytes.
Graph parse(const nb::bytes& model, const Rules& rules, const tasks::Preparation& given, bool at_own_opset) {
  const std::string_view bytes(model.c_str(), model.size());
  const std::shared_ptr<const void> owner = share(model);
  const tasks::Preparation preparation = for_rules(given, rules, at_own_opset);
  return {{without_gil([&] { return tasks::parse_model(bytes, owner, rules.rules.book, preparation); })}, rules};
}

/// What reads a whole graph needs its outputs.
template <class Job>
auto work_on_whole(Graph& graph, const Job& job) {
  if (graph.read()[ir::RegionId::root].output == ir::OperatorId::none)
    throw Error("the graph has no outputs yet; call `set_outputs` first");
  return graph.work(job);
}

/// Without this, page faults take two thirds of the time to write a large model to memory.
void prefer_huge_pages(char* memory, std::size_t size) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  void* first = memory;
  if (std::align(kHugePage, kHugePage, first, size) != nullptr)
    madvise(first, size - (size % kHugePage), MADV_HUGEPAGE);
}

nb::object serialize(Graph& graph) {
  nb::object bytes;
  work_on_whole(graph, [&](tasks::Model& model) {
    auto* onnx = std::get_if<onnx::Model>(&model.contents);
    if (onnx == nullptr) throw Error("a pnnx model is two files, so it can only be saved");
    onnx::serialize_model(*onnx, [&](std::size_t size) {
      const Gil gil;
      bytes = nb::steal(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
      if (!bytes.is_valid()) throw nb::python_error();
      char* memory = PyBytes_AsString(bytes.ptr());
      prefer_huge_pages(memory, size);
      return memory;
    });
  });
  return bytes;
}

void tell(nb::handle listener, nb::handle graph, const engine::Change& change) {
  const Gil gil;
  const auto pair = [&](const engine::Replacement& one) {
    return nb::make_tuple(part(graph, one.from), part(graph, one.to));
  };
  call(listener, change.rule != nullptr ? nb::object(text(change.rule->name)) : nb::none(), part(graph, change.root),
       parts(graph, change.moved), parts(graph, change.added), list_of(change.replacements, pair),
       parts(graph, change.erased), parts(graph, change.retyped));
}

nb::dict counts(const tasks::Census& census) {
  nb::dict all;
  for (const auto& [name, count] : census) all[text(name)] = count;
  return all;
}

/// With `original`, which loads the model anew, it also checks that the results stay the same. `runtime` is the
/// folder of the package `onnxruntime`, or empty.
nb::tuple rewrite(nb::pointer_and_handle<Graph> graph, const Rules& rules, std::optional<std::size_t> fuel,
                  const std::vector<std::string>& kept, nb::handle listener, nb::handle original,
                  const std::string& runtime, std::optional<double> tolerance) {
  graph.p->check_dialects(rules);
  engine::Options options = rules.options_for(graph.h);
  options.fuel = fuel;
  options.listener = [&, signals = Signals()](const ir::Graph& /*graph*/, const engine::Change& change) mutable {
    listener.is_none() ? signals() : tell(listener, graph.h, change);
  };
  const auto read_again = [&](bool is_upgraded) {
    const Gil gil;
    const nb::object fresh = call(original, is_upgraded);
    return std::move(nb::cast<Graph&>(fresh).change());
  };
  tasks::Census before;
  std::array<onnx::Work, 2> work;
  std::vector<tasks::Loss> losses;
  const engine::Outcome outcome = work_on_whole(*graph.p, [&](tasks::Model& model) {
    before = tasks::census(model.graph());
    work.front() = onnx::measure_work(model.graph());
    options.kept = tasks::nodes_matching(model.graph(), kept);
    engine::Outcome done = model.rewrite(rules.rules.pipeline, options);
    work.back() = onnx::measure_work(model.graph());
    if (!original.is_none()) {
      losses = tasks::check(model, done, rules.rules.pipeline, options,
                            {.read = read_again, .package = runtime, .tolerance = tolerance});
    }
    return done;
  });
  const tasks::Census after = tasks::census(graph.p->read());
  nb::dict needs;
  for (const auto& [opset, rule] : outcome.missed | std::views::keys) needs[text(rule)] = opset;
  nb::dict errors;
  for (const tasks::Loss& loss : losses) errors[text(loss.output)] = loss.is_resized ? std::nan("") : loss.error;
  return nb::make_tuple(counts(before), counts(after), counts(outcome.fired), needs,
                        printable(tasks::work_table(work) + tasks::summary(before, after, outcome) +
                                  tasks::unknown_versions(graph.p->read())),
                        tasks::figures_of(work.front()), tasks::figures_of(work.back()), errors);
}

nb::tuple explain(nb::pointer_and_handle<Graph> graph, const Rules& rules, const std::string& rule,
                  const std::string& at, bool as_it_is) {
  const engine::Options options = rules.options_for(graph.h);
  const tasks::Answer answer = work_on_whole(*graph.p, [&](tasks::Model& model) {
    return tasks::explain(model.graph(), rules.rules, options, {.rule = rule, .at = at, .as_it_is = as_it_is});
  });
  return nb::make_tuple(parts(graph.h, answer.matches), printable(answer.text));
}

nb::dict evaluate(Graph& graph, const nb::dict& given) {
  const std::map<std::string, ir::Tensor> inputs = to_tensors(given, false);
  Signals signals;
  const eval::Observer observer = [&](ir::OperandId /*value*/, const ir::Tensor& /*tensor*/) { signals(); };
  const std::vector<ir::Tensor> outputs = work_on_whole(
      graph, [&](tasks::Model& model) { return eval::run(model.graph(), {inputs.begin(), inputs.end()}, observer); });
  return to_arrays(graph.read()[ir::RegionId::root].output_names, outputs);
}

nb::list operators(nb::pointer_and_handle<Graph> graph) {
  ir::Graph& whole = graph.p->change().graph();
  std::vector<ir::OperatorId> running;
  std::ranges::copy_if(whole.sorted(), std::back_inserter(running), [&](ir::OperatorId id) {
    return whole[id].kind > ir::KindId::constant && whole[id].region == ir::RegionId::root;
  });
  return parts(graph.h, running);
}

nb::dict outputs(nb::pointer_and_handle<Graph> graph) {
  const ir::Graph& whole = graph.p->read();
  nb::dict named;
  std::size_t at = 0;
  for (const std::string& name : whole[ir::RegionId::root].output_names)
    named[text(name)] = part(graph.h, whole.outputs(ir::RegionId::root)[at++]);
  return named;
}

}  // namespace

Graph::Graph(tasks::Model model, const Rules& rules)
    : model_(std::make_unique<tasks::Model>(std::move(model))), graph_(&model_->graph()) {
  for (const auto& unit : rules.rules.book.libraries() | std::views::reverse) {
    for (const grammar::DialectEntry& dialect : unit->library.catalog.dialects) {
      if (fingerprints_.emplace(dialect.name, dialect.fingerprint).second) dialects_.emplace_back(dialect.name);
    }
  }
}

ir::Graph& Graph::read() const {
  if (graph_ == nullptr) throw Error("this graph lasted only for the call of an `extern fn`");
  if (worker_ != std::thread::id() && worker_ != std::this_thread::get_id())
    throw Error("another thread is working on this graph");
  return *graph_;
}

tasks::Model& Graph::change() {
  std::ignore = read();
  if (model_ == nullptr || worker_ != std::thread::id()) throw Error("the graph is in the middle of being rewritten");
  return *model_;
}

void Graph::check_dialects(const Rules& rules) const {
  for (const auto& unit : rules.rules.book.libraries()) {
    for (const grammar::DialectEntry& dialect : unit->library.catalog.dialects) {
      const auto own = fingerprints_.find(dialect.name);
      if (own != fingerprints_.end() && own->second != dialect.fingerprint)
        throw Error("the graph was made with another declaration of the dialect `{}`", dialect.name);
    }
  }
}

Loan::Loan(ir::Graph& graph, nb::handle own)
    : graph_(own.is_valid() && nb::inst_ptr<Graph>(own)->graph_ == &graph ? nb::borrow(own) : nb::cast(Graph(graph))) {}

Loan::~Loan() {
  Graph& lent = *nb::inst_ptr<Graph>(graph_);
  if (lent.model_ == nullptr) lent.graph_ = nullptr;
}

void bind_graph(nb::module_& module) {
  module.def("is_pnnx", [](const std::filesystem::path& path) { return tasks::format_of(path) == Format::pnnx; });
  nb::class_<tasks::Preparation>(module, "Preparation")
      .def_static("make", prepare, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
                  nb::arg(), nb::arg().none(), nb::arg());
  nb::class_<Graph>(module, "Graph", collected<Graph>())
      .def_static("read", read)
      .def_static("parse", parse)
      .def("serialize", serialize)
      .def("write",
           [](Graph& graph, const std::filesystem::path& path) {
             work_on_whole(graph, [&](tasks::Model& model) { model.write(path); });
           })
      .def("rewrite", rewrite, nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
           nb::arg().none())
      .def("explain", explain)
      .def("evaluate", evaluate)
      .def("show",
           [](Graph& graph) {
             return printable(graph.work([](tasks::Model& model) { return tasks::show_text(model.graph()); }));
           })
      .def("summary",
           [](Graph& graph) {
             return printable(work_on_whole(graph, [](tasks::Model& model) { return tasks::overview(model.graph()); }));
           })
      .def("operators", operators)
      .def("inputs",
           [](nb::pointer_and_handle<Graph> graph) {
             return parts(graph.h, graph.p->read()[ir::RegionId::root].inputs);
           })
      .def("outputs", outputs);
}

}  // namespace regraft::python
