#include "backends/rocm/plan/stage_writer.hpp"

#include <algorithm>

namespace regraft::rocm {

using Relation = Requirement::Relation;

StageWriter::StageWriter(Needs needs, Program& program, FormulaTable& formulas)
    : program_(program), formulas_(formulas), needs_(std::move(needs)) {
  program_.stages.emplace_back();
}

std::size_t StageWriter::start_stage() {
  program_.stages.back().end = program_.steps.size();
  program_.stages.emplace_back();
  required_.clear();
  return program_.stages.size() - 1;
}

void StageWriter::assign(Size variable, Size value) {
  program_.stages.back().assignments.push_back({formulas_.number(variable), formulas_.number(value)});
  known_.insert(variable);
}

void StageWriter::read(Size variable, Address address, ir::ElementType type, std::uint32_t element) {
  program_.stages.back().readings.push_back({formulas_.number(variable), address, type, element});
  known_.insert(variable);
}

std::size_t StageWriter::jump_unless(Size condition) {
  program_.stages.back().goes_on = formulas_.number(condition);
  return start_stage() - 1;
}

void StageWriter::check_region(ir::RegionId region, const std::optional<SizeSet>& before) {
  for (const Need& need : needs_[region]) {
    SizeSet variables = variables_in(need.left);
    variables.merge(variables_in(need.right));
    const auto are_in = [&](const SizeSet& set) { return std::ranges::includes(set, variables, Size::Order{}); };
    if (are_in(known_) && !(before && are_in(*before))) add(need);
  }
}

void StageWriter::require_at_most(Size size, Size most, const std::string& subject) {
  if (!at_most(size, most)) add({Relation::at_most, size, most, subject});
}

void StageWriter::add(const Need& need) {
  const Requirement requirement{need.relation, formulas_.number(need.left), formulas_.number(need.right), need.subject};
  if (required_.emplace(requirement.relation, requirement.left, requirement.right).second)
    program_.stages.back().requirements.push_back(requirement);
}

void StageWriter::finish() {
  program_.stages.back().end = program_.steps.size();
  if (program_.stages.size() == 1 && program_.stages[0].requirements.empty()) program_.stages.clear();
}

}  // namespace regraft::rocm
