#include "backends/rocm/plan/formula_table.hpp"

#include <algorithm>

namespace regraft::rocm {
namespace {

Formula::Kind kind_of(ir::Dimensions::Form form) {
  using Form = ir::Dimensions::Form;
  switch (form) {
    case Form::symbol:
    case Form::unknown:
    case Form::element: break;
    case Form::add: return Formula::Kind::add;
    case Form::subtract: return Formula::Kind::subtract;
    case Form::multiply: return Formula::Kind::multiply;
    case Form::divide: return Formula::Kind::divide;
    case Form::minimum: return Formula::Kind::minimum;
    case Form::maximum: return Formula::Kind::maximum;
    case Form::broadcast: return Formula::Kind::broadcast;
  }
  return Formula::Kind::variable;
}

}  // namespace

SizeSet variables_in(Size size) {
  SizeSet seen;
  SizeSet variables;
  for (Shape pending{size}; !pending.empty();) {
    const Size next = pending.back();
    pending.pop_back();
    if (next.is_fixed() || !seen.insert(next).second) continue;
    const auto [form, left, right] = next.take_apart();
    if (kind_of(form) == Formula::Kind::variable) {
      variables.insert(next);
    } else {
      pending.insert(pending.end(), {left, right});
    }
  }
  return variables;
}

Number FormulaTable::number(Size size) {
  if (size.is_fixed()) return size.fixed();
  if (const auto found = numbers_.find(size); found != numbers_.end()) return found->second;
  const auto [form, left, right] = size.take_apart();
  const Formula::Kind kind = kind_of(form);
  const Number result = add(kind == Formula::Kind::variable ? Formula{} : Formula{kind, number(left), number(right)});
  return numbers_[size] = result;
}

std::vector<Number> FormulaTable::numbers(std::span<const Size> sizes) {
  std::vector<Number> all;
  for (const Size size : sizes) all.push_back(number(size));
  return all;
}

Number FormulaTable::add(const Formula& formula) {
  const Number next = Number::entry(formulas_.size());
  const Number result =
      formula.kind == Formula::Kind::variable ? next : shared_.try_emplace(formula, next).first->second;
  if (result == next) formulas_.push_back(formula);
  return result;
}

std::int64_t Typical::value(Size size) const {
  constexpr std::int64_t kUnknown = 256;
  if (size.is_fixed()) return size.fixed();
  if (const auto found = values_.find(size); found != values_.end()) return found->second;
  const auto [form, left, right] = size.take_apart();
  const std::int64_t result = kind_of(form) == Formula::Kind::variable
                                  ? std::clamp(kUnknown, size.bounds().low, size.bounds().high)
                                  : compute(kind_of(form), value(left), value(right));
  return values_[size] = result;
}

}  // namespace regraft::rocm
