// Two runs are compared element by element. Under `exact` that is all. Under `rounding` the question is whether a
// difference is one that rounding explains, and a fixed tolerance cannot tell: `(a + b) - a` may lose every digit of
// `b`, while `x + 1e-9 => x` is plainly false. So both graphs are run again in f64, and then many times with each value
// moved by a few units in the last place of its own type. A difference is accepted only if such moves shift that very
// element about as far. In the first example they do, and in the second, at `x = 0`, they do not.
#include "verify/compare.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "ir/evaluation/elements.hpp"
#include "ir/evaluation/refusal.hpp"
#include "verify/advisor.hpp"

namespace regraft::verify {
namespace {

using ir::OperandId;
using Reals = eval::Elements<double>;
using Result = Comparison::Result;
using Tensors = std::vector<Tensor>;

/// In units in the last place: how far two results may simply differ, and how far a value is shaken.
constexpr double kTolerance = 8;
constexpr double kShake = 4;
/// A difference counts as rounding if it is at most this many times what shaking does to the result.
constexpr double kMargin = 4;
constexpr int kMostShakes = 48;
/// f64 rounds too: `(1e-30 + 2) - 2` is 0. The last rounds move all inputs in their last bits there, whole numbers
/// included, and then all results too. What that changes by more than a trace is a step, such as a comparison's, and
/// widens no tolerance.
constexpr int kFineShakes = 8;
constexpr double kFineShake = 0x1p-48;
constexpr double kTrace = 0x1p-36;

/// The others are storage formats, whose rounding is part of their meaning.
bool is_widened(ElementType type) { return ir::is_float(type) && ir::info(type).bits > 8; }

/// Never finer than in f32, which is what attributes have.
double unit(ElementType type) {
  return is_widened(type) ? std::ldexp(1, 1 - std::min(ir::info(type).precision, 24)) : 0;
}

bool is_close(double left, double right, ElementType type) {
  if (std::isnan(left) || std::isnan(right)) return !std::isfinite(left) && !std::isfinite(right);
  if (std::isinf(left) || std::isinf(right) || !is_widened(type)) return left == right;
  const double least_normal = ir::info(type == ElementType::f64 ? ElementType::f32 : type).smallest / unit(type);
  return std::abs(left - right) <= (kTolerance * unit(type) * std::abs(left)) + least_normal;
}

bool is_too_small(const Tensor& wide, ElementType type) {
  return std::ranges::any_of(Reals(wide), [&](double x) { return x != 0 && std::abs(x) < ir::info(type).smallest; });
}

struct OutputElement {
  std::size_t output;
  std::int64_t element;
};

/// The elements that break the claim, before any allowance for how sensitive they are.
void find_differences(const Tensor& left, const Tensor& right, Fidelity claim, std::size_t output,
                      std::vector<OutputElement>& places) {
  if (left == right) return;
  const auto collect = [&](const auto& lefts, const auto& rights, const auto& is_same) {
    for (std::int64_t at = 0; at < left.size(); ++at) {
      if (!is_same(lefts[at], rights[at])) places.push_back({output, at});
    }
  };
  if (left.type() == ElementType::string) return collect(left.strings(), right.strings(), std::equal_to{});
  if (!ir::is_float(left.type())) {
    return collect(eval::Elements<std::uint64_t>(left), eval::Elements<std::uint64_t>(right), std::equal_to{});
  }
  collect(Reals(left), Reals(right), [&](double x, double y) {
    if (claim != Fidelity::exact) return is_close(x, y, left.type());
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  });
}

/// Whether the evaluator runs an operator by its body.
bool has_body(const ir::Kind& kind) {
  return kind.schema != nullptr && kind.schema->body && !kind.schema->evaluate && !kind.schema->walk;
}

bool is_finite(const Tensor& tensor) { return !ir::is_float(tensor.type()) || tensor.all_finite(); }

Tensor made_finite(const Tensor& tensor) {
  const Reals reals(tensor);
  std::vector<double> elements(reals.begin(), reals.end());
  std::ranges::replace_if(elements, [](double x) { return !std::isfinite(x); }, 1);
  return Tensor::from_numbers(tensor.type(), tensor.shape(), elements);
}

/// Whether a zero has led to a result that is not finite, or a negative number to NaN. Anything else is an overflow.
bool has_left_domain(const Tensor& input, const Tensor& result) {
  const Reals arguments(input);
  const Reals results(result);
  const auto is_outside = [](double x, double y) { return x == 0 ? !std::isfinite(y) : x < 0 && std::isnan(y); };
  if (input.shape() == result.shape()) return !std::ranges::equal(arguments, results, std::not_fn(is_outside));
  const double worst = std::ranges::any_of(results, [](double y) { return std::isnan(y); }) ? NAN : HUGE_VAL;
  return std::ranges::any_of(arguments, [&](double x) { return is_outside(x, worst); });
}

bool have_same_shapes(const Tensors& left, const Tensors& right) {
  return std::ranges::equal(left, right, {}, &Tensor::shape, &Tensor::shape);
}

std::string show_type(const Tensor& tensor) {
  return fmt::format("{}[{}]", ir::name(tensor.type()), fmt::join(tensor.shape(), ", "));
}

std::string show_element(const Tensor& tensor, std::int64_t at) {
  if (tensor.type() == ElementType::string) return fmt::format("{:?}", tensor.strings()[at]);
  if (tensor.type() == ElementType::u64) return fmt::to_string(eval::Elements<std::uint64_t>(tensor)[at]);
  if (!ir::is_float(tensor.type())) return fmt::to_string(tensor.integer(at));
  const double number = tensor.number(at);
  return tensor.type() == ElementType::f64 ? fmt::to_string(number) : fmt::to_string(static_cast<float>(number));
}

class Comparer {
 public:
  Comparer(ir::Graph& before, ir::Graph& after, const eval::Inputs& inputs, std::int64_t most_elements)
      : before_(before), after_(after), inputs_(inputs), most_elements_(most_elements) {}

  Comparison compare(Fidelity claim) {
    try {
      found_.before = run(before_);
    } catch (const Error& error) {
      found_.refusal = error.kind();
      return conclude(Result::undefined, error.what());
    }
    try {
      found_.after = run(after_);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::not_implemented) found_.refusal = error.kind();
      return conclude(is_fault(error, claim) ? Result::differ : Result::undefined,
                      fmt::format("after the rewrite, {}", error.what()));
    }
    for (std::size_t at = 0; at < found_.before.size(); ++at) {
      const Tensor& left = found_.before[at];
      const Tensor& right = found_.after[at];
      if (claim == Fidelity::rounding && left.size() + right.size() == 0 && left.shape() != right.shape()) {
        return conclude(Result::undefined,
                        "the evaluator does not check the operands of a layer whose result is empty");
      }
      if (claim == Fidelity::lossy && left.type() == right.type() && fixes_a_size(at)) continue;
      if (left.type() != right.type() || left.shape() != right.shape()) {
        return conclude(Result::differ,
                        fmt::format("`{}` was {}, and is {}", name(at), show_type(left), show_type(right)));
      }
      if (claim != Fidelity::lossy) find_differences(left, right, claim, at, places_);
    }
    return places_.empty() ? conclude(Result::agree, {}) : judge_differences(claim);
  }

 private:
  /// Whether the output's type now fixes a size that was open, as when only the last token is kept.
  [[nodiscard]] bool fixes_a_size(std::size_t output) const {
    const auto dims = [&](const ir::Graph& graph) {
      const ir::ShapeId shape = graph.type(graph.outputs(ir::RegionId::root)[output]).shape;
      return ir::Shapes::is_ranked(shape) ? graph.shapes().dims(shape) : std::span<const ir::Dim>{};
    };
    const auto is_alike = [](ir::Dim old, ir::Dim now) { return old.is_static() || !now.is_static(); };
    return dims(before_).size() == dims(after_).size() && !std::ranges::equal(dims(before_), dims(after_), is_alike);
  }

  Comparison conclude(Result result, std::string reason) {
    found_.result = result;
    found_.reason = std::move(reason);
    return std::move(found_);
  }

  [[nodiscard]] const std::string& name(std::size_t output) const {
    return before_[ir::RegionId::root].output_names[output];
  }

  /// Whether it counts against the rewrite that the evaluator refuses its result.
  [[nodiscard]] bool is_fault(const Error& error, Fidelity claim) const {
    using enum Error::Kind;
    const Error::Kind kind = error.kind();
    if (kind == not_implemented || kind == runtimes_differ || kind == too_large) return false;
    // It does not look at what would go into an empty result, so the original may be invalid in all but its shapes.
    if (std::ranges::count(found_.before, 0, &Tensor::size) > 0) {
      const auto* refusal = dynamic_cast<const eval::Refusal*>(&error);
      return refusal != nullptr && behaviour_of(after_[refusal->operator_kind()]).rearranges;
    }
    return kind == invalid || kind == shapes_differ || claim == Fidelity::exact ||
           (claim == Fidelity::rounding && kind == undefined);
  }

  Comparison judge_differences(Fidelity claim) {
    if (draws_anew_) return conclude(Result::undefined, "the rewrite makes a new random operator");
    if (claim == Fidelity::rounding) {
      const bool is_decided = tolerate_rounding();
      if (places_.empty()) return conclude(Result::agree, {});
      if (overflows()) return conclude(Result::undefined, "an intermediate result is not finite");
      if (underflows_) return conclude(Result::undefined, "an intermediate result underflows");
      if (!is_decided) return conclude(Result::undefined, "the graphs cannot be evaluated in f64");
    }
    const auto [output, element] = places_.front();
    return conclude(Result::differ, fmt::format("element {} of `{}` was {}, and is {}", element, name(output),
                                                show_element(found_.before[output], element),
                                                show_element(found_.after[output], element)));
  }

  static bool is_random(const ir::Graph& graph, OperandId id) {
    const ir::OperatorId producer = graph.producer(id);
    return graph.kind_of(producer).traits.has(ir::Trait::random) && !graph.is_pure(producer);
  }

  /// In the graph's own types.
  Tensors run(ir::Graph& graph) {
    return eval::run(graph, inputs_, {}, [&](OperandId id, const Tensor& value) {
      if (&graph == &before_ && value.size() > most_elements_)
        throw Error(Error::Kind::too_large, "a value is too large");
      if (&graph == &before_ && is_random(graph, id)) drawn_.emplace(id, value);
      return replay(graph, id, value);
    });
  }

  /// Whether an operator of either graph makes an infinity or NaN of finite numbers. The rewritten one may overflow,
  /// but may not leave the domain of a function, which it would do in f64 too.
  bool overflows() {
    return overflows(before_, false, false) || overflows(before_, true, false) || overflows(after_, true, true) ||
           overflows(after_, false, true);
  }

  /// An infinity in the inputs would hide an overflow beside it, so they are also tried with `only_finite` values.
  bool overflows(ir::Graph& graph, bool only_finite, bool minds_domains) {
    std::map<OperandId, Tensor> values;
    bool is_found = false;
    const auto watch = [&](OperandId id, const Tensor& value) {
      if (is_finite(value)) return values[id] = value;
      const std::span<const OperandId> operands = graph.inputs(graph.producer(id));
      if (operands.empty()) return values[id] = only_finite ? made_finite(value) : value;
      const ir::Kind& kind = graph.kind_of(graph.producer(id));
      // The operators of a body have answered for it already.
      if (!has_body(kind) && std::ranges::all_of(operands, [&](OperandId one) { return is_finite(values[one]); })) {
        const std::optional<std::size_t> restricted =
            minds_domains ? behaviour_of(kind).restricted_input : std::nullopt;
        is_found |= !restricted || !has_left_domain(values[operands[*restricted]], value);
      }
      return values[id] = value;
    };
    try {
      eval::run(graph, inputs_, {}, watch);
    } catch (const Error&) {
      return is_found;
    }
    return is_found;
  }

  Tensor replay(const ir::Graph& graph, OperandId id, const Tensor& value) {
    if (!is_random(graph, id)) return value;
    const auto drawn = drawn_.find(id);
    draws_anew_ |= drawn == drawn_.end();
    return drawn != drawn_.end() && drawn->second.shape() == value.shape() ? drawn->second : value;
  }

  /// Small whole numbers stay, since they may be sizes or exponents, unless they were rounded to be so.
  Tensor shaken(const Tensor& value, ElementType type, bool may_underflow, bool is_rounded) {
    constexpr double kSmall = 64;
    const Reals reals(value);
    std::vector<double> elements(reals.begin(), reals.end());
    for (double& element : elements) {
      if (is_rounded || std::abs(element) > kSmall || element != std::trunc(element))
        element *= 1 + (kShake * unit(type) * random_.uniform());
      if (may_underflow)
        element += ir::info(type == ElementType::f64 ? ElementType::f32 : type).smallest * random_.uniform();
    }
    return eval::flat_tensor(std::move(elements)).reshaped(value.shape());
  }

  Tensor finely_shaken(const Tensor& value) {
    const Reals reals(value);
    std::vector<double> elements(reals.begin(), reals.end());
    // Never by so little that it rounds to nothing.
    for (double& element : elements) {
      const double draw = random_.uniform();
      element *= 1 + (kFineShake * (draw + std::copysign(1, draw)) / 2);
    }
    return eval::flat_tensor(std::move(elements)).reshaped(value.shape());
  }

  /// Whether the original has an input or a constant of the type.
  bool is_given(ElementType type) {
    return std::ranges::any_of(std::views::iota(0U, before_.operand_limit()), [&](std::uint32_t at) {
      return before_.type(OperandId{at}).element == type && before_.inputs(before_.producer(OperandId{at})).empty();
    });
  }

  /// Runs in f64. In every round but the first, each value is moved as if it had been rounded to its own type.
  Tensors run_wide(ir::Graph& graph, int round) {
    const auto widen = [&](OperandId id, const Tensor& computed) {
      Tensor value = replay(graph, id, computed);
      if (!is_widened(value.type())) return value;
      const ElementType type = is_widened(graph.type(id).element) ? graph.type(id).element : value.type();
      const ir::OperatorId producer = graph.producer(id);
      // The last operator of its body has been dealt with, and may have narrowed on purpose.
      if (has_body(graph.kind_of(producer))) return eval::convert(value, ElementType::f64);
      const bool narrows = behaviour_of(graph.kind_of(producer)).converts &&
                           !ir::holds_every_value(type, graph.type(graph.input(producer, 0)).element);
      const bool is_shaken = round > 0 && round <= kMostShakes;
      const bool is_traced = round > kMostShakes + (kFineShakes / 2)
                                 ? graph[producer].kind != ir::KindId::constant && !narrows
                                 : graph[producer].kind == ir::KindId::input;
      if (round > kMostShakes && is_traced) return finely_shaken(value);
      // A rewrite may round to a type that the original is given, as the operators that it replaces may have done.
      const bool is_kept = narrows && (!is_shaken || &graph == &before_ || !is_given(type));
      if (round == 0 && !narrows && &graph == &before_) underflows_ |= is_too_small(value, type);
      if (is_kept || !is_shaken) return eval::convert(is_kept ? eval::convert(value, type) : value, ElementType::f64);
      return shaken(value, type, &graph == &after_ && graph[producer].kind != ir::KindId::input && round % 3 == 0,
                    narrows);
    };
    try {
      Tensors results = eval::run(graph, inputs_, {}, widen);
      return have_same_shapes(results, found_.before) ? results : Tensors{};
    } catch (const Error&) {
      return {};
    }
  }

  /// Drops the differences that rounding accounts for. False if the graphs do not run in f64.
  bool tolerate_rounding() {
    const std::array<Tensors, 2> wide{run_wide(before_, 0), run_wide(after_, 0)};
    if (wide[0].empty() || wide[1].empty()) return false;
    for (int round = 0; round <= kMostShakes + kFineShakes && !places_.empty(); ++round) {
      const int side = round % 2;
      const Tensors moved = round == 0 ? wide[0] : run_wide(side == 0 ? before_ : after_, round);
      if (moved.empty()) continue;
      std::erase_if(places_, [&](const OutputElement& place) {
        const ElementType type = found_.before[place.output].type();
        if (type == ElementType::string) return false;
        const auto at = [&](const Tensors& results) { return results[place.output].number(place.element); };
        const double own = at(wide.at(side));
        const double other = at(wide.at(1 - side));
        const double reach = kMargin * std::abs(at(moved) - own);
        if (round > kMostShakes && !(reach <= kTrace)) return false;
        // Two such integers may differ and be one double, unless they come from floats, which shaking moves.
        if (!ir::is_float(type) && std::abs(own) >= 0x1p53 && reach == 0) return false;
        return is_close(at(moved), other, type) || (std::isfinite(reach) && std::abs(own - other) <= reach);
      });
    }
    return true;
  }

  ir::Graph& before_;
  ir::Graph& after_;
  const eval::Inputs& inputs_;
  std::int64_t most_elements_;
  Comparison found_;
  std::vector<OutputElement> places_;
  std::map<OperandId, Tensor> drawn_;
  bool draws_anew_ = false;
  bool underflows_ = false;  ///< In the original.
  Random random_{0};
};

}  // namespace

Comparison compare(ir::Graph& before, ir::Graph& after, const eval::Inputs& inputs, Fidelity claim,
                   std::int64_t most_elements) {
  return Comparer(before, after, inputs, most_elements).compare(claim);
}

}  // namespace regraft::verify
