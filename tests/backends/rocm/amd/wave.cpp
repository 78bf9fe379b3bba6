#include "tests/backends/rocm/amd/wave.hpp"

#include <algorithm>

namespace regraft::amd {
namespace {

using Kind = Operand::Kind;
/// One register, or two.
template <class T>
using Word = std::conditional_t<sizeof(T) == 8, u64, u32>;

template <class T>
Word<T> constant(const Operand& operand) {
  if (operand.kind == Kind::real) {
    using Real = std::conditional_t<sizeof(T) == 8, double, std::conditional_t<std::is_same_v<T, Half>, Half, float>>;
    return bits_of(static_cast<Real>(operand.real));
  }
  if (operand.kind == Kind::literal && operand.integer >> 32U == 0) {
    if constexpr (std::is_same_v<T, double>) return static_cast<u64>(operand.integer) << 32U;
    if constexpr (std::is_same_v<T, i64>) return static_cast<i32>(operand.integer);
  }
  return operand.integer;
}

template <class T>
Word<T> join(u32 low, u32 high) {
  return low | (u64{high} << 32U);
}

}  // namespace

u64 Wave::mask(u32 first) const {
  return machine.target.lanes == 64 ? join<u64>(scalars[first], scalars[first + 1]) : scalars[first];
}

void Wave::set_mask(u32 first, u64 bits) {
  scalars[first] = bits;
  if (machine.target.lanes == 64) scalars[first + 1] = bits >> 32U;
}

template <>
Lanes<bool> Wave::read(const Operand& operand, int lanes) const {
  u64 bits = operand.kind == Kind::scalar ? mask(operand.index) : operand.integer;
  if (operand.kind == Kind::scc) bits = scc ? 1 : 0;
  Lanes<bool> values;
  for (int lane = 0; lane < lanes; ++lane) values[lane] = (bits >> lane & 1U) != 0;
  return values;
}

template <class T>
Lanes<T> Wave::read(const Operand& operand, int lanes) const {
  const u32 last = operand.index + (sizeof(T) == 8 ? 1 : 0);
  Lanes<Word<T>> words;
  if (operand.kind == Kind::vector) {
    const Lanes<u32>& low = vectors[operand.index];
    const Lanes<u32>& high = vectors[last];
    for (int lane = 0; lane < lanes; ++lane) words[lane] = join<T>(low[lane], high[lane]);
  } else {
    const bool is_scalar = operand.kind == Kind::scalar;
    std::fill_n(words.begin(), lanes,
                is_scalar ? join<T>(scalars[operand.index], scalars[last]) : constant<T>(operand));
  }
  if (const auto [offset, width] = operand.field; width < 32) {
    const u32 ones = low_bits(width);
    const u32 sign = operand.sign_extends ? 1U << (width - 1) : 0;
    for (int lane = 0; lane < lanes; ++lane) words[lane] = ((words[lane] >> offset & ones) ^ sign) - sign;
  }
  constexpr Bits<T> kSign = Bits<T>{1} << (kWidth<T> - 1);
  const Bits<T> kept = operand.is_absolute ? kSign - 1 : ~Bits<T>{0};
  const Bits<T> flipped = operand.is_negated ? kSign : 0;
  Lanes<T> values;
  for (int lane = 0; lane < lanes; ++lane)
    values[lane] = std::bit_cast<T>(static_cast<Bits<T>>((words[lane] & kept) ^ flipped));
  return values;
}

void Wave::merge(u32 vector, const Lanes<u32>& words, u32 changed) {
  Lanes<u32>& to = vectors[vector];
  const int lanes = machine.target.lanes;
  const auto set = [&](int lane) { to[lane] = (to[lane] & ~changed) | (words[lane] & changed); };
  if (active() == low_bits(lanes)) {
    for (int lane = 0; lane < lanes; ++lane) set(lane);
  } else {
    for (u64 rest = active(); rest != 0; rest &= rest - 1) set(std::countr_zero(rest));
  }
}

template <>
void Wave::write(const Operand& operand, const Lanes<bool>& values) {
  if (operand.kind == Kind::scc) scc = values[0];
  if (operand.kind != Kind::scalar) return;
  u64 bits = 0;
  for (int lane = 0; lane < machine.target.lanes; ++lane) bits |= static_cast<u64>(values[lane]) << lane;
  set_mask(operand.index, bits & active());
}

template <class T>
void Wave::write(const Operand& operand, const Lanes<T>& values) {
  const Field field{operand.field.offset, std::min(operand.field.width, kWidth<T>)};
  const u32 ones = field.mask();
  for (u32 part = 0; part < sizeof(Word<T>) / 4; ++part) {
    if (operand.kind == Kind::scalar) scalars[operand.index + part] = bits_of(values[0]) >> (32 * part);
    if (operand.kind != Kind::vector) continue;
    const int lanes = machine.target.lanes;
    Lanes<u32> words;
    for (int lane = 0; lane < lanes; ++lane)
      words[lane] = static_cast<u32>(Word<T>{bits_of(values[lane])} >> (32 * part)) << field.offset & ones;
    merge(operand.index + part, words, operand.keeps_rest ? ones : ~0U);
  }
}

void Wave::execute(const Instruction& instruction) {
  if (!instruction.partner) return instruction.handler(*this, instruction);
  const Operand& result = instruction.result;
  Lanes<u32> held = vectors[result.index];
  instruction.handler(*this, instruction);
  std::swap(held, vectors[result.index]);
  instruction.partner->handler(*this, *instruction.partner);
  merge(result.index, held, result.field.mask());
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define REGRAFT_LANE_TYPE(T)                               \
  template Lanes<T> Wave::read(const Operand&, int) const; \
  template void Wave::write(const Operand&, const Lanes<T>&);
// NOLINTEND(bugprone-macro-parentheses)
REGRAFT_LANE_TYPE(u16)
REGRAFT_LANE_TYPE(i16)
REGRAFT_LANE_TYPE(u32)
REGRAFT_LANE_TYPE(i32)
REGRAFT_LANE_TYPE(u64)
REGRAFT_LANE_TYPE(i64)
REGRAFT_LANE_TYPE(Half)
REGRAFT_LANE_TYPE(float)
REGRAFT_LANE_TYPE(double)

}  // namespace regraft::amd
