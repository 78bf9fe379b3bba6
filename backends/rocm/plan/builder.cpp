#include "backends/rocm/plan/builder.hpp"

#include <fmt/format.h>

#include <cstring>

#include "backends/rocm/plan/parts.hpp"

namespace regraft::rocm {
namespace {

Expr literal(Expressions& table, const ir::Tensor& tensor) {
  if (is_float(tensor.type())) return table.number(tensor.type(), tensor.number(0));
  std::int64_t value = tensor.integer(0);
  if (tensor.type() == ElementType::u64) std::memcpy(&value, tensor.bytes().data(), sizeof value);
  return table.integer(tensor.type(), value);
}

}  // namespace

std::set<ir::OperandId> Builder::computed() const {
  std::set<ir::OperandId> values;
  for (const auto& [key, result] : known_) values.insert(key.first);
  return values;
}

Expr Builder::element(ir::OperandId value, Expr at) {
  if (const auto found = known_.find({value, at}); found != known_.end()) return found->second;
  if (const ir::Tensor* constant = graph_.constant(value); constant != nullptr && constant->size() == 1) {
    return literal(*table_, *constant);
  }
  const Placement& placement = buffers_.placement(value);
  if (placement.buffer != BufferId::none && std::ranges::count(group_.results, value) == 0) {
    return load(table_->address(placement.buffer, graph_.type(value).element), placement.offset(at));
  }
  const Parts* parts = buffers_.parts(value);
  const Site own = site(value);
  const Expr result = parts != nullptr ? join_parts(*parts, own, at) : own.definition().element(own, at);
  provide(value, at, result);
  return result;
}

Expr Builder::lookup(const ir::Tensor& tensor, Expr at) {
  if (tensor.size() == 1) return literal(*table_, tensor);
  return load(table_->address(buffers_.weight(tensor), tensor.type()), at);
}

Expr Builder::checked(Expr index, std::int64_t extent) {
  const Expr fault = table_->address(buffers_.fault(), ElementType::i32);
  return index_call("checked_index", {index, table_->index(extent), fault}, extent);
}

Expr Builder::combine(const std::string& combiner, Expr identity, std::int64_t count, Expr at, const Term& term) {
  if (count == 0) return identity;
  const int number = reductions_++;
  if (!team_ || count != team_->columns || !std::ranges::includes(team_->row->variables, at->variables)) {
    const Expr step = table_->variable(fmt::format("k{}", number), count);
    return reduce(combiner, identity, term(step), {step});
  }
  const Expr own = reduce(combiner, identity, select(team_->has_column, term(team_->column), identity), team_->loops);
  if (team_->size == 1) return own;
  const std::string function =
      fmt::format("across<{}<{}>, {}, {}, {}>", combiner, name(own->type), team_->size, team_->block_threads, number);
  return apply(function, {own});
}

}  // namespace regraft::rocm
