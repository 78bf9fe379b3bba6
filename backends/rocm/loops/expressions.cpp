#include "backends/rocm/loops/expressions.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <set>
#include <span>

#include "backends/rocm/loops/indices.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

constexpr const char* kSelect = "where";

std::vector<Expr> free_variables(const Node& node) {
  std::set<Expr> found;
  for (const Expr operand : node.operands) found.insert(operand->variables.begin(), operand->variables.end());
  if (node.form == Form::reduction) {
    for (const Expr bound : std::span(node.operands).subspan(2)) found.erase(bound);
  }
  return {found.begin(), found.end()};
}

std::string spell_float(ElementType type, double value) {
  if (std::isnan(value)) return fmt::format("not_a_number<{}>()", name(type));
  if (std::isinf(value)) return fmt::format("{}infinity<{}>()", value < 0 ? "-" : "", name(type));
  return type == ElementType::f64 ? fmt::format("{:#}", value) : fmt::format("{:#}F", static_cast<float>(value));
}

bool is_literal(Expr condition, bool value) { return condition == condition->table->truth(value); }

}  // namespace

Expr Expressions::intern(Node node) {
  Key key(node.form, node.type, node.operands, {}, node.text);
  for (const Size number : node.numbers) std::get<3>(key).push_back(number.dim().key());
  const auto [at, added] = nodes_.try_emplace(std::move(key));
  const Expr result(at->second);
  if (!added) return result;
  node.table = this;
  node.order = nodes_.size();
  const bool is_variable = node.form == Form::coordinate || node.form == Form::variable;
  node.variables = is_variable ? std::vector{result} : free_variables(node);
  node.reads_memory =
      node.form == Form::address || std::ranges::any_of(node.operands, [](Expr part) { return part->reads_memory; });
  at->second = std::move(node);
  return result;
}

ElementType Expressions::index_type(Range range) const {
  const auto fits = [&](Size end) {
    return (!end.is_fixed() && !trusts_bounds_) || (end.bounds().low >= -INT32_MAX && end.bounds().high <= INT32_MAX);
  };
  return fits(range.low) && fits(range.high) ? ElementType::i32 : ElementType::i64;
}

void Expressions::require(const Limit& limit) {
  if (less(limit.most, limit.size)) throw Error("{}", limit.reason);
  if (!at_most(limit.size, limit.most)) limits_.push_back(limit);
}

void Expressions::require_equal(Size left, Size right, const std::string& reason) {
  require({left, right, reason});
  require({right, left, reason});
}

Expr Expressions::index(Size value) {
  return intern({.form = Form::sum, .type = index_type({value, value}), .numbers = {value}, .range = {value, value}});
}

Expr Expressions::coordinate(std::string code, Size extent) {
  if (extent == 1) return index(0);
  const Range range{0, extent - 1};
  return intern({Form::coordinate, index_type(range), std::move(code), {}, {extent}, range});
}

Expr Expressions::variable(std::string name, Size extent, Loop loop) {
  if (extent == 1) return index(0);
  const ElementType type = index_type({0, extent});
  return intern({Form::variable, type, std::move(name), {}, {static_cast<int>(loop), extent}, {0, extent - 1}});
}

Expr Expressions::parameter(std::string name, ElementType type) {
  return intern({Form::variable, type, std::move(name), {}, {static_cast<int>(Loop::serial)}});
}

Expr Expressions::number(ElementType type, double value) {
  if (!is_float(type)) return integer(type, static_cast<std::int64_t>(value));
  std::string text = spell_float(compute_type(type), value);
  if (type != compute_type(type)) text = fmt::format("{}::round({})", name(type), text);
  return intern({Form::literal, type, std::move(text), {}, {std::bit_cast<std::int64_t>(value)}});
}

Expr Expressions::integer(ElementType type, std::int64_t value) {
  if (type == ElementType::boolean) return intern({Form::literal, type, value != 0 ? "true" : "false"});
  // C++ has no literal for the least integer.
  const std::string digits = value == INT64_MIN ? "kLowest<i64>" : fmt::to_string(value);
  return intern({Form::literal, type, fmt::format("{}({})", name(type), digits)});
}

Expr Expressions::address(BufferId buffer, ElementType type, Size presence) {
  return intern({.form = Form::address, .type = type, .numbers = {static_cast<std::int64_t>(buffer), presence}});
}

ElementType compute_type(ElementType type) { return is_float(type) && info(type).bits < 32 ? ElementType::f32 : type; }

Expr call(std::string function, ElementType type, std::vector<Expr> arguments) {
  Expressions& table = *arguments.front()->table;
  return table.intern({Form::call, type, std::move(function), std::move(arguments)});
}

Expr apply(std::string function, std::vector<Expr> arguments) {
  const ElementType type = arguments.front()->type;
  return call(std::move(function), type, std::move(arguments));
}

Expr cast(Expr value, ElementType type, bool saturate) {
  if (value->type == type && !(type == ElementType::f8e5m2 && saturate)) return value;
  if (value->form == Form::literal && is_float(value->type) && type == compute_type(value->type)) {
    return value->table->number(type, std::bit_cast<double>(value->numbers[0].fixed()));
  }
  std::vector arguments{value};
  if (is_fp8(type)) arguments.push_back(value->table->truth(saturate));
  return call(fmt::format("cast<{}>", name(type)), type, std::move(arguments));
}

Expr narrow(Expr value, ElementType type) { return cast(value, type, !info(type).has_infinity); }

Expr select(Expr condition, Expr when_true, Expr when_false) {
  if (is_literal(condition, true) || when_true == when_false) return when_true;
  if (is_literal(condition, false)) return when_false;
  return call(kSelect, when_true->type, {condition, when_true, when_false});
}

std::optional<Selection> selection_of(Expr value) {
  if (value->form != Form::call || value->text != kSelect) return std::nullopt;
  return Selection{value->operands[0], value->operands[1], value->operands[2]};
}

Expr both(Expr left, Expr right) {
  if (is_literal(left, true) || is_literal(right, false)) return right;
  if (is_literal(right, true) || is_literal(left, false)) return left;
  return apply("logical_and", {left, right});
}

Expr load(Expr address, Expr offset) {
  Expressions& table = *address->table;
  const Expr lane = adjacent_run(offset);
  if (!lane) return table.intern({.form = Form::load, .type = address->type, .operands = {address, offset}});
  return element_at(table.intern({Form::pack, address->type, {}, {address, offset - lane}, {lane->extent()}}), lane);
}

Expr element_at(Expr pack, Expr lane) {
  return pack->table->intern({.form = Form::element, .type = pack->type, .operands = {pack, lane}});
}

Expr reduce(std::string combiner, Expr initial, Expr term, const std::vector<Expr>& variables) {
  std::vector operands{initial, term};
  std::ranges::copy_if(variables, std::back_inserter(operands), [](Expr loop) { return !loop->is_constant(); });
  if (operands.size() == 2) return term;
  return term->table->intern({Form::reduction, term->type, std::move(combiner), std::move(operands)});
}

std::vector<Expr> reachable(std::vector<Expr> roots) {
  std::set<Expr> found;
  while (!roots.empty()) {
    const Expr next = roots.back();
    roots.pop_back();
    if (found.insert(next).second) roots.insert(roots.end(), next->operands.begin(), next->operands.end());
  }
  return {found.begin(), found.end()};
}

}  // namespace regraft::rocm
