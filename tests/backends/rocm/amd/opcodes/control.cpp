// Branches, calls, barriers, and what has no effect when every instruction finishes before the next starts.
#include "tests/backends/rocm/amd/opcodes/table.hpp"
#include "tests/backends/rocm/amd/wave.hpp"

namespace regraft::amd {
namespace {

template <class Condition>
Opcode branch(Condition /*condition*/) {
  const Handler handler = [](Wave& wave, const Instruction& instruction) {
    if (Condition{}(wave)) wave.next += 4 * i64{wave.read_scalar<i16>(instruction.sources.at(0))};
  };
  return {.handler = handler, .results = 0};
}

/// Saves the next instruction's address if there is a result, and jumps if there is a source.
void exchange_counter(Wave& wave, const Instruction& instruction) {
  const u64 following = wave.machine.code_address + wave.next;
  for (const Operand& source : instruction.sources)
    wave.next = wave.read_scalar<u64>(source) - wave.machine.code_address;
  wave.write_scalar(instruction.result, following);
}

template <Wave::State Next>
void stop(Wave& wave, const Instruction& /*instruction*/) {
  wave.state = Next;
}

}  // namespace

void add_control(OpcodeTable& table) {
  table.add("s_branch", branch([](const Wave&) { return true; }));
  table.add("s_cbranch_scc0", branch([](const Wave& wave) { return !wave.scc; }));
  table.add("s_cbranch_scc1", branch([](const Wave& wave) { return wave.scc; }));
  table.add("s_cbranch_vccz", branch([](const Wave& wave) { return wave.mask(kVcc) == 0; }));
  table.add("s_cbranch_vccnz", branch([](const Wave& wave) { return wave.mask(kVcc) != 0; }));
  table.add("s_cbranch_execz", branch([](const Wave& wave) { return wave.active() == 0; }));
  table.add("s_cbranch_execnz", branch([](const Wave& wave) { return wave.active() != 0; }));
  table.add("s_getpc_b64 s_swappc_b64", {exchange_counter});
  table.add("s_setpc_b64", {.handler = exchange_counter, .results = 0});
  table.add("s_barrier s_barrier_wait", {.handler = stop<Wave::State::at_barrier>, .results = 0});
  table.add("s_endpgm", {.handler = stop<Wave::State::ended>, .results = 0});

  table.add("s_waitcnt s_waitcnt_vscnt s_waitcnt_depctr s_wait_alu s_wait_dscnt s_wait_kmcnt s_wait_loadcnt", {});
  table.add("s_wait_storecnt s_wait_loadcnt_dscnt s_wait_storecnt_dscnt s_wait_bvhcnt s_wait_samplecnt s_wait_expcnt",
            {});
  table.add("s_nop v_nop s_delay_alu s_clause s_setprio s_sendmsg s_set_inst_prefetch_distance s_barrier_signal", {});
  table.add("buffer_gl0_inv buffer_gl1_inv buffer_inv buffer_wbl2 buffer_wbinvl1_vol global_inv global_wb", {});
}

}  // namespace regraft::amd
