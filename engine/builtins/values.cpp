// What is known of a value, and the elements of a constant.
#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "engine/narrow_floats.hpp"
#include "engine/transaction.hpp"
#include "ir/editor.hpp"
#include "ir/rank.hpp"
#include <regraft/engine/builtins/graphs.hpp>
#include <regraft/engine/builtins/lists.hpp>
#include <regraft/engine/builtins/numbers.hpp>
#include <regraft/engine/builtins/patterns.hpp>

namespace regraft::engine::builtin {
namespace {

/// Nothing is known of what is absent, and rules see no types inside a sequence or an optional.
ir::Type type_of(Match& m, OperandId x) {
  return present(x) && m.graph.type(x).container == ir::Container::tensor ? m.graph.type(x) : ir::Type{};
}

/// The value whose readers count as those of `x`.
OperandId read_as(Match& m, OperandId x) {
  if (m.is_fact) m.facts->watch_readers(x);
  if (m.graph.is_live(m.graph.producer(x))) return x;
  const auto successor = std::ranges::find(m.successors, x, &std::pair<OperandId, OperandId>::first);
  return successor != m.successors.end() ? successor->second : x;
}

template <class T>
T unknown(Match& m, String what, OperandId x) {
  return m.fail<T>(
      [&] { return present(x) ? fmt::format("the {} of {} is unknown", what, m.describe(x)) : "a value is absent"; });
}

/// Null, having failed, unless it holds real numbers.
const ir::Tensor* numbers_of(Match& m, TensorId x) {
  const ir::Tensor* held = present(x) ? &m.graph.tensors()[x] : nullptr;
  if (held == nullptr || ir::info(held->type()).precision == 0)
    return m.fail<const ir::Tensor*>("a constant does not hold numbers");
  m.spend_on(*held);
  return m.is_exhausted() ? nullptr : held;
}

const ir::Tensor* uniform(Match& m, TensorId x) {
  const ir::Tensor* held = numbers_of(m, x);
  return held == nullptr || is_uniform(*held) ? held
                                              : m.fail<const ir::Tensor*>("a constant is not one number throughout");
}

Int exact_integer(Match& m, const ir::Tensor& held, Int at) {
  const bool may_not_fit = ir::is_float(held.type()) || (held.type() == DType::u64 && held.integer(at) == INT64_MAX);
  return may_not_fit ? to_int(m, held.number(at)) : held.integer(at);
}

Float exact_real(Match& m, const ir::Tensor& held, Int at) {
  const Float value = held.number(at);
  return ir::is_float(held.type()) || std::abs(value) < 0x1p53
             ? value
             : m.fail<Float>("{} is too large to be exact as a float", value);
}

template <class Read>
auto elements_of(Match& m, TensorId x, const Read& read) {
  const ir::Tensor* held = numbers_of(m, x);
  const auto positions = std::views::iota(Int{0}, held != nullptr ? held->size() : 0);
  return map(m, positions, [&](Int at) { return read(m, *held, at); });
}

template <Number T>
bool fits(T number, DType type) {
  const ir::ElementInfo& info = ir::info(type);
  const auto real = static_cast<Float>(number);
  if (!ir::is_float(type)) return real == std::trunc(real) && real >= info.lowest && real <= info.largest;
  if (!std::isfinite(real)) return std::isnan(real) ? info.has_nan : info.has_infinity;
  if (real == 0 || (std::abs(real) >= info.smallest && std::abs(real) <= info.largest)) return true;
  const Float rounded = ir::Tensor::from_numbers(type, {}, {&real, 1}).number(0);
  return rounded != 0 && std::isfinite(rounded);
}

bool loses_digits(Float real, DType type) {
  return is_subnormal(real, type) &&
         is_inaccurate(std::abs(ir::Tensor::from_numbers(type, {}, {&real, 1}).number(0) - real), std::abs(real), type);
}

template <Number T>
TensorId make_tensor(Match& m, DType type, List<Int> extents, List<T> elements) {
  if (extents.size() > ir::kMostAxes) return m.fail<TensorId>("a constant may have at most {} axes", ir::kMostAxes);
  const Int count = std::ranges::all_of(extents, [](Int extent) { return extent >= 0; }) ? product(m, extents) : -1;
  if (elements.size() == 1) elements = repeat(m, elements[0], count);
  if (m.is_failing() || std::ssize(elements) != count)
    return m.fail<TensorId>("a constant of {} elements is given {}", count, elements.size());
  if (ir::info(type).precision == 0) return m.fail<TensorId>("{} does not hold numbers", ir::name(type));
  for (const T element : elements) {
    if (!fits(element, type) || (!m.builds_verbatim && loses_digits(element, type)))
      return m.fail<TensorId>("{} does not fit in {}", element, ir::name(type));
  }
  if constexpr (std::is_same_v<T, Int>) {
    return m.graph.tensors().intern(ir::Tensor::from_integers(type, {extents.begin(), extents.end()}, elements));
  } else {
    return m.graph.tensors().intern(ir::Tensor::from_numbers(type, {extents.begin(), extents.end()}, elements));
  }
}

}  // namespace

bool has_dtype(Match& m, OperandId x) { return type_of(m, x).element != DType::unknown; }

DType dtype(Match& m, OperandId x) {
  return has_dtype(m, x) ? m.graph.type(x).element : unknown<DType>(m, "element type", x);
}

bool has_rank(Match& m, OperandId x) { return ir::Shapes::is_ranked(type_of(m, x).shape); }

List<Dim> shape(Match& m, OperandId x) {
  return has_rank(m, x) ? m.graph.shapes().dims(m.graph.type(x).shape) : unknown<List<Dim>>(m, "rank", x);
}

Int rank(Match& m, OperandId x) { return std::ssize(shape(m, x)); }

bool same_shape(Match& m, OperandId a, OperandId b) {
  return type_of(m, a).shape == type_of(m, b).shape && type_of(m, a).shape != ir::ShapeId::none;
}

bool has_contents(Match& m, OperandId x) {
  return type_of(m, x).contents != ir::ShapeId::none || (is_constant(m, x) && ir::is_integer(m.graph.type(x).element));
}

List<Dim> contents(Match& m, OperandId x) {
  if (const ir::ShapeId known = type_of(m, x).contents; known != ir::ShapeId::none) return m.graph.shapes().dims(known);
  if (!has_contents(m, x)) return unknown<List<Dim>>(m, "value", x);
  return map(m, ints(m, tensor(m, x)), [](Int element) { return Dim(element); });
}

Int uses(Match& m, OperandId x) {
  return present(x) ? m.graph[read_as(m, x)].use_count : m.fail<Int>("a value is absent");
}

Int output_index(Match& m, OperandId x) {
  return present(x) ? ir::index(x) - ir::index(m.graph[m.graph.producer(x)].first_output)
                    : m.fail<Int>("a value is absent");
}

List<OperatorId> readers(Match& m, OperandId x) {
  if (!present(x)) return m.fail<List<OperatorId>>("a value is absent");
  const OperandId read = read_as(m, x);
  // Staged operators are not on the lists of uses. Those that read a staged value come after it.
  std::vector<OperatorId> staged;
  const OperatorId maker = m.graph.producer(x);
  if (m.graph[maker].state == ir::Operator::State::staged && read == x) {
    for (std::uint32_t at = ir::index(maker) + 1; at < m.graph.operator_limit(); ++at) {
      if (std::ranges::count(m.graph.inputs(OperatorId{at}), x) > 0) staged.push_back(OperatorId{at});
    }
  }
  const std::span<OperatorId> found = new_list<OperatorId>(m, m.graph[read].use_count + staged.size());
  if (found.empty()) return {};
  m.graph.for_each_reader(read, [&, next = std::ranges::copy(staged, found.begin()).out](OperatorId reader) mutable {
    if (m.is_fact) m.facts->watch(reader);
    *next++ = reader;
  });
  std::ranges::sort(found, {}, [&](OperatorId y) { return std::pair(m.graph[y].rank, y); });
  return {found.begin(), std::ranges::unique(found).begin()};
}

OperatorId producer(Match& m, OperandId x) { return pattern::owner(m, x); }

OperandId input_with(Match& m, Dim size) {
  const std::vector<OperandId>& inputs = m.graph[ir::RegionId::root].inputs;
  const auto found =
      std::ranges::find_if(inputs, [&](OperandId x) { return has_rank(m, x) && contains(m, shape(m, x), size); });
  return found != inputs.end() ? *found : OperandId::none;
}

OperandId input_named(Match& m, String name) {
  const std::vector<OperandId>& inputs = m.graph[ir::RegionId::root].inputs;
  const auto found = std::ranges::find(inputs, name, [&](OperandId x) { return m.graph.name(x); });
  return found != inputs.end() ? *found : OperandId::none;
}

OperandId earlier_equal(Match& m, OperandId x) {
  const ir::Type type = type_of(m, x);
  if (type.contents == ir::ShapeId::none || m.transaction == nullptr) return unknown<OperandId>(m, "value", x);
  const ir::Graph& graph = m.graph;
  const ir::Operator& own = graph[graph.producer(x)];
  std::vector<OperandId>& with_contents = m.transaction->with_contents(type.contents);
  std::erase_if(with_contents, [&](OperandId held) { return held == x || !graph.is_live(graph.producer(held)); });
  for (const OperandId held : with_contents) {
    const ir::Operator& other = graph[graph.producer(held)];
    if (graph.type(held) == type && other.rank < own.rank && graph.encloses(other.region, own.region)) return held;
  }
  // Values in subgraphs that cannot see each other would otherwise make each search longer.
  constexpr std::size_t kMostRemembered = 64;
  if (own.state == ir::Operator::State::live && with_contents.size() < kMostRemembered) with_contents.push_back(x);
  return m.fail<OperandId>("no earlier value is known to have the same elements");
}

TensorId tensor(Match& m, OperandId x) {
  if (!is_constant(m, x)) return m.fail<TensorId>([&] { return m.describe(x) + " is not a constant"; });
  return std::get<TensorId>(m.graph.attributes(m.graph.producer(x)).front().value);
}

DType dtype(Match& m, TensorId x) { return present(x) ? m.graph.tensors()[x].type() : DType::unknown; }

Int size(Match& m, TensorId x) { return present(x) ? m.graph.tensors()[x].size() : 0; }

bool is_uniform(const ir::Tensor& tensor) {
  const ir::ElementInfo& info = ir::info(tensor.type());
  if (tensor.size() == 0 || info.precision == 0) return false;
  const std::span<const std::byte> bytes = tensor.bytes();
  if (const std::size_t width = info.bits / 8; width > 0)
    return std::memcmp(bytes.data(), bytes.data() + width, bytes.size() - width) == 0;
  const auto bits_at = [&](Int at) { return std::bit_cast<std::uint64_t>(tensor.number(at)); };
  return std::ranges::all_of(std::views::iota(Int{1}, tensor.size()),
                             [&](Int at) { return bits_at(at) == bits_at(0); });
}

Int to_int(Match& m, TensorId x) {
  const ir::Tensor* held = uniform(m, x);
  return held != nullptr ? exact_integer(m, *held, 0) : 0;
}

Float to_float(Match& m, TensorId x) {
  const ir::Tensor* held = uniform(m, x);
  return held != nullptr ? exact_real(m, *held, 0) : 0;
}

List<Int> ints(Match& m, TensorId x) { return elements_of(m, x, exact_integer); }

List<Float> floats(Match& m, TensorId x) { return elements_of(m, x, exact_real); }

bool all_finite(Match& m, TensorId x) {
  const ir::Tensor* held = numbers_of(m, x);
  return held != nullptr && held->all_finite();
}

List<Float> row_maxima(Match& m, TensorId x) {
  const ir::Tensor* held = numbers_of(m, x);
  if (held == nullptr || held->size() == 0) return {};
  const Int length = held->shape().empty() ? 1 : held->shape().back();
  return map(m, std::views::iota(Int{0}, held->size() / length), [&](Int row) {
    Float peak = -HUGE_VAL;
    for (Int at = row * length; at < (row + 1) * length && !std::isnan(peak); ++at)
      peak = std::max(held->number(at), peak);
    return peak;
  });
}

Float largest_magnitude(Match& m, TensorId x) {
  const ir::Tensor* held = numbers_of(m, x);
  Float peak = 0;
  for (Int at = 0; held != nullptr && at < held->size(); ++at) {
    const Float magnitude = std::abs(held->number(at));
    if (magnitude > peak && std::isfinite(magnitude)) peak = magnitude;
  }
  return peak;
}

TensorId packed(Match& m, TensorId x) {
  const ir::Tensor* held = numbers_of(m, x);
  if (held == nullptr) return TensorId::none;
  const auto owner = std::make_shared<const ir::Tensor>(*held);
  return m.graph.tensors().intern(ir::Tensor(DType::u8, {std::ssize(owner->bytes())}, owner->bytes(), owner));
}

TensorId tensor(Match& m, DType type, List<Int> shape, List<Int> elements) {
  return make_tensor(m, type, shape, elements);
}

TensorId tensor(Match& m, DType type, List<Int> shape, List<Float> elements) {
  return make_tensor(m, type, shape, elements);
}

OperandId constant(Match& m, TensorId x) {
  return present(x) && !m.is_failing() ? ir::Editor(m.graph).stage_constant(x) : OperandId::none;
}

}  // namespace regraft::engine::builtin
