// What `into` and `back` tell the placement that is running, and what they ask of it.
#pragma once

#include "engine/build_cache.hpp"

namespace regraft::engine {

class Conversions {
 public:
  struct Note {
    OperandId from;
    OperandId to;
    bool is_into;
  };

  // Of the offer that is being built.
  std::vector<Note> notes;
  bool is_binding = false;

  BuildCache cache;

  /// `none` unless the graph or the offer has it already.
  [[nodiscard]] OperandId second_form(const ir::Graph& graph, OperandId x) const {
    const OperandId known = ir::index(x) < second_forms_.size() ? second_forms_[ir::index(x)] : OperandId::none;
    if (present(known) && graph.is_live(graph.producer(known))) return known;
    const auto noted =
        std::ranges::find_if(notes, [&](const Note& note) { return (note.is_into ? note.from : note.to) == x; });
    if (noted == notes.end()) return OperandId::none;
    return noted->is_into ? noted->to : noted->from;
  }

  void remember(OperandId own, OperandId second) {
    if (ir::index(own) >= second_forms_.size()) second_forms_.resize(ir::index(own) + 1, OperandId::none);
    second_forms_[ir::index(own)] = second;
  }
  void forget() { second_forms_.clear(); }

 private:
  std::vector<OperandId> second_forms_;
};

}  // namespace regraft::engine
