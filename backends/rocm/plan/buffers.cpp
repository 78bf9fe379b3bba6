#include "backends/rocm/plan/buffers.hpp"

#include <algorithm>
#include <array>

#include "ir/evaluation/movement.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

constexpr std::uint64_t kAlignment = 256;
constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 48U;

std::uint64_t aligned(std::uint64_t bytes) { return (bytes + kAlignment - 1) / kAlignment * kAlignment; }

ir::Tensor reordered(const ir::Tensor& tensor, Swap order) {
  if (!order.moves_anything()) return tensor;
  const Size outer = tensor.size() / (order.first * order.second * order.inner);
  const auto axes = std::to_array<std::size_t>({0, 2, 1, 3});
  return eval::read(
      tensor, eval::StridedView::dense(fixed(Shape{outer, order.first, order.second, order.inner})).permuted(axes));
}

/// Gives each block the lowest address at which it fits.
class Heap {
 public:
  std::uint64_t take(std::uint64_t bytes) {
    std::uint64_t start = 0;
    for (const auto& [address, end] : taken_) {
      if (address - start >= bytes) break;
      start = end;
    }
    if (bytes > 0) taken_[start] = start + bytes;
    size_ = std::max(size_, start + bytes);
    if (size_ > kMostBytes) throw Error("the model needs more than {} bytes of device memory", kMostBytes);
    return start;
  }
  void release(std::uint64_t address) { taken_.erase(address); }
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  std::map<std::uint64_t, std::uint64_t> taken_;
  std::uint64_t size_ = 0;
};

/// The same for the areas that grow. Each tensor gets the free one that is typically nearest to its size.
class Areas {
 public:
  std::uint32_t take(std::int64_t bytes) {
    const auto misfit = [&](std::uint32_t area) { return std::abs(bytes_[area] - bytes); };
    const auto best = std::ranges::min_element(free_, {}, misfit);
    const std::uint32_t area = best == free_.end() ? count() : *best;
    free_.erase(area);
    bytes_.resize(std::max(count(), area + 1));
    bytes_[area] = std::max(bytes_[area], bytes);
    return area;
  }
  void release(std::uint32_t area) { free_.insert(area); }
  [[nodiscard]] std::uint32_t count() const { return bytes_.size(); }

 private:
  std::vector<std::int64_t> bytes_{0};
  std::set<std::uint32_t> free_;
};

BufferId buffer_at(Address placeholder) { return static_cast<BufferId>(placeholder.offset); }

}  // namespace

BufferId Buffers::add(ElementType type, Size count) {
  const Size bytes = count * (info(type).bits / 8);
  buffers_.push_back({.bytes = bytes.is_fixed() ? minimum(bytes, kMostBytes + 1) : bytes, .grows = !bytes.is_fixed()});
  return static_cast<BufferId>(buffers_.size() - 1);
}

BufferId Buffers::alias(BufferId buffer, ElementType type, Size count) {
  const BufferId added = add(type, count);
  at(added).original = root(buffer);
  return added;
}

BufferId Buffers::add_growing() {
  const BufferId added = add(ElementType::u8, 0);
  at(added).grows = true;
  return added;
}

BufferId Buffers::initialised(const ir::Tensor& tensor) {
  const BufferId buffer = add(ElementType::u8, std::ssize(tensor.bytes()));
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
  if (fault_ == BufferId::none) fault_ = add(ElementType::i32, 1);
  return fault_;
}

BufferId Buffers::sizes() {
  if (sizes_ == BufferId::none) sizes_ = add(ElementType::i64, 0);
  return sizes_;
}

std::optional<Size> Buffers::number(ir::OperandId value) const {
  const auto found = numbers_.find(value);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

void Buffers::forget_values() {
  std::ranges::fill(placements_, BufferLayout{});
  parts_.clear();
  numbers_.clear();
}

const BufferLayout& Buffers::placement(ir::OperandId value) {
  BufferLayout& found = placements_[index(value)];
  const ir::Tensor* constant = graph_.constant(value);
  if (found.buffer == BufferId::none && constant != nullptr) found.buffer = weight(reordered(*constant, found.order));
  return found;
}

const Parts* Buffers::parts(ir::OperandId value) const {
  const auto found = parts_.find(value);
  return found == parts_.end() ? nullptr : &found->second;
}

std::vector<Buffers::Lifetime> Buffers::lifetimes(const Program& program, std::span<Address* const> lasting) {
  std::vector<Lifetime> all(buffers_.size());
  const auto extend = [&](BufferId buffer, std::size_t begin, std::size_t end) {
    Lifetime& known = all[static_cast<std::size_t>(root(buffer))];
    known = {root(buffer), std::min(known.begin, begin), std::max(known.end, end)};
  };
  for (const Address* buffer : lasting) extend(buffer_at(*buffer), 0, SIZE_MAX);
  for (const auto& [buffer, begin, end] : kept_) extend(buffer, begin, end);
  for (std::size_t step = 0; step < program.steps.size(); ++step) {
    for (const Address buffer : program.steps[step].arguments) extend(buffer_at(buffer), step, step + 1);
  }
  std::erase_if(all, [](const Lifetime& lifetime) { return lifetime.buffer == BufferId::none; });
  for (const Lifetime& loop : loops_) {
    for (Lifetime& lifetime : all) {
      if (lifetime.begin < loop.begin && lifetime.end > loop.begin) lifetime.end = std::max(lifetime.end, loop.end);
    }
  }
  return all;
}

void Buffers::lay_out(Program& program, FormulaTable& formulas, const Typical& typical) {
  // The interface outlives every step, so that a program can run again on the same inputs.
  std::vector<Address*> lasting;
  for (Binding& input : program.inputs) lasting.push_back(&input.address);
  for (Binding& output : program.outputs) lasting.push_back(&output.address);
  for (State& state : program.states) lasting.push_back(&state.output.address);
  for (Stage& stage : program.stages) {
    for (Reading& reading : stage.readings) lasting.push_back(&reading.address);
  }
  if (fault_ != BufferId::none) lasting.push_back(&program.fault.emplace(placeholder(fault_)));
  if (sizes_ != BufferId::none) {
    // Its size is that of all the formulas, among which are the sizes of the other buffers.
    for (const Buffer& buffer : buffers_) formulas.number(buffer.bytes);
    at(sizes_).bytes = std::ssize(program.formulas) * std::int64_t{sizeof(std::int64_t)};
    lasting.push_back(&program.sizes.emplace(placeholder(sizes_)));
  }

  std::vector<Lifetime> pending = lifetimes(program, lasting);
  std::map<BufferId, Address> addresses;
  std::uint64_t base = 0;
  std::erase_if(pending, [&](const Lifetime& lifetime) {
    const Buffer& buffer = at(lifetime.buffer);
    if (!buffer.contents) return false;
    addresses[lifetime.buffer] = base;
    program.weights.push_back({base, *buffer.contents});
    base += aligned(buffer.bytes.fixed());
    return true;
  });

  std::ranges::stable_sort(pending, {},
                           [](const Lifetime& each) { return std::pair(each.begin, each.end != SIZE_MAX); });
  Heap heap;
  Areas areas;
  std::multimap<std::size_t, Address> live;  // By their ends.
  std::set<std::pair<BufferId, std::size_t>> births;
  for (const auto& [id, begin, end] : pending) {
    for (; !live.empty() && live.begin()->first <= begin; live.erase(live.begin())) {
      const Address freed = live.begin()->second;
      freed.area != 0 ? areas.release(freed.area) : heap.release(freed.offset - base);
    }
    const Buffer& buffer = at(id);
    addresses[id] =
        buffer.grows ? Address(0, areas.take(typical(buffer.bytes))) : base + heap.take(aligned(buffer.bytes.fixed()));
    if (buffer.grows || buffer.bytes != 0) live.emplace(end, addresses[id]);
    if (end != SIZE_MAX) births.emplace(id, begin);
  }

  const auto resolve = [&](Address& buffer) { buffer = addresses.at(root(buffer_at(buffer))); };
  for (Address* buffer : lasting) resolve(*buffer);
  for (std::size_t number = 0; number < program.steps.size(); ++number) {
    Step& step = program.steps[number];
    for (Address& argument : step.arguments) {
      step.footprints.push_back(
          {formulas.number(bytes(buffer_at(argument))), births.contains({buffer_at(argument), number})});
      resolve(argument);
    }
  }
  program.memory_bytes = base + heap.size();
  program.areas = areas.count();
}

}  // namespace regraft::rocm
