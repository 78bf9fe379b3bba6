// Loads and stores of global memory and the LDS.
#include <fmt/format.h>

#include "tests/backends/rocm/amd/opcodes/lanewise.hpp"

namespace regraft::amd {
namespace {

/// What a lane moves. A variant is a place in `kLoads` or `kStores`.
struct Transfer {
  std::string_view cdna_global;  ///< The end of the mnemonic in each of three spellings.
  std::string_view rdna_global;
  std::string_view lds;
  u32 size = 4;
  bool is_signed = false;
  Field field;  ///< The part of a register that is loaded or stored.
};

constexpr auto kLoads = std::to_array<Transfer>({
    {"ubyte", "u8", "u8", 1},
    {"sbyte", "i8", "i8", 1, true},
    {"ushort", "u16", "u16", 2},
    {"sshort", "i16", "i16", 2, true},
    {"dword", "b32", "b32", 4},
    {"dwordx2", "b64", "b64", 8},
    {"dwordx3", "b96", "b96", 12},
    {"dwordx4", "b128", "b128", 16},
    {"ubyte_d16", "d16_u8", "u8_d16", 1, false, kLowHalf},
    {"sbyte_d16", "d16_i8", "i8_d16", 1, true, kLowHalf},
    {"short_d16", "d16_b16", "u16_d16", 2, false, kLowHalf},
    {"ubyte_d16_hi", "d16_hi_u8", "u8_d16_hi", 1, false, kHighHalf},
    {"sbyte_d16_hi", "d16_hi_i8", "i8_d16_hi", 1, true, kHighHalf},
    {"short_d16_hi", "d16_hi_b16", "u16_d16_hi", 2, false, kHighHalf},
});

constexpr auto kStores = std::to_array<Transfer>({
    {"byte", "b8", "b8", 1},
    {"short", "b16", "b16", 2},
    {"dword", "b32", "b32", 4},
    {"dwordx2", "b64", "b64", 8},
    {"dwordx3", "b96", "b96", 12},
    {"dwordx4", "b128", "b128", 16},
    {"byte_d16_hi", "d16_hi_b8", "b8_d16_hi", 1, false, kHighHalf},
    {"short_d16_hi", "d16_hi_b16", "b16_d16_hi", 2, false, kHighHalf},
});

template <std::size_t Count>
std::span<u8> first_bytes(std::array<u32, Count>& words, u32 size) {
  return {reinterpret_cast<u8*>(words.data()), size};
}

u32 extended(u32 word, const Transfer& transfer) {
  return transfer.is_signed ? extract<i32>(word, 0, 8 * transfer.size) : word;
}

/// `read(lane, bytes)` fetches for each active lane. Returns the bytes moved.
u64 load(Wave& wave, u32 first, const Transfer& transfer, const auto& read) {
  const u32 changed = transfer.field.mask();
  for (u64 rest = wave.active(); rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    std::array<u32, 4> words{};
    read(lane, first_bytes(words, transfer.size));
    for (u32 at = 0; 4 * at < transfer.size; ++at) {
      u32& word = wave.vectors[first + at][lane];
      word = (word & ~changed) | (extended(words[at], transfer) << transfer.field.offset & changed);
    }
  }
  return u64{transfer.size} * std::popcount(wave.active());
}

u64 store(const Wave& wave, u32 first, const Transfer& transfer, const auto& write) {
  for (u64 rest = wave.active(); rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    std::array<u32, 4> words{};
    for (u32 at = 0; 4 * at < transfer.size; ++at) words[at] = wave.vectors[first + at][lane] >> transfer.field.offset;
    write(lane, first_bytes(words, transfer.size));
  }
  return u64{transfer.size} * std::popcount(wave.active());
}

/// The first source is each lane's address, or its unsigned offset if the last one is a scalar base.
Lanes<u64> global_addresses(const Wave& wave, const Instruction& instruction) {
  const bool has_base = instruction.sources.back().kind == Operand::Kind::scalar;
  const u64 base = instruction.offsets[0] + (has_base ? wave.read_scalar<u64>(instruction.sources.back()) : 0);
  Lanes<u64> addresses = wave.read<u64>(instruction.sources.at(0), instruction.lanes);
  for (int lane = 0; lane < instruction.lanes; ++lane)
    addresses[lane] = base + (addresses[lane] & low_bits(has_base ? 32 : 64));
  return addresses;
}

void load_global(Wave& wave, const Instruction& instruction) {
  const Lanes<u64> addresses = global_addresses(wave, instruction);
  const auto read = [&](int lane, std::span<u8> bytes) { wave.machine.memory.read(addresses[lane], bytes); };
  wave.machine.counts.global_read_bytes += load(wave, instruction.result.index, kLoads[instruction.variant], read);
}

void store_global(Wave& wave, const Instruction& instruction) {
  const Lanes<u64> addresses = global_addresses(wave, instruction);
  const auto write = [&](int lane, std::span<u8> bytes) { wave.machine.memory.write(addresses[lane], bytes); };
  wave.machine.counts.global_written_bytes +=
      store(wave, instruction.sources.at(1).index, kStores[instruction.variant], write);
}

/// With a `Stride`, there are two addresses, whose offsets count that many transfers.
template <bool IsLoad, u32 Stride = 0>
void access_lds(Wave& wave, const Instruction& instruction) {
  Machine& machine = wave.machine;
  const Transfer& transfer = IsLoad ? kLoads[instruction.variant] : kStores[instruction.variant];
  const Lanes<u32> bases = wave.read<u32>(instruction.sources.at(0), instruction.lanes);
  for (u32 part = 0; part < (Stride == 0 ? 1 : 2); ++part) {
    const u32 offset = instruction.offsets[part] * (Stride == 0 ? 1 : Stride * transfer.size);
    Lanes<u32> addresses;
    for (int lane = 0; lane < instruction.lanes; ++lane) addresses[lane] = bases[lane] + offset;
    const auto read = [&](int lane, std::span<u8> bytes) { machine.lds.read(wave.index, addresses[lane], bytes); };
    const auto write = [&](int lane, std::span<u8> bytes) { machine.lds.write(wave.index, addresses[lane], bytes); };
    machine.counts.lds_bytes += IsLoad
                                    ? load(wave, instruction.result.index + (part * transfer.size / 4), transfer, read)
                                    : store(wave, instruction.sources.at(1 + part).index, transfer, write);
    machine.counts.lds_bank_conflicts += bank_conflicts(machine.target, std::span(addresses).first(instruction.lanes),
                                                        wave.active(), transfer.size, IsLoad);
  }
}

/// The variant is the size. A load of whole words ignores the low bits of its address.
template <bool IsSigned = false>
void load_scalar(Wave& wave, const Instruction& instruction) {
  const Transfer transfer{.size = instruction.variant, .is_signed = IsSigned};
  const Operand& offset = instruction.sources.at(1);
  u64 address = wave.read_scalar<u64>(instruction.sources.at(0)) + instruction.offsets[0];
  address += offset.kind == Operand::Kind::scalar ? wave.read_scalar<u32>(offset) : offset.integer;
  std::array<u32, 16> words{};
  wave.machine.memory.read_widened(address - (address % std::min(transfer.size, 4U)),
                                   first_bytes(words, transfer.size));
  for (u32 at = 0; 4 * at < transfer.size; ++at)
    wave.scalars.at(instruction.result.index + at) = extended(words[at], transfer);
  wave.machine.counts.global_read_bytes += transfer.size;
}

template <bool IsLoad>
void add_vector_accesses(OpcodeTable& table, std::span<const Transfer> transfers) {
  const std::string_view verb = IsLoad ? "load" : "store";
  const std::string_view cdna_verb = IsLoad ? "read" : "write";
  for (u32 at = 0; at < transfers.size(); ++at) {
    const Transfer& transfer = transfers[at];
    const auto add = [&](std::string_view names, Handler handler) {
      table.add(
          fmt::format(fmt::runtime(names), verb, cdna_verb, transfer.cdna_global, transfer.rdna_global, transfer.lds),
          {handler, at, IsLoad ? 1 : 0});
    };
    add("global_{0}_{2} global_{0}_{3} flat_{0}_{2} flat_{0}_{3}", IsLoad ? load_global : store_global);
    add("ds_{0}_{4} ds_{1}_{4}", access_lds<IsLoad>);
    if (transfer.size != 4 && transfer.size != 8) continue;
    add("ds_{0}_2addr_{4} ds_{1}2_{4}", access_lds<IsLoad, 1>);
    add("ds_{0}_2addr_stride64_{4} ds_{1}2st64_{4}", access_lds<IsLoad, 64>);
  }
}

}  // namespace

void add_accesses(OpcodeTable& table) {
  add_vector_accesses<true>(table, kLoads);
  add_vector_accesses<false>(table, kStores);
  table.add("s_load_dword s_load_b32", {load_scalar<>, 4});
  for (const u32 words : {2, 3, 4, 8, 16})
    table.add(fmt::format("s_load_dwordx{} s_load_b{}", words, 32 * words), {load_scalar<>, 4 * words});
  for (const u32 size : {1, 2}) {
    table.add(fmt::format("s_load_u{}", 8 * size), {load_scalar<>, size});
    table.add(fmt::format("s_load_i{}", 8 * size), {load_scalar<true>, size});
  }
}

}  // namespace regraft::amd
