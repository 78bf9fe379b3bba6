// Instructions that move values between lanes.
#include "tests/backends/rocm/amd/opcodes/lanewise.hpp"

namespace regraft::amd {
namespace {

u32 named_lane(const Wave& wave, const Instruction& instruction) {
  return wave.read_scalar<u32>(instruction.sources.at(1)) % instruction.lanes;
}

Lanes<u32> source(const Wave& wave, const Instruction& instruction, std::size_t at) {
  return wave.read<u32>(instruction.sources.at(at), instruction.lanes);
}

void read_first_lane(Wave& wave, const Instruction& instruction) {
  wave.write_scalar(instruction.result, source(wave, instruction, 0)[std::countr_zero(wave.active()) % 64]);
}

void read_lane(Wave& wave, const Instruction& instruction) {
  wave.write_scalar(instruction.result, source(wave, instruction, 0)[named_lane(wave, instruction)]);
}

/// Whether or not the lane is active.
void write_lane(Wave& wave, const Instruction& instruction) {
  wave.vectors[instruction.result.index][named_lane(wave, instruction)] =
      wave.read_scalar<u32>(instruction.sources.at(0));
}

/// Counts a mask's bits for the lanes below each. The variant is the lane that bit 0 stands for.
void count_below(Wave& wave, const Instruction& instruction) {
  const Lanes<u32> masks = source(wave, instruction, 0);
  Lanes<u32> sums = source(wave, instruction, 1);
  for (int lane = 0; lane < instruction.lanes; ++lane)
    sums[lane] += std::popcount(masks[lane] & (low_bits(lane) >> instruction.variant));
  wave.write(instruction.result, sums);
}

/// Each lane fetches from the one whose number, times 4, it gives. An inactive one supplies 0.
void permute_backwards(Wave& wave, const Instruction& instruction) {
  const Lanes<u32> addresses = source(wave, instruction, 0);
  const Lanes<u32> values = source(wave, instruction, 1);
  Lanes<u32> fetched;
  for (int lane = 0; lane < instruction.lanes; ++lane) {
    const u32 from = (addresses[lane] + instruction.offsets[0]) / 4 % instruction.lanes;
    fetched[lane] = extract(wave.active(), from, 1) != 0 ? values[from] : 0;
  }
  wave.write(instruction.result, fetched);
}

void swap_registers(Wave& wave, const Instruction& instruction) {
  const Lanes<u32> first = wave.read<u32>(instruction.result, instruction.lanes);
  wave.write(instruction.result, source(wave, instruction, 0));
  wave.write(instruction.sources.at(0), first);
}

}  // namespace

void add_exchanges(OpcodeTable& table) {
  table.add("v_readfirstlane_b32", {read_first_lane});
  table.add("v_readlane_b32", {read_lane});
  table.add("v_writelane_b32", {write_lane});
  table.add("v_mbcnt_lo_u32_b32", {count_below, 0});
  table.add("v_mbcnt_hi_u32_b32", {count_below, 32});
  table.add("ds_bpermute_b32", {permute_backwards});
  table.add("v_swap_b32", {swap_registers});
}

}  // namespace regraft::amd
