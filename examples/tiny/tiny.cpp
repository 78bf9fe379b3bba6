// A compiler for lines such as `b = Mul a 4`, which leaves its optimisation to regraft.
#include <deque>
#include <iostream>
#include <sstream>

#include "functions.hpp"
#include "tiny.rules.hpp"
#include <regraft/engine/rewrite.hpp>
#include <regraft/ir/inference.hpp>
#include <regraft/support/error.hpp>

namespace {

using namespace regraft;

/// The compiler's own record of a statement, which each operator's handle points to.
struct Statement {
  std::size_t line;
};

class Parser {
 public:
  explicit Parser(ir::Graph& graph) : graph_(graph) {}

  void parse(std::istream& source) {
    for (std::string line; std::getline(source, line);) {
      statements_.push_back({statements_.size() + 1});
      std::istringstream words(line);
      std::string name;
      std::string equals;
      std::string kind;
      if (!(words >> name >> equals >> kind) || equals != "=") throw fault("expected `name = Operator arguments`");
      std::vector<ir::OperandId> inputs;
      for (std::string word; words >> word;) inputs.push_back(argument(word));
      values_[name] = operation(name, kind, inputs);
    }
    graph_.set_outputs({}, {});
    infer_types(graph_);
  }

 private:
  ir::OperandId operation(const std::string& name, const std::string& kind, std::span<const ir::OperandId> inputs) {
    const std::map<std::string, std::size_t> arity{{"Input", 0}, {"Print", 1}, {"Add", 2}, {"Mul", 2}};
    if (!arity.contains(kind) || arity.at(kind) != inputs.size()) throw fault("no such operator takes these arguments");
    if (kind == "Input") return graph_.add_input(name, {.element = ir::ElementType::u32, .shape = ir::ShapeId::scalar});
    return add(kind, inputs, {});
  }

  ir::OperandId argument(const std::string& word) {
    if (values_.contains(word)) return values_.at(word);
    std::uint32_t number = 0;
    if (!(std::istringstream(word) >> number)) throw fault("`" + word + "` is not defined");
    return add("Number", {}, {{"value", std::int64_t{number}}});
  }

  ir::OperandId add(std::string_view kind, std::span<const ir::OperandId> inputs,
                    std::vector<ir::Attribute> attributes) {
    return graph_.output(graph_.add({.kind = graph_.kind("tiny", kind),
                                     .inputs = inputs,
                                     .attributes = graph_.attribute_table().intern(attributes),
                                     .handle = &statements_.back()}));
  }

  [[nodiscard]] Error fault(const std::string& what) const { return {"line {}: {}", statements_.size(), what}; }

  ir::Graph& graph_;
  std::deque<Statement> statements_;
  std::map<std::string, ir::OperandId> values_;
};

/// An operator that a rule made has no handle, but its origin has.
std::size_t line_of(const ir::Graph& graph, ir::OperatorId id) {
  return static_cast<const Statement*>(graph.handle(graph.origin(id)))->line;
}

void optimise(ir::Graph& graph, const engine::Rulebook& book) {
  engine::Options options;
  options.externals["exact_log2"] = exact_log2();
  options.listener = [](const ir::Graph& changed, const engine::Change& change) {
    if (change.rule == nullptr && change.erased.empty()) return;
    std::cout << "; line " << line_of(changed, change.root) << ": "
              << (change.rule != nullptr ? change.rule->name : "unused") << '\n';
  };
  rewrite(graph, book.pipeline("tiny"), options);
}

void emit(ir::Graph& graph) {
  std::map<ir::OperandId, std::string> registers;
  for (const ir::OperandId input : graph[ir::RegionId::root].inputs) registers[input] = graph.name(input);
  for (const ir::OperatorId id : graph.sorted()) {
    if (graph.kind_of(id).schema == nullptr) continue;
    const std::string result = "r" + std::to_string(registers.size());
    std::cout << result << " = " << graph.kind_of(id).name();
    for (const ir::OperandId input : graph.inputs(id)) std::cout << ' ' << registers.at(input);
    for (const ir::Attribute& attribute : graph.attributes(id))
      std::cout << ' ' << std::get<std::int64_t>(attribute.value);
    std::cout << "  ; line " << line_of(graph, id) << '\n';
    registers[graph.output(id)] = result;
  }
}

}  // namespace

int main() try {
  engine::Rulebook book;
  book.add(tiny_rules());
  ir::Graph graph(book.dialects());
  Parser parser(graph);
  parser.parse(std::cin);
  optimise(graph, book);
  emit(graph);
} catch (const std::exception& error) {
  std::cerr << "tiny: " << error.what() << '\n';
  return 1;
}
