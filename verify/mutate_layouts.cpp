// Mutations of element types and shapes, and of how much of them the graph declares.
#include "ir/evaluation/elements.hpp"
#include "verify/mutator.hpp"
#include "verify/nudge.hpp"

namespace regraft::verify {
namespace {

std::int64_t any_size(const Mutator& m) {
  const Extents& shape = m.any(m.data).value.shape();
  return shape.empty() ? 1 : m.random.pick(shape);
}

/// One node, or some of them.
Nodes some(const Mutator& m, Nodes nodes) {
  m.random.shuffle(nodes);
  nodes.resize(m.random.one_in(2) ? 1 : m.random.between(1, std::ssize(nodes)));
  return nodes;
}

void reshape(const Mutator& m, std::size_t node, const std::function<void(Extents&)>& change) {
  Tensor& value = m.instance.nodes[node].value;
  Extents shape = value.shape();
  change(shape);
  if (shape != value.shape()) value = refit(value, shape);
}

bool resize_to(const Mutator& m, std::int64_t size) {
  if (m.data.empty()) return false;
  const std::int64_t old = any_size(m);
  for (const std::size_t at : m.data) reshape(m, at, [&](Extents& shape) { std::ranges::replace(shape, old, size); });
  for (const std::size_t at : m.structures) {
    Tensor& value = m.instance.nodes[at].value;
    Extents list = value.integers();
    if (m.random.one_in(2)) std::ranges::replace(list, old, size);
    value = Tensor::from_integers(value.type(), value.shape(), list);
  }
  return old != size;
}

/// At the front or the back, of one leaf or of all that have its rank or more.
bool change_rank(const Mutator& m, bool grows) {
  if (m.data.empty()) return false;
  const std::size_t chosen = m.random.pick(m.data);
  const std::size_t rank = m.instance.nodes[chosen].value.shape().size();
  const bool at_front = !m.random.one_in(3);
  const std::int64_t size = m.random.one_in(2) ? 1 : m.proposer.size();
  for (const std::size_t at : m.random.one_in(2) ? m.data : std::vector{chosen}) {
    reshape(m, at, [&](Extents& shape) {
      if (shape.size() < rank) return;
      if (grows) shape.insert(at_front ? shape.begin() : shape.end(), size);
      if (!grows && !shape.empty()) shape.erase(at_front ? shape.begin() : shape.end() - 1);
    });
  }
  if (!grows) return rank > 0;
  return rank < 5 || (rank < 8 && m.proposer.mentioned_number() >= static_cast<double>(rank));
}

bool retype(const Mutator& m) {
  if (m.data.empty()) return false;
  const ElementType from = m.any(m.data).value.type();
  const ElementType to = m.proposer.type();
  for (const std::size_t at : m.one_or_all(m.data)) {
    Tensor& value = m.instance.nodes[at].value;
    if (value.type() == from) value = eval::convert(value, to);
  }
  if (m.random.one_in(2)) {
    m.for_each_attribute([&](const ir::AttributeSchema& declared, ir::AttributeValue& value) {
      if (declared.type == ir::AttributeType::element_type && ir::identical(value, static_cast<std::int64_t>(from)))
        value = static_cast<std::int64_t>(to);
    });
  }
  return from != to;
}

/// Changes one size wherever it occurs, so that what agreed still does.
bool resize(const Mutator& m) { return resize_to(m, m.proposer.size()); }

bool shrink_size(const Mutator& m) { return resize_to(m, m.random.between(1, 2)); }

bool empty_axis(const Mutator& m) { return resize_to(m, 0); }

/// The graph stays as it is, and runs with another size for one of its symbols.
bool resize_symbol(const Mutator& m) {
  if (m.data.empty()) return false;
  const Node& chosen = m.any(m.data);
  if (chosen.symbols.empty()) return false;
  const std::size_t place = m.random.pick(chosen.symbols).first;
  const int number = chosen.symbols.at(place);
  if (place >= chosen.value.shape().size()) return false;
  const std::int64_t old = chosen.value.shape()[place];
  const auto size = m.random.pick<std::int64_t>({0, 0, 1, 1, old + 1, 2 * old});
  for (const std::size_t at : m.data) {
    reshape(m, at, [&](Extents& shape) {
      for (const auto& [axis, other] : m.instance.nodes[at].symbols) {
        if (other == number && axis < shape.size() && shape[axis] == old) shape[axis] = size;
      }
    });
  }
  return size != old;
}

bool resize_axis(const Mutator& m) {
  if (m.data.empty()) return false;
  const std::int64_t size = m.proposer.size();
  const std::size_t back = m.random.below(m.any(m.data).value.shape().size());
  for (const std::size_t at : some(m, m.data)) {
    reshape(m, at, [&](Extents& shape) {
      if (back < shape.size()) shape[shape.size() - 1 - back] = size;
    });
  }
  return true;
}

/// One leaf grows by what another loses, as the parts of a whole may.
bool trade_sizes(const Mutator& m) {
  if (m.data.size() < 2) return false;
  const std::size_t giver = m.random.pick(m.data);
  const std::size_t taker = m.random.pick(m.data);
  const Extents given = m.instance.nodes[giver].value.shape();
  if (giver == taker || given.empty() || given.size() != m.instance.nodes[taker].value.shape().size()) return false;
  const std::size_t axis = m.random.below(given.size());
  const std::int64_t amount = m.random.one_in(2) ? given[axis] : std::min<std::int64_t>(given[axis], 1);
  reshape(m, giver, [&](Extents& shape) { shape[axis] -= amount; });
  reshape(m, taker, [&](Extents& shape) { shape[axis] += amount; });
  return amount > 0;
}

/// It keeps sizes in proportion, such as that of a table to the features that it turns.
bool double_axis(const Mutator& m) {
  const std::size_t back = m.random.below(m.random.between(1, 3));
  for (const std::size_t at : m.data) {
    reshape(m, at, [&](Extents& shape) {
      if (back < shape.size()) shape[shape.size() - 1 - back] *= 2;
    });
  }
  return !m.data.empty() && m.instance.element_count() < 2048;
}

/// Between equal sizes, a mistaken axis does not show in the shape.
bool equalise_sizes(const Mutator& m) {
  const std::int64_t size = m.random.between(2, 3);
  const bool grows_inputs = m.random.one_in(2);
  for (const std::size_t at : m.data) {
    const std::int64_t kept = grows_inputs && m.instance.nodes[at].is_input ? 0 : 1;
    reshape(m, at, [&](Extents& shape) {
      std::ranges::replace_if(shape, [&](std::int64_t old) { return old > kept; }, size);
    });
  }
  return !m.data.empty();
}

bool add_axis(const Mutator& m) { return change_rank(m, true); }

/// The leaves of the highest rank get a last axis, and each list an entry for it, as when a layer goes from one spatial
/// axis to two.
bool add_axis_throughout(const Mutator& m) {
  std::size_t rank = 0;
  for (const std::size_t at : m.data) rank = std::max(rank, m.instance.nodes[at].value.shape().size());
  for (const std::size_t at : m.data) {
    reshape(m, at, [&](Extents& shape) {
      if (rank > 0 && shape.size() == rank) shape.push_back(shape.back());
    });
  }
  m.for_each_attribute([&](const ir::AttributeSchema& /*declared*/, ir::AttributeValue& value) {
    if (auto* list = std::get_if<Extents>(&value); list != nullptr && !list->empty()) list->push_back(list->back());
  });
  return rank > 0 && rank < 5;
}

bool drop_axis(const Mutator& m) { return change_rank(m, false); }

bool shuffle_axes(const Mutator& m) {
  if (m.data.empty()) return false;
  reshape(m, m.random.pick(m.data), [&](Extents& shape) { m.random.shuffle(shape); });
  return true;
}

bool reveal_sizes(const Mutator& m) {
  for (const std::size_t at : m.one_or_all(m.leaves)) m.instance.nodes[at].reveal();
  return true;
}

/// An operator that is told the shape of its result groups the same elements in another way.
bool regroup(const Mutator& m) {
  const std::size_t chosen = m.random.pick(m.operators);
  Node op = m.instance.nodes[chosen];
  if (op.results.empty() || op.results.front().shape.size() < 2) return false;
  Extents shape = op.results.front().shape;
  std::int64_t& from = m.random.pick(shape);
  const std::int64_t factor = from % 2 == 0 && m.random.one_in(2) ? 2 : std::max<std::int64_t>(from, 1);
  from /= factor;
  m.random.pick(shape) *= factor;
  if (!m.instance.set_result_shape(op, shape)) return false;
  m.instance.nodes[chosen] = std::move(op);
  if (m.random.one_in(2)) reveal_sizes(m);
  return true;
}

bool hide_size(const Mutator& m) {
  if (m.data.empty()) return false;
  const std::int64_t size = any_size(m);
  const int number = m.random.pick({1, 1, 2, 0});
  for (const std::size_t at : m.one_or_all(m.data)) {
    Node& node = m.instance.nodes[at];
    for (std::size_t axis = 0; axis < node.value.shape().size(); ++axis) {
      if (node.value.shape()[axis] == size && !m.random.one_in(5)) node.symbols[axis] = number;
    }
  }
  return true;
}

/// Each axis of each input gets a symbol of its own, so that inference can refute nothing.
bool hide_all_sizes(const Mutator& m) {
  int symbol = 2;
  for (const std::size_t at : m.data) {
    Node& node = m.instance.nodes[at];
    for (std::size_t axis = 0; axis < node.value.shape().size(); ++axis) {
      if (!m.random.one_in(4)) node.symbols[axis] = ++symbol;
    }
  }
  return true;
}

bool hide_type(const Mutator& m) {
  if (m.data.empty()) return false;
  Node& node = m.any(m.data);
  (m.random.one_in(3) ? node.hides_type : node.hides_rank) = true;
  return node.is_input;
}

constexpr auto kMutations = std::to_array<Mutation>({
    {retype, 8, 2},
    {resize, 4, 0},
    {shrink_size, 0, 6},
    {empty_axis, 2, 0},
    {resize_symbol, 12, 2},
    {resize_axis, 6, 4},
    {trade_sizes, 5, 0},
    {double_axis, 3, 0},
    {equalise_sizes, 3, 0},
    {add_axis, 4, 0},
    {add_axis_throughout, 3, 0},
    {drop_axis, 3, 6},
    {shuffle_axes, 2, 0},
    {reveal_sizes, 1, 1},
    {regroup, 8, 0},
    {hide_size, 5, 0},
    {hide_all_sizes, 2, 0},
    {hide_type, 4, 0},
});

}  // namespace

std::span<const Mutation> layout_mutations() { return kMutations; }

}  // namespace regraft::verify
