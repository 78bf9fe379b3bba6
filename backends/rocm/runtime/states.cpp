#include "backends/rocm/runtime/states.hpp"

#include "backends/rocm/runtime/executor.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {

HeldState::Rows HeldState::rows_of(const ir::Extents& shape, std::int64_t capacity) const {
  const std::size_t axis = state_.axis.value_or(0);
  ir::Extents row(shape.begin() + static_cast<std::ptrdiff_t>(axis), shape.end());
  Rows rows{ir::element_count(std::span(shape).first(axis)), bytes_of(input_.type, row)};
  if (state_.axis) row[0] = capacity;
  rows.pitch = bytes_of(input_.type, row);
  if (rows.pitch < rows.width) throw Error("the state `{}` is larger than its room", state_.output.name);
  return rows;
}

void HeldState::replace(const Source& source, std::span<const std::int64_t> sizes) {
  const ir::Extents shape = evaluate(input_.shape, sizes);
  const Rows rows = rows_of(shape, state_.capacity.in(sizes));
  memory_.reserve(input_.address, compute(Formula::Kind::multiply, rows.count, rows.pitch));
  for (std::int64_t row = 0; row < rows.count && rows.width > 0; ++row)
    source(memory_.pointer(input_.address) + (row * rows.pitch), row * rows.width, rows.width);
  shape_ = shape;
  capacity_ = state_.capacity.in(sizes);
}

void HeldState::prepare(std::span<const std::int64_t> sizes) {
  if (!shape_) {
    return replace([&](void* to, std::size_t, std::size_t bytes) { device_.upload(to, std::vector<std::byte>(bytes)); },
                   sizes);
  }
  const std::int64_t capacity = state_.capacity.in(sizes);
  if (!state_.axis || capacity == capacity_) return;
  const Rows from = rows_of(*shape_, capacity_);
  const Rows to = rows_of(*shape_, capacity);
  const std::shared_ptr<void> old = memory_.renew(input_.address, compute(Formula::Kind::multiply, to.count, to.pitch));
  for (std::int64_t row = 0; row < to.count; ++row) {
    device_.copy(memory_.pointer(input_.address) + (row * to.pitch),
                 static_cast<std::byte*>(old.get()) + (row * from.pitch), to.width);
  }
  device_.finish();
  capacity_ = capacity;
}

void HeldState::advance(std::span<const std::int64_t> sizes) {
  const ir::Extents shape = evaluate(state_.output.shape, sizes);
  if (!state_.axis && state_.output.address != input_.address) {
    const std::int64_t bytes = bytes_of(input_.type, shape);
    memory_.reserve(input_.address, bytes);
    memory_.reserve(state_.output.address, bytes);
    device_.copy(memory_.pointer(input_.address), memory_.pointer(state_.output.address), bytes);
  }
  shape_ = shape;
}

ir::Tensor HeldState::download() const {
  const Rows rows = rows_of(shape_.value(), capacity_);
  std::vector<std::byte> bytes(rows.count * rows.width);
  for (std::int64_t row = 0; row < rows.count; ++row) {
    device_.download(std::span(bytes).subspan(row * rows.width, rows.width),
                     memory_.pointer(input_.address) + (row * rows.pitch));
  }
  return {input_.type, *shape_, std::move(bytes)};
}

}  // namespace regraft::rocm
