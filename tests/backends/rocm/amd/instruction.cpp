// Gives each operand its role, and folds the modifiers into the operands, so that handlers need not know of them.
#include "tests/backends/rocm/amd/instruction.hpp"

#include <fmt/format.h>

#include "tests/backends/rocm/amd/opcodes/table.hpp"
#include "tests/backends/rocm/amd/syntax.hpp"
#include <regraft/support/error.hpp>

namespace regraft::amd {
namespace {

using Kind = Operand::Kind;

const std::map<std::string_view, Field> kFields{
    {"BYTE_0", {0, 8}},   {"BYTE_1", {8, 8}},    {"BYTE_2", {16, 8}}, {"BYTE_3", {24, 8}},
    {"WORD_0", kLowHalf}, {"WORD_1", kHighHalf}, {"DWORD", {}},
};
constexpr std::array kCachePolicies{"glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope"};

bool is_set(u32 flags, std::size_t at) { return (flags >> at & 1U) != 0; }

/// `v_dual_add_f32` and `v_pk_add_f32` are made of `v_add_f32`.
const Opcode& opcode_of(std::string_view mnemonic) {
  for (const std::string_view prefix : {"v_dual_", "v_pk_"}) {
    if (mnemonic.starts_with(prefix)) return opcode_of(fmt::format("v_{}", mnemonic.substr(prefix.size())));
  }
  return opcodes().find(mnemonic);
}

Instruction assign_roles(const Opcode& opcode, const std::vector<Operand>& operands, const Target& target) {
  Instruction instruction{.handler = opcode.handler, .variant = opcode.variant};
  std::size_t results = opcode.results;
  if (opcode.is_comparison) {
    results = operands.size() - 2;
    instruction.result.kind = Kind::scc;
  }
  if (results > 0) instruction.result = operands.at(0);
  if (results > 1) instruction.carry = operands.at(1);
  instruction.sources.assign(operands.begin() + results, operands.end());
  const bool is_vector = instruction.result.kind == Kind::vector;
  instruction.result.keeps_rest = is_vector && (target.family != Family::cdna || opcode.keeps_rest);
  instruction.lanes = opcode.is_scalar ? 1 : target.lanes;
  return instruction;
}

void select_sdwa_fields(Instruction& instruction, Syntax& syntax) {
  if (const auto field = syntax.take("src0_sel")) instruction.sources.at(0).field = kFields.at(*field);
  if (const auto field = syntax.take("src1_sel")) instruction.sources.at(1).field = kFields.at(*field);
  if (const auto field = syntax.take("dst_sel")) {
    const std::optional<std::string_view> rest = syntax.take("dst_unused");
    if (rest == "UNUSED_SEXT") throw Error("`dst_unused:UNUSED_SEXT` is not modelled");
    instruction.result.field = kFields.at(*field);
    instruction.result.keeps_rest = rest == "UNUSED_PRESERVE" && *field != "DWORD";
  }
}

void select_halves(Instruction& instruction, Syntax& syntax) {
  const u32 high = syntax.take_flags("op_sel");
  for (std::size_t at = 0; at < instruction.sources.size(); ++at) {
    if (is_set(high, at)) instruction.sources[at].field = kHighHalf;
  }
  if (is_set(high, instruction.sources.size())) instruction.result.field = kHighHalf;
}

void select_mixed(Instruction& instruction, Syntax& syntax) {
  const u32 high = syntax.take_flags("op_sel");
  const u32 narrow = syntax.take_flags("op_sel_hi");
  for (std::size_t at = 0; at < instruction.sources.size(); ++at) {
    if (is_set(narrow, at)) instruction.sources[at].field = is_set(high, at) ? kHighHalf : kLowHalf;
  }
}

void select_byte(Instruction& instruction, Syntax& syntax) {
  if (const auto byte = syntax.take("byte_sel"))
    instruction.sources.at(0).field = {8U * static_cast<u32>(parse_integer(*byte)), 8};
}

void select_signs(Instruction& instruction, Syntax& syntax) {
  const u32 is_signed = syntax.take_flags("neg_lo");
  for (std::size_t at = 0; at < 2; ++at) instruction.sources.at(at).sign_extends = is_set(is_signed, at);
}

/// In the order of `Selection`.
constexpr std::array kSelectors{select_halves, select_mixed, select_byte, select_signs};

/// Makes a packed instruction compute one half of its result: a register of a pair, or 16 bits of one.
void narrow_to_half(Instruction& instruction, Syntax& syntax, std::string_view mnemonic, bool is_high) {
  const std::array selects{syntax.take_flags("op_sel"), syntax.take_flags("op_sel_hi", ~0U)};
  const std::array negations{syntax.take_flags("neg_lo"), syntax.take_flags("neg_hi")};
  const auto narrow = [&](Operand& operand, bool high) {
    if (mnemonic.ends_with("16")) {
      operand.field = high ? kHighHalf : kLowHalf;
      operand.keeps_rest = true;
    } else if (high) {
      operand = operand.after(1);
      operand.integer >>= 32U;
      operand.real = 0;
    }
  };
  narrow(instruction.result, is_high);
  const bool is_move = mnemonic == "v_pk_mov_b32";
  for (std::size_t at = 0; at < instruction.sources.size(); ++at) {
    narrow(instruction.sources[at], is_set(selects[is_high && !is_move ? 1 : 0], at));
    instruction.sources[at].is_negated = is_set(negations[is_high ? 1 : 0], at);
  }
  if (is_move && is_high) instruction.sources.erase(instruction.sources.begin());
}

Instruction parse_part(std::string_view text, const Target& target, bool is_high = false) {
  const std::string_view mnemonic = mnemonic_of(text);
  const Opcode& opcode = opcode_of(mnemonic);
  if (opcode.handler == nullptr) return {};
  Syntax syntax(text);
  Instruction instruction = assign_roles(opcode, syntax.operands, target);
  if (mnemonic.starts_with("v_pk_")) narrow_to_half(instruction, syntax, mnemonic, is_high);
  select_sdwa_fields(instruction, syntax);
  kSelectors[static_cast<std::size_t>(opcode.selection)](instruction, syntax);
  if (opcode.reads_result) instruction.sources.push_back(instruction.result);
  if (opcode.implicit.kind != Kind::none) instruction.sources.push_back(opcode.implicit);

  for (const auto& [name, at] : {std::pair("offset", 0), {"offset0", 0}, {"offset1", 1}}) {
    if (const auto offset = syntax.take(name)) instruction.offsets[at] = parse_integer(*offset);
  }
  if (opcode.can_clamp) instruction.clamps = syntax.take("clamp").has_value();
  for (const char* policy : kCachePolicies) syntax.take(policy);
  if (!syntax.modifiers.empty()) throw Error("the modifier `{}` is not modelled", syntax.modifiers.begin()->first);
  return instruction;
}

}  // namespace

Instruction parse_instruction(std::string_view text, const Target& target) {
  const std::vector<std::string_view> parts = split(text, " :: ");
  Instruction instruction = parse_part(parts.at(0), target);
  if (parts.size() > 1 || text.starts_with("v_pk_"))
    instruction.partner = std::make_unique<Instruction>(parse_part(parts.back(), target, true));
  instruction.text = text;
  return instruction;
}

}  // namespace regraft::amd
