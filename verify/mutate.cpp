#include "verify/mutate.hpp"

#include <utility>

#include "ir/eval/elements.hpp"
#include "verify/nudge.hpp"
#include "verify/structure.hpp"

namespace regraft::verify {
namespace {

bool is_same(const Setting& left, const Setting& right) {
  const auto* first = std::get_if<ir::AttributeValue>(&left);
  const auto* second = std::get_if<ir::AttributeValue>(&right);
  return first != nullptr && second != nullptr && ir::identical(*first, *second);
}

/// Whether the schema needs nothing that the operator lacks.
bool can_take(const ir::Schema& schema, const Node& op) {
  const auto is_missing = [&](const ir::AttributeSchema& declared) {
    return declared.required && !op.attributes.contains(declared.name);
  };
  return std::ranges::count(schema.inputs, ir::Arity::one, &ir::Port::arity) <= std::ssize(op.inputs) &&
         ir::port_at(schema.inputs, op.inputs.size() - 1) != nullptr &&
         std::ranges::none_of(schema.attributes, is_missing);
}

class Mutator {
 public:
  Mutator(Instance& instance, Proposer& proposer) : instance_(instance), proposer_(proposer), random_(proposer.random) {
    std::vector<bool> holds_structure(instance.nodes.size());
    for (const Node& node : instance.nodes) {
      for (std::size_t position = 0; position < node.inputs.size(); ++position) {
        const ir::Port* port = ir::port_at(node.schema->inputs, position);
        if (node.inputs[position] && port != nullptr && is_structural(port->name))
          holds_structure[node.inputs[position].node] = true;
      }
    }
    for (std::size_t at = 0; at < instance.nodes.size(); ++at) {
      const Node& node = instance.nodes[at];
      (!node.is_leaf()                                            ? operators_
       : holds_structure[at] && ir::is_integer(node.value.type()) ? structures_
                                                                  : data_)
          .push_back(at);
      if (node.is_leaf()) leaves_.push_back(at);
    }
  }

  // Each returns whether there was anything to change.

  bool retype() {
    if (data_.empty()) return false;
    const ElementType from = any(data_).value.type();
    const ElementType to = proposer_.type();
    for (const std::size_t at : one_or_all(data_)) {
      Tensor& value = instance_.nodes[at].value;
      if (value.type() == from) value = eval::convert(value, to);
    }
    if (random_.one_in(2)) {
      for_each_attribute([&](const ir::AttributeSchema& declared, ir::AttributeValue& value) {
        if (declared.type == ir::AttributeType::element_type && ir::identical(value, static_cast<std::int64_t>(from)))
          value = static_cast<std::int64_t>(to);
      });
    }
    return from != to;
  }

  /// Changes one size wherever it occurs, so that what agreed still does.
  bool resize() { return resize_to(proposer_.size()); }
  bool shrink_size() { return resize_to(random_.between(1, 2)); }

  bool resize_axis() {
    if (data_.empty()) return false;
    const std::int64_t size = proposer_.size();
    const std::size_t back = random_.below(any(data_).value.shape().size());
    for (const std::size_t at : some(data_)) {
      reshape(at, [&](Extents& shape) {
        if (back < shape.size()) shape[shape.size() - 1 - back] = size;
      });
    }
    return true;
  }

  /// It keeps sizes in proportion, such as that of a table to the features that it turns.
  bool double_axis() {
    const std::size_t back = random_.below(random_.between(1, 3));
    for (const std::size_t at : data_) {
      reshape(at, [&](Extents& shape) {
        if (back < shape.size()) shape[shape.size() - 1 - back] *= 2;
      });
    }
    return !data_.empty() && instance_.element_count() < 2048;
  }

  /// A Reshape groups the same elements in another way.
  bool regroup() {
    const std::size_t chosen = random_.pick(operators_);
    if (instance_.nodes[chosen].schema->name != "Reshape") return false;
    Extents shape = instance_.nodes[chosen].results.front().shape;
    if (shape.size() < 2) return false;
    std::int64_t& from = random_.pick(shape);
    const std::int64_t factor = from % 2 == 0 && random_.one_in(2) ? 2 : std::max<std::int64_t>(from, 1);
    from /= factor;
    random_.pick(shape) *= factor;
    const Use target = instance_.add({.value = Tensor::from_integers(ElementType::i64, {std::ssize(shape)}, shape)});
    instance_.nodes[chosen].set_input(1, target);
    if (random_.one_in(2)) reveal_sizes();
    return true;
  }

  bool add_axis() { return change_rank(true); }
  bool drop_axis() { return change_rank(false); }

  bool shuffle_axes() {
    if (data_.empty()) return false;
    reshape(random_.pick(data_), [&](Extents& shape) { random_.shuffle(shape); });
    return true;
  }

  bool hide_size() {
    if (data_.empty()) return false;
    const std::int64_t size = any_size();
    const int number = random_.pick({1, 1, 2, 0});
    for (const std::size_t at : one_or_all(data_)) {
      Node& node = instance_.nodes[at];
      for (std::size_t axis = 0; axis < node.value.shape().size(); ++axis) {
        if (node.value.shape()[axis] == size && !random_.one_in(5)) node.symbols[axis] = number;
      }
    }
    return true;
  }

  /// Each axis of each input gets a symbol of its own, so that inference can refute nothing.
  bool hide_all_sizes() {
    int symbol = 2;
    for (const std::size_t at : data_) {
      Node& node = instance_.nodes[at];
      for (std::size_t axis = 0; axis < node.value.shape().size(); ++axis) {
        if (!random_.one_in(4)) node.symbols[axis] = ++symbol;
      }
    }
    return true;
  }

  bool empty_axis() { return resize_to(0); }

  bool hide_type() {
    if (data_.empty()) return false;
    Node& node = any(data_);
    (random_.one_in(3) ? node.hides_type : node.hides_rank) = true;
    return node.is_input;
  }

  /// Between equal sizes, a mistaken axis does not show in the shape.
  bool equalise_sizes() {
    const std::int64_t size = random_.between(2, 3);
    const bool grows_inputs = random_.one_in(2);
    for (const std::size_t at : data_) {
      const std::int64_t kept = grows_inputs && instance_.nodes[at].is_input ? 0 : 1;
      reshape(at, [&](Extents& shape) {
        std::ranges::replace_if(shape, [&](std::int64_t old) { return old > kept; }, size);
      });
    }
    return !data_.empty();
  }

  bool reveal_sizes() {
    for (const std::size_t at : one_or_all(leaves_)) instance_.nodes[at].reveal();
    return true;
  }

  bool toggle_constant() {
    if (leaves_.empty()) return false;
    Node& node = any(leaves_);
    node.is_input = !node.is_input;
    return true;
  }

  bool change_constant() {
    if (leaves_.empty()) return false;
    const std::size_t chosen = random_.pick(leaves_);
    const Tensor old = instance_.nodes[chosen].value;
    const bool is_structure = std::ranges::count(structures_, chosen) > 0;
    if (instance_.nodes[chosen].is_input && !is_structure) return false;
    const Tensor changed = is_structure        ? nudged_structure(old, random_)
                           : random_.one_in(2) ? nudged_data(old, proposer_)
                                               : proposer_.constant({old.type(), old.shape()});
    for (const std::size_t at : random_.one_in(2) ? leaves_ : std::vector{chosen}) {
      if (instance_.nodes[at].value == old) instance_.nodes[at].value = changed;
    }
    return true;
  }

  /// Other operators with the same attribute may follow, since patterns often want them equal.
  bool change_attribute() {
    Node& op = any(operators_);
    const std::vector<ir::AttributeSchema>& choices =
        !op.schema->implied.empty() && random_.one_in(4) ? op.schema->implied : op.schema->attributes;
    if (choices.empty()) return false;
    const bool changes_given = !op.attributes.empty() && random_.one_in(2);
    const ir::AttributeSchema* declared =
        changes_given ? op.schema->argument(random_.pick(op.attributes).first) : &random_.pick(choices);
    if (declared == nullptr) return false;
    const std::optional<Setting> old =
        op.attributes.contains(declared->name) ? std::optional(op.attributes[declared->name]) : std::nullopt;
    std::optional<Setting> changed = proposer_.attribute(instance_, op, *declared);
    if (!changed) return false;
    if (const auto* list = old ? std::get_if<Extents>(std::get_if<ir::AttributeValue>(&*old)) : nullptr;
        list != nullptr && random_.one_in(2)) {
      changed = ir::AttributeValue(nudged(*list, random_));
    }
    if (old && random_.one_in(2) && std::holds_alternative<ir::AttributeValue>(*changed)) {
      for_each_attribute([&](const ir::AttributeSchema& other, ir::AttributeValue& value) {
        if (other.name == declared->name && is_same(value, *old)) value = std::get<ir::AttributeValue>(*changed);
      });
    }
    op.attributes[declared->name] = *changed;
    return true;
  }

  bool drop_attribute() {
    Node& op = any(operators_);
    return !op.attributes.empty() && op.attributes.erase(std::string(random_.pick(op.attributes).first)) > 0;
  }

  bool new_operand() {
    const std::size_t chosen = random_.pick(operators_);
    const Node& op = instance_.nodes[chosen];
    const std::size_t position = random_.below(std::max(op.schema->inputs.size(), op.inputs.size() + 1));
    const Use old = op.input(position);
    if (ir::port_at(op.schema->inputs, position) == nullptr || (old && !instance_.nodes[old.node].is_leaf()))
      return false;
    const Layout layout = proposer_.operand_layout(instance_, op, position, instance_.layout(op.input(0)));
    Node leaf = proposer_.operand(instance_, op, position, layout,
                                  old ? instance_.nodes[old.node].is_input : random_.one_in(2));
    if (old && random_.one_in(2)) {
      instance_.nodes[old.node] = std::move(leaf);
    } else {
      const Use added = instance_.add(std::move(leaf));
      instance_.nodes[chosen].set_input(position, added);
    }
    return true;
  }

  /// One reader of a value gets an input of its own.
  bool cut_operand() {
    const std::size_t chosen = random_.pick(operators_);
    const std::size_t position = random_.below(instance_.nodes[chosen].inputs.size());
    const Use old = instance_.nodes[chosen].input(position);
    if (!old) return false;
    const Use added = instance_.add(proposer_.leaf(instance_.layout(old), true));
    instance_.nodes[chosen].set_input(position, added);
    return true;
  }

  bool drop_operand() {
    Node& op = any(operators_);
    if (op.inputs.size() < 2) return false;
    const std::size_t position = random_.below(op.inputs.size());
    if (ir::port_at(op.schema->inputs, SIZE_MAX) != nullptr) {
      op.inputs.erase(op.inputs.begin() + static_cast<std::ptrdiff_t>(position));
      return true;
    }
    op.set_input(position, {});
    return position < op.schema->inputs.size() && op.schema->inputs[position].arity == ir::Arity::optional;
  }

  bool swap_operands() {
    Node& op = any(operators_);
    if (op.inputs.size() < 2) return false;
    const std::size_t first = random_.below(op.inputs.size() - 1);
    std::swap(op.inputs[first], op.inputs[first + 1]);
    return true;
  }

  bool rewire() {
    const std::size_t chosen = random_.pick(operators_);
    std::vector<Use>& inputs = instance_.nodes[chosen].inputs;
    if (inputs.empty() || chosen == 0) return false;
    random_.pick(inputs) = any_use(random_.below(chosen));
    return true;
  }

  bool change_operator() {
    const Node& example = any(operators_);
    const ir::Schema* old = example.schema;
    OperatorName name;
    const ir::Schema* schema = nullptr;
    for (int attempt = 0; schema == nullptr || schema == old || !can_take(*schema, example); ++attempt) {
      if (attempt == 16) return false;
      name = proposer_.operator_name();
      schema = schema_at(*name.dialect, name.name, instance_.opset);
    }
    for (const std::size_t at : one_or_all(operators_)) {
      Node& op = instance_.nodes[at];
      if (op.schema != old) continue;
      op.dialect = name.dialect;
      op.schema = schema;
      op.branches.clear();
      std::erase_if(op.attributes, [&](const auto& attribute) { return schema->argument(attribute.first) == nullptr; });
    }
    return true;
  }

  /// An inner value gets another reader, or an operator gives one more of its optional results.
  bool add_output() {
    const std::size_t chosen = random_.pick(operators_);
    Node& op = instance_.nodes[chosen];
    if (ir::port_at(op.schema->outputs, op.results.size()) != nullptr && random_.one_in(2)) op.results.emplace_back();
    const Use use{static_cast<int>(chosen), static_cast<std::uint32_t>(op.results.size() - 1)};
    if (std::ranges::count(instance_.outputs, use) > 0) return false;
    instance_.outputs.push_back(use);
    return true;
  }

  bool drop_output() {
    std::vector<Use>& outputs = instance_.outputs;
    if (outputs.size() > 1 && random_.one_in(2)) {
      outputs.erase(outputs.begin() + random_.between(0, std::ssize(outputs) - 1));
    } else {
      outputs = {any_use(random_.pick(operators_))};
    }
    return true;
  }

  bool change_opset() {
    const std::optional<int> opset = proposer_.opset();
    return std::exchange(instance_.opset, opset) != opset;
  }

  bool change_parameters() {
    proposer_.set_parameters(instance_);
    return !instance_.parameters.empty();
  }

  [[nodiscard]] bool has_operators() const { return !operators_.empty(); }

 private:
  Node& any(const std::vector<std::size_t>& nodes) { return instance_.nodes[random_.pick(nodes)]; }

  Use any_use(std::size_t node) {
    return {static_cast<int>(node), static_cast<std::uint32_t>(random_.below(instance_.nodes[node].results.size()))};
  }

  std::int64_t any_size() {
    const Extents& shape = any(data_).value.shape();
    return shape.empty() ? 1 : random_.pick(shape);
  }

  std::vector<std::size_t> one_or_all(const std::vector<std::size_t>& nodes) {
    return !nodes.empty() && random_.one_in(3) ? std::vector{random_.pick(nodes)} : nodes;
  }

  /// One node, or some of them.
  std::vector<std::size_t> some(std::vector<std::size_t> nodes) {
    random_.shuffle(nodes);
    nodes.resize(random_.one_in(2) ? 1 : random_.between(1, std::ssize(nodes)));
    return nodes;
  }

  void for_each_attribute(const std::function<void(const ir::AttributeSchema&, ir::AttributeValue&)>& visit) {
    for (Node& node : instance_.nodes) {
      for (auto& [name, setting] : node.attributes) {
        const ir::AttributeSchema* declared = node.schema->argument(name);
        if (auto* value = std::get_if<ir::AttributeValue>(&setting); value != nullptr && declared != nullptr)
          visit(*declared, *value);
      }
    }
  }

  void reshape(std::size_t node, const std::function<void(Extents&)>& change) {
    Tensor& value = instance_.nodes[node].value;
    Extents shape = value.shape();
    change(shape);
    if (shape != value.shape()) value = refit(value, shape);
  }

  bool resize_to(std::int64_t size) {
    if (data_.empty()) return false;
    const std::int64_t old = any_size();
    for (const std::size_t at : data_) reshape(at, [&](Extents& shape) { std::ranges::replace(shape, old, size); });
    for (const std::size_t at : structures_) {
      Tensor& value = instance_.nodes[at].value;
      Extents list = value.integers();
      if (random_.one_in(2)) std::ranges::replace(list, old, size);
      value = Tensor::from_integers(value.type(), value.shape(), list);
    }
    return old != size;
  }

  /// At the front or the back, of one leaf or of all that have its rank or more.
  bool change_rank(bool grows) {
    if (data_.empty()) return false;
    const std::size_t chosen = random_.pick(data_);
    const std::size_t rank = instance_.nodes[chosen].value.shape().size();
    const bool at_front = !random_.one_in(3);
    const std::int64_t size = random_.one_in(2) ? 1 : proposer_.size();
    for (const std::size_t at : random_.one_in(2) ? data_ : std::vector{chosen}) {
      reshape(at, [&](Extents& shape) {
        if (shape.size() < rank) return;
        if (grows) shape.insert(at_front ? shape.begin() : shape.end(), size);
        if (!grows && !shape.empty()) shape.erase(at_front ? shape.begin() : shape.end() - 1);
      });
    }
    return grows ? rank < 5 : rank > 0;
  }

  Instance& instance_;
  Proposer& proposer_;
  Random& random_;
  std::vector<std::size_t> operators_;
  std::vector<std::size_t> leaves_;
  std::vector<std::size_t> data_;
  std::vector<std::size_t> structures_;
};

struct Mutation {
  bool (Mutator::*apply)();
  int weight;
  int weight_to_simplify;
};

constexpr auto kMutations = std::to_array<Mutation>({
    {&Mutator::retype, 8, 2},
    {&Mutator::resize, 4, 0},
    {&Mutator::shrink_size, 0, 6},
    {&Mutator::resize_axis, 6, 4},
    {&Mutator::add_axis, 4, 0},
    {&Mutator::drop_axis, 3, 6},
    {&Mutator::shuffle_axes, 2, 0},
    {&Mutator::hide_size, 5, 0},
    {&Mutator::reveal_sizes, 1, 1},
    {&Mutator::toggle_constant, 2, 1},
    {&Mutator::change_constant, 14, 2},
    {&Mutator::change_attribute, 14, 2},
    {&Mutator::drop_attribute, 1, 3},
    {&Mutator::new_operand, 10, 2},
    {&Mutator::cut_operand, 1, 2},
    {&Mutator::drop_operand, 2, 2},
    {&Mutator::swap_operands, 2, 0},
    {&Mutator::rewire, 1, 2},
    {&Mutator::change_operator, 5, 0},
    {&Mutator::double_axis, 3, 0},
    {&Mutator::regroup, 8, 0},
    {&Mutator::add_output, 2, 0},
    {&Mutator::drop_output, 1, 2},
    {&Mutator::change_opset, 3, 2},
    {&Mutator::change_parameters, 2, 0},
    {&Mutator::hide_type, 4, 0},
    {&Mutator::hide_all_sizes, 2, 0},
    {&Mutator::empty_axis, 2, 0},
    {&Mutator::equalise_sizes, 3, 0},
});

void apply_one(Instance& instance, Proposer& proposer, int Mutation::* weight) {
  int total = 0;
  for (const Mutation& mutation : kMutations) total += mutation.*weight;
  for (int attempt = 0; attempt < 8; ++attempt) {
    std::int64_t left = proposer.random.between(1, total);
    const auto* chosen =
        std::ranges::find_if(kMutations, [&](const Mutation& mutation) { return (left -= mutation.*weight) <= 0; });
    Instance changed = instance;
    Mutator mutator(changed, proposer);
    if (!mutator.has_operators()) return;
    if (!(mutator.*chosen->apply)()) continue;
    changed.tidy();
    instance = std::move(changed);
    return;
  }
}

}  // namespace

void mutate(Instance& instance, Proposer& proposer) { apply_one(instance, proposer, &Mutation::weight); }

void simplify(Instance& instance, Proposer& proposer) { apply_one(instance, proposer, &Mutation::weight_to_simplify); }

}  // namespace regraft::verify
