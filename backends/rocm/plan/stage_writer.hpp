// Divides a program's steps into stages, and puts each requirement in the first that knows its sizes.
#pragma once

#include <set>
#include <tuple>

#include "backends/rocm/plan/formula_table.hpp"
#include "backends/rocm/plan/needs.hpp"

namespace regraft::rocm {

class StageWriter {
 public:
  /// The last two must outlive it.
  StageWriter(Needs needs, Program& program, FormulaTable& formulas);

  /// The variables that have values at this point.
  [[nodiscard]] const SizeSet& known() const { return known_; }
  void set_known(SizeSet variables) { known_ = std::move(variables); }

  /// Ends the stage, and returns the number of the next.
  std::size_t start_stage();
  /// These go at the start of the stage, which must have no steps yet.
  void assign(Size variable, Size value);
  /// It goes at the end.
  void read(Size variable, Address address, ir::ElementType type, std::uint32_t element);
  /// Ends the stage with a jump that is taken unless the size is positive. Returns the stage, for `land`.
  std::size_t jump_unless(Size condition);
  /// Makes that jump lead to a stage.
  void land(std::size_t jump, std::size_t stage) { program_.stages[jump].otherwise = stage; }

  /// Adds to the stage what the region's operators need, as far as their sizes are known now and were not `before`.
  void check_region(ir::RegionId region, const std::optional<SizeSet>& before = {});
  void require_at_most(Size size, Size most, const std::string& subject);

  /// Ends the last stage. If nothing needs stages, there are none.
  void finish();

 private:
  void add(const Need& need);

  Program& program_;
  FormulaTable& formulas_;
  SizeSet known_;
  Needs needs_;
  std::set<std::tuple<Requirement::Relation, Number, Number>> required_;  ///< In this stage.
};

}  // namespace regraft::rocm
