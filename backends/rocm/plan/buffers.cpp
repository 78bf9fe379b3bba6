#include "backends/rocm/plan/buffers.hpp"

#include <algorithm>
#include <array>

#include "ir/error.hpp"
#include "ir/eval/movement.hpp"

namespace regraft::rocm {
namespace {

constexpr std::uint64_t kAlignment = 256;
constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 48U;
constexpr std::size_t kNever = SIZE_MAX;

std::uint64_t aligned(std::uint64_t bytes) { return (bytes + kAlignment - 1) / kAlignment * kAlignment; }

ir::Tensor reordered(const ir::Tensor& tensor, Swap order) {
  if (!order.moves_anything()) return tensor;
  const std::int64_t outer = tensor.size() / (order.first * order.second * order.inner);
  const auto axes = std::to_array<std::size_t>({0, 2, 1, 3});
  return eval::read(tensor, eval::Layout::dense({outer, order.first, order.second, order.inner}).permuted(axes));
}

/// Gives each block the lowest address at which it fits.
class Heap {
 public:
  Address take(std::uint64_t bytes) {
    Address start = 0;
    for (const auto& [address, end] : taken_) {
      if (address - start >= bytes) break;
      start = end;
    }
    if (bytes > 0) taken_[start] = start + bytes;
    size_ = std::max(size_, start + bytes);
    if (size_ > kMostBytes) throw Error("the model needs more than {} bytes of device memory", kMostBytes);
    return start;
  }
  void release(Address address) { taken_.erase(address); }
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  std::map<Address, Address> taken_;
  std::uint64_t size_ = 0;
};

}  // namespace

BufferId Buffers::add(std::uint64_t bytes) {
  buffers_.push_back({.bytes = std::min(bytes, kMostBytes + 1)});
  return static_cast<BufferId>(buffers_.size() - 1);
}

BufferId Buffers::initialised(const ir::Tensor& tensor) {
  const BufferId buffer = add(tensor.bytes().size());
  buffers_.back().contents = tensor;
  return buffer;
}

BufferId Buffers::weight(const ir::Tensor& tensor) {
  const auto [at, added] = weights_.try_emplace(tensors_.intern(tensor));
  if (added) {
    at->second = initialised(tensor);
    buffers_.back().is_weight = true;
  }
  return at->second;
}

BufferId Buffers::fault() {
  if (fault_ == BufferId::none) fault_ = add(sizeof(std::int32_t));
  return fault_;
}

const Placement& Buffers::placement(ir::OperandId value) {
  Placement& found = placements_[index(value)];
  const ir::Tensor* constant = graph_.constant(value);
  if (found.buffer == BufferId::none && constant != nullptr) found.buffer = weight(reordered(*constant, found.order));
  return found;
}

const Parts* Buffers::parts(ir::OperandId value) const {
  const auto found = parts_.find(value);
  return found == parts_.end() ? nullptr : &found->second;
}

void Buffers::lay_out(Program& program) const {
  // The interface outlives every step, so that a program can run again on the same inputs.
  std::vector<Address*> lasting;
  lasting.reserve(program.inputs.size() + program.outputs.size() + 1);
  for (Binding& input : program.inputs) lasting.push_back(&input.address);
  for (Binding& output : program.outputs) lasting.push_back(&output.address);
  if (fault_ != BufferId::none) lasting.push_back(&program.fault.emplace(static_cast<Address>(fault_)));
  std::vector<std::optional<std::size_t>> last_step(buffers_.size());
  for (std::size_t step = 0; step < program.steps.size(); ++step) {
    for (const Address buffer : program.steps[step].arguments) last_step[buffer] = step;
  }
  for (const Address* buffer : lasting) last_step[*buffer] = kNever;

  std::vector<std::optional<Address>> addresses(buffers_.size());
  Address base = 0;
  for (std::size_t buffer = 0; buffer < buffers_.size(); ++buffer) {
    const std::optional<ir::Tensor>& contents = buffers_[buffer].contents;
    if (!contents || !last_step[buffer]) continue;
    program.weights.push_back({addresses[buffer].emplace(base), *contents});
    base += aligned(buffers_[buffer].bytes);
    last_step[buffer] = kNever;
  }

  Heap heap;
  const auto resolve = [&](Address& buffer) {
    std::optional<Address>& address = addresses[buffer];
    if (!address) address = base + heap.take(aligned(buffers_[buffer].bytes));
    buffer = *address;
  };
  for (Address* buffer : lasting) resolve(*buffer);
  for (std::size_t step = 0; step < program.steps.size(); ++step) {
    std::vector<Address>& arguments = program.steps[step].arguments;
    const std::vector<Address> ids = arguments;
    for (const Address id : ids) program.steps[step].footprints.push_back({buffers_[id].bytes, !addresses[id]});
    std::ranges::for_each(arguments, resolve);
    for (std::size_t at = 0; at < ids.size(); ++at) {
      if (last_step[ids[at]] == step) heap.release(arguments[at] - base);
    }
  }
  program.memory_bytes = base + heap.size();
}

}  // namespace regraft::rocm
