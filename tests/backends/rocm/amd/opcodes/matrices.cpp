// The matrix instructions: D = A B + C, with one square result that is spread over the whole wave.
//
// With a side of n, lane l holds part of row l % n of A, and of column l % n of B, C and D. The lanes that share a row
// or column are told apart by their group, l / n. Of A and B, each group holds the next stretch of the depth, packed in
// consecutive registers; but on RDNA 3 both groups hold all of it. Register r of C and D holds this row:
//
//   CDNA     r / 4 * 4 * groups + 4 * group + r % 4
//   RDNA 3   2 * r + group
//   RDNA 4   8 * group + r
//
// So in `v_mfma_f32_16x16x16_f16`, lane 21 is in group 1. It has A[5][4..7] and B[4..7][5], and gets D[4..7][5].
// Sums are taken in doubles and rounded once. The hardware's order is not documented.
#include <cmath>

#include "tests/backends/rocm/amd/opcodes/lanewise.hpp"
#include <regraft/support/error.hpp>

namespace regraft::amd {
namespace {

enum class Element { f32, f16, bf16, fp8, bf8, signed_byte, either_byte };

struct Shape {
  std::string_view names;
  u32 side = 16;
  u32 depth = 16;
  Element left = Element::f16;
  Element right = left;

  [[nodiscard]] bool is_integer() const { return left >= Element::signed_byte; }
};

using enum Element;

constexpr auto kShapes = std::to_array<Shape>({
    {"v_mfma_f32_16x16x4f32 v_mfma_f32_16x16x4_f32", 16, 4, f32},
    {"v_mfma_f32_32x32x2f32 v_mfma_f32_32x32x2_f32", 32, 2, f32},
    {"v_mfma_f32_16x16x16f16 v_mfma_f32_16x16x16_f16 v_wmma_f32_16x16x16_f16", 16, 16, f16},
    {"v_mfma_f32_32x32x8f16 v_mfma_f32_32x32x8_f16", 32, 8, f16},
    {"v_mfma_f32_16x16x16bf16_1k v_mfma_f32_16x16x16_bf16 v_wmma_f32_16x16x16_bf16", 16, 16, bf16},
    {"v_mfma_f32_32x32x8bf16_1k v_mfma_f32_32x32x8_bf16", 32, 8, bf16},
    {"v_mfma_i32_16x16x16i8", 16, 16, signed_byte},
    {"v_mfma_i32_32x32x8i8", 32, 8, signed_byte},
    {"v_mfma_i32_16x16x32_i8", 16, 32, signed_byte},
    {"v_mfma_i32_32x32x16_i8", 32, 16, signed_byte},
    {"v_wmma_i32_16x16x16_iu8", 16, 16, either_byte},
    {"v_mfma_f32_16x16x32_fp8_fp8", 16, 32, fp8},
    {"v_mfma_f32_16x16x32_bf8_bf8", 16, 32, bf8},
    {"v_mfma_f32_16x16x32_fp8_bf8", 16, 32, fp8, bf8},
    {"v_mfma_f32_16x16x32_bf8_fp8", 16, 32, bf8, fp8},
    {"v_mfma_f32_32x32x16_fp8_fp8", 32, 16, fp8},
    {"v_mfma_f32_32x32x16_bf8_bf8", 32, 16, bf8},
    {"v_wmma_f32_16x16x16_fp8_fp8", 16, 16, fp8},
    {"v_wmma_f32_16x16x16_bf8_bf8", 16, 16, bf8},
    {"v_wmma_f32_16x16x16_fp8_bf8", 16, 16, fp8, bf8},
    {"v_wmma_f32_16x16x16_bf8_fp8", 16, 16, bf8, fp8},
});

/// By depth, and then by row of A or column of B.
using Panel = std::array<std::array<double, 32>, 32>;

u32 width_of(Element element) {
  constexpr std::array<u32, 7> kWidths{32, 16, 16, 8, 8, 8, 8};
  return kWidths[static_cast<std::size_t>(element)];
}

double decode(u32 bits, Element element, const Operand& source, const Target& target) {
  const auto flushed = [&](u32 exponent) {
    return target.flushes_matrix_operands && (bits & exponent) == 0 ? bits & 0x8000U : bits;
  };
  switch (element) {
    case f32: return std::bit_cast<float>(bits);
    case f16: return kF16.decode(flushed(0x7C00));
    case bf16: return std::bit_cast<float>(flushed(0x7F80) << 16U);
    case fp8: return target.fp8[0].decode(bits);
    case bf8: return target.fp8[1].decode(bits);
    default: return element == signed_byte || source.sign_extends ? extract<i32>(bits, 0, 8) : static_cast<i32>(bits);
  }
}

Panel gather(const Wave& wave, const Operand& source, const Shape& shape, Element element) {
  if (source.kind != Operand::Kind::vector) throw Error("a matrix that is not in registers is not modelled");
  const Target& target = wave.machine.target;
  const u32 groups = target.family == Family::rdna3 ? 1 : target.lanes / shape.side;
  const u32 stretch = shape.depth / groups;
  const u32 width = width_of(element);
  Panel panel;
  for (u32 at = 0; at < stretch; ++at) {
    const Lanes<u32>& words = wave.vectors[source.index + (at * width / 32)];
    if (groups == 1 && !std::equal(&words[0], &words[16], &words[16]))
      throw Error("the two halves of the wave hold different matrices");
    for (u32 group = 0; group < groups; ++group) {
      for (u32 line = 0; line < shape.side; ++line) {
        const u32 bits = extract(words[(group * shape.side) + line], at * width, width);
        panel[(group * stretch) + at][line] = decode(bits, element, source, target);
      }
    }
  }
  return panel;
}

u32 row_of(Family family, u32 groups, u32 group, u32 place) {
  const std::array rows{(place / 4 * 4 * groups) + (4 * group) + (place % 4), (2 * place) + group, (8 * group) + place};
  return rows[static_cast<std::size_t>(family)];
}

u32 accumulate(double sum, u32 before, const Shape& shape, bool clamps) {
  if (!shape.is_integer()) return bits_of(static_cast<float>(sum + std::bit_cast<float>(before)));
  const i64 exact = static_cast<i64>(sum) + static_cast<i32>(before);
  return clamps ? std::clamp<i64>(exact, INT32_MIN, INT32_MAX) : exact;
}

void multiply(Wave& wave, const Instruction& instruction) {
  if (wave.active() == 0) return;
  if (wave.active() != low_bits(instruction.lanes)) throw Error("a matrix instruction needs every lane to be active");
  const Shape& shape = kShapes[instruction.variant];
  const Panel left = gather(wave, instruction.sources.at(0), shape, shape.left);
  const Panel right = gather(wave, instruction.sources.at(1), shape, shape.right);
  const u32 groups = instruction.lanes / shape.side;
  const u32 places = shape.side / groups;
  std::array<Lanes<u32>, 16> results;
  for (u32 place = 0; place < places; ++place) {
    results[place] = wave.read<u32>(instruction.sources.at(2).after(place), instruction.lanes);
    for (u32 first = 0; first < static_cast<u32>(instruction.lanes); first += 16) {
      const u32 row = row_of(wave.machine.target.family, groups, first / shape.side, place);
      const u32 column = first % shape.side;
      std::array<double, 16> sums{};
      for (u32 step = 0; step < shape.depth; ++step) {
        for (u32 at = 0; at < 16; ++at) sums[at] += left[step][row] * right[step][column + at];
      }
      for (u32 at = 0; at < 16; ++at)
        results[place][first + at] = accumulate(sums[at], results[place][first + at], shape, instruction.clamps);
    }
  }
  for (u32 place = 0; place < places; ++place) wave.write(instruction.result.after(place), results[place]);
  wave.machine.counts.matrix_macs += u64{shape.side} * shape.side * shape.depth;
}

/// The dot product of four bytes, plus a sum. The variant says whether they are signed whatever the modifiers.
void multiply_bytes(Wave& wave, const Instruction& instruction) {
  const std::vector<Operand>& sources = instruction.sources;
  const std::array factors{wave.read<u32>(sources.at(0), instruction.lanes),
                           wave.read<u32>(sources.at(1), instruction.lanes)};
  Lanes<u32> sums = wave.read<u32>(sources.at(2), instruction.lanes);
  const auto byte = [&](int side, int lane, u32 offset) -> u32 {
    const bool is_signed = instruction.variant != 0 || sources[side].sign_extends;
    return is_signed ? extract<i32>(factors[side][lane], offset, 8) : extract(factors[side][lane], offset, 8);
  };
  for (int lane = 0; lane < instruction.lanes; ++lane) {
    for (u32 offset = 0; offset < 32; offset += 8) sums[lane] += byte(0, lane, offset) * byte(1, lane, offset);
  }
  wave.write(instruction.result, sums);
}

}  // namespace

void add_matrices(OpcodeTable& table) {
  for (u32 at = 0; at < kShapes.size(); ++at) {
    const bool has_signs = kShapes[at].left == either_byte;
    table.add(kShapes[at].names, {.handler = multiply,
                                  .variant = at,
                                  .can_clamp = has_signs,
                                  .selection = has_signs ? Selection::signs : Selection::halves});
  }
  table.add("v_dot4_u32_u8", {multiply_bytes});
  table.add("v_dot4_i32_i8 v_dot4c_i32_i8", {.handler = multiply_bytes, .variant = 1, .reads_result = true});
  table.add("v_dot4_i32_iu8", {.handler = multiply_bytes, .selection = Selection::signs});
}

}  // namespace regraft::amd
