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

Expr size_at(Expressions& table, std::span<const Size> sizes, ElementType type, Expr at) {
  const auto element = [&](std::size_t number) {
    return sizes[number].is_fixed() ? table.integer(type, sizes[number].fixed())
                                    : cast(table.index(sizes[number]), type);
  };
  Expr result = element(0);
  for (std::int64_t number = 1; number < std::ssize(sizes); ++number)
    result = select(inside(at - number, 1), element(number), result);
  return result;
}

}  // namespace

std::set<ir::OperandId> Builder::computed() const {
  std::set<ir::OperandId> values;
  for (const auto& [key, result] : known_) values.insert(std::get<0>(key));
  return values;
}

Expr Builder::element(ir::OperandId value, Expr at) {
  if (const auto found = known_.find({value, at, presence_.dim().key()}); found != known_.end()) return found->second;
  const ElementType type = graph_.type(value).element;
  if (const ir::Tensor* constant = graph_.constant(value); constant != nullptr && constant->size() == 1) {
    return literal(*table_, *constant);
  }
  if (const std::optional<Size> number = buffers_.number(value)) return size_at(*table_, {&*number, 1}, type, at);
  if (is_made_of_sizes(graph_, value)) {
    Shape sizes;
    for (const ir::Dim dim : graph_.shapes().dims(graph_.type(value).contents))
      sizes.emplace_back(dim, graph_.shapes());
    return size_at(*table_, sizes, type, at);
  }
  const Size outer = presence_;
  for (const Size size : shape_of(graph_, value)) {
    if (!is_positive_with(size, count_) && !divides(minimum(size, 1), presence_))
      presence_ = presence_ * minimum(size, 1);
  }
  const BufferLayout& placement = buffers_.placement(value);
  const bool is_stored = placement.buffer != BufferId::none && std::ranges::count(group_.results, value) == 0;
  const Expr result =
      is_stored ? load(table_->address(placement.buffer, type, presence_), placement.offset(at)) : compute(value, at);
  presence_ = outer;
  if (!is_stored) provide(value, at, result);
  return result;
}

Expr Builder::input(const Operation& reader, std::size_t position, Expr at) {
  if (!reads_staged(group_, reader, position)) return Context::input(reader, position, at);
  return load(table_->address(BufferId::shared, reader.element(position)), at % group_.columns);
}

Expr Builder::compute(ir::OperandId value, Expr at) {
  const Parts* parts = buffers_.parts(value);
  const Site own = site(value);
  return parts != nullptr ? join_parts(*parts, own, at, presence_) : own.definition().element(own, at);
}

Expr Builder::lookup(const ir::Tensor& tensor, Expr at) {
  if (tensor.size() == 1) return literal(*table_, tensor);
  return load(table_->address(buffers_.weight(tensor), tensor.type(), presence_), at);
}

Expr Builder::checked(Expr index, Size extent) {
  const Expr fault = table_->address(buffers_.fault(), ElementType::i32);
  return index_call("checked_index", {index, table_->index(extent), fault, table_->index(presence_)}, extent);
}

Expr Builder::combine(const std::string& combiner, Expr identity, Size count, Expr at, const Term& term) {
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
