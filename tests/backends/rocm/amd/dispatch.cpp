#include "tests/backends/rocm/amd/dispatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "tests/backends/rocm/amd/wave.hpp"
#include <regraft/support/error.hpp>

namespace regraft::amd {
namespace {

/// What a register holds before it is written: NaN as an f32, and in its high half as an f16 or a bf16.
constexpr u32 kPoison = 0xFFDEAD77;

u32 bit_field(u32 word, u32 first, u32 width = 1) { return word >> first & low_bits(width); }

void require_modelled(const Kernel& kernel, const Target& target) {
  const Descriptor& descriptor = kernel.descriptor;
  constexpr u32 kNearestWithSubnormals = 0xF0;
  const std::array refusals{
      std::pair(descriptor.scratch_bytes > 0, "scratch memory"),
      std::pair((bit_field(descriptor.properties, 10) != 0) != (target.lanes == 32), "its size of wavefront"),
      std::pair(bit_field(descriptor.resources1, 12, 8) != kNearestWithSubnormals, "its rounding or subnormal mode"),
  };
  for (const auto& [applies, what] : refusals) {
    if (applies) throw Error("the kernel `{}`: {} is not modelled", kernel.name, what);
  }
}

std::vector<u8> kernarg_segment(const Kernel& kernel, const Grid& grid, std::span<const Argument> arguments,
                                AddressSpace& memory) {
  std::vector<u8> segment(kernel.descriptor.kernarg_bytes);
  const auto put = [&](const Parameter& parameter, u64 value) {
    std::memcpy(&segment.at(parameter.offset), &value, std::min<u64>(parameter.size, sizeof(value)));
  };
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const auto& [value, tensor] = arguments[at];
    put(kernel.parameters.at(at), tensor ? memory.map(fmt::format("argument {}", at), *tensor) + value : value);
  }
  const std::map<std::string_view, u64> hidden{
      {"hidden_block_count_x", grid.blocks},
      {"hidden_block_count_y", 1},
      {"hidden_block_count_z", 1},
      {"hidden_group_size_x", grid.threads},
      {"hidden_group_size_y", 1},
      {"hidden_group_size_z", 1},
      {"hidden_grid_dims", 1},
      {"hidden_dynamic_lds_size", grid.dynamic_lds_bytes},
  };
  for (const Parameter& parameter : kernel.hidden_parameters) {
    if (hidden.contains(parameter.kind)) put(parameter, hidden.at(parameter.kind));
  }
  return segment;
}

/// The registers that every wave starts with, each if its bit of the descriptor's properties asks for it.
std::vector<u32> user_registers(const Descriptor& descriptor, u64 kernarg_address) {
  // The scratch buffer, the dispatch packet, the queue, the arguments, the dispatch's id, and two more for scratch.
  constexpr std::array kSizes{4, 2, 2, 2, 2, 2, 1};
  constexpr u32 kKernargBit = 3;
  std::vector<u32> words;
  for (u32 bit = 0; bit < kSizes.size(); ++bit) {
    if (bit_field(descriptor.properties, bit) == 0) continue;
    for (int part = 0; part < kSizes[bit]; ++part)
      words.push_back(bit == kKernargBit ? kernarg_address >> (32 * part) : 0);
  }
  words.resize(bit_field(descriptor.resources2, 1, 5), kPoison);
  return words;
}

void start(Wave& wave, const Kernel& kernel, const Grid& grid, std::span<const u32> user, u32 block) {
  const Target& target = wave.machine.target;
  Lanes<u32> poison;
  poison.fill(kPoison);
  std::fill_n(wave.vectors.begin(), std::min(kernel.vector_registers, kAccumulators), poison);
  std::fill_n(wave.vectors.begin() + kAccumulators, kernel.accumulation_registers, poison);
  wave.scalars.fill(kPoison);
  u32* next = std::ranges::copy(user, wave.scalars.data()).out;
  for (u32 axis = 0; axis < 3; ++axis) {
    if (bit_field(kernel.descriptor.resources2, 7 + axis) != 0) *next++ = axis == 0 ? block : 0;
  }
  if (target.family == Family::rdna4) {
    wave.scalars[kTrapTemporaries + 7] = 0;
    wave.scalars[kTrapTemporaries + 8] = wave.index << 25U;
    wave.scalars[kTrapTemporaries + 9] = block;
  }
  const u32 first_thread = wave.index * target.lanes;
  for (int lane = 0; lane < target.lanes; ++lane) wave.vectors[0][lane] = first_thread + lane;
  wave.set_mask(kExec, low_bits(grid.threads - first_thread));
  wave.next = kernel.entry;
  wave.state = Wave::State::at_barrier;
}

void run_to_barrier(Wave& wave, Decoder& decoder) {
  wave.state = Wave::State::running;
  while (wave.state == Wave::State::running) {
    const Instruction& instruction = decoder.at(wave.next);
    wave.next += instruction.size;
    if (instruction.handler == nullptr) continue;
    ++wave.machine.counts.instructions;
    try {
      wave.execute(instruction);
    } catch (const std::exception& error) {
      throw Error("`{}`: {}", instruction.text, error.what());
    }
  }
}

}  // namespace

Counts dispatch(Decoder& decoder, const Kernel& kernel, const Grid& grid, std::span<const Argument> arguments) {
  const Target& target = *decoder.code().target;
  require_modelled(kernel, target);
  Machine machine{.target = target, .lds = Lds(kernel.descriptor.lds_bytes + grid.dynamic_lds_bytes)};
  machine.code_address = machine.memory.map_constant("the code", decoder.code().image);
  const std::vector<u8> segment = kernarg_segment(kernel, grid, arguments, machine.memory);
  const std::vector<u32> user =
      user_registers(kernel.descriptor, machine.memory.map_constant("the arguments", segment));
  std::vector<Wave> waves;
  for (u32 thread = 0; thread < grid.threads; thread += target.lanes) waves.emplace_back(machine, waves.size());

  for (u32 block = 0; block < grid.blocks; ++block) {
    machine.lds.forget();
    for (Wave& wave : waves) start(wave, kernel, grid, user, block);
    while (std::ranges::count(waves, Wave::State::at_barrier, &Wave::state) > 0) {
      machine.lds.pass_barrier();
      for (Wave& wave : waves) {
        try {
          if (wave.state != Wave::State::ended) run_to_barrier(wave, decoder);
        } catch (const Error& error) {
          throw Error("the kernel `{}`, block {}, wave {}: {}", kernel.name, block, wave.index, error.what());
        }
      }
    }
  }
  return machine.counts;
}

}  // namespace regraft::amd
