// The part of the transaction that moves, builds and outlines subgraphs, and that changes the graph's interface.
#include <fmt/format.h>

#include <unordered_map>

#include "engine/transaction.hpp"
#include "ir/editor.hpp"

namespace regraft::engine {

using ir::index;
using ir::RegionId;

bool Transaction::is_in_scope(RegionId region, RegionId reader_region) const {
  return region == hoisted_ || graph_.encloses(region, reader_region) ||
         std::ranges::any_of(takeovers_, [&](const Takeover& takeover) {
           return takeover.old == region && graph_.encloses(takeover.staged, reader_region);
         });
}

bool Transaction::is_new_output(Replacement replacement) const {
  const auto is_output = [&](OperatorId reader) { return reader == graph_[RegionId::root].output; };
  return std::ranges::count(new_outputs_, replacement.to) > 0 && graph_.all_readers(replacement.from, is_output) &&
         !graph_.has_effects(graph_.producer(replacement.from));
}

/// A subgraph has one owner, and reads the regions around it. So one that exists can go only from the root to one new
/// operator beside the root.
bool Transaction::collect_subgraph(RegionId region, OperatorId owner, int depth) {
  const auto claim = [&](RegionId old) {
    const bool is_free = graph_[old].owner == root_ && old != hoisted_ && std::ranges::count(claimed_, old) == 0;
    claimed_.push_back(old);
    return (is_free && graph_[old].parent == graph_[owner].region) ||
           m_.fail("a subgraph can move only from the root, and to one operator beside it");
  };
  if (index(region) < first_staged_region_) return claim(region);

  const OperatorId output = graph_[region].output;
  if (graph_[region].parent != graph_[owner].region || is_added_[index(output) - first_staged_])
    return m_.fail("a subgraph must be built for one operator, and beside it");
  is_added_[index(output) - first_staged_] = true;
  const auto takeover = std::ranges::find(takeovers_, region, &Takeover::staged);
  if (takeover != takeovers_.end() && !claim(takeover->old)) return false;
  const auto collect_inside = [&](OperandId value) { return collect(value, region, depth + 1); };
  if (!std::ranges::all_of(graph_[region].inputs, collect_inside) ||
      !std::ranges::all_of(graph_.inputs(output), collect_inside))
    return false;
  added_.push_back(output);
  return true;
}

bool Transaction::check_reshaping() {
  if ((hoisted_ != RegionId::none || !claimed_.empty()) && !goes(root_))
    return m_.fail("the root would stay, without its subgraph");
  const auto is_added = [&](OperatorId id) { return present(id) && is_added_[index(id) - first_staged_]; };
  std::erase_if(takeovers_, [&](const Takeover& takeover) { return !is_added(graph_[takeover.staged].output); });
  std::erase_if(new_inputs_, [&](const Replacement& inputs) { return !is_added(graph_.producer(inputs.to)); });
  return std::ranges::all_of(new_inputs_, [&](const Replacement& inputs) {
    const auto is_replaced_too = [&](OperatorId reader) { return graph_[reader].output_count > 0 && goes(reader); };
    return (graph_.all_readers(inputs.from, is_replaced_too) &&
            std::ranges::count(reused_, graph_.producer(inputs.from)) == 0 &&
            std::ranges::count(new_inputs_, inputs.from, &Replacement::from) == 1) ||
           m_.fail([&] { return m_.describe(inputs.from) + " would still be read"; });
  });
}

void Transaction::move_regions() {
  ir::Editor editor(graph_);
  const auto note_members = [&](RegionId region) {
    for (const OperatorId member : graph_[region].members) {
      worklist_.touch(member);
      facts_.changed(member);
      if (graph_.is_live(member) && member != graph_[region].output) moved_.push_back(member);
    }
  };
  if (hoisted_ != RegionId::none) {
    note_members(hoisted_);
    editor.hoist(hoisted_);
  }
  for (const auto& [old, staged] : takeovers_) {
    const auto first = std::ssize(moved_);
    note_members(old);
    for (const OperatorId member : moved_ | std::views::drop(first)) editor.move(member, staged);
    editor.region(old).members = {graph_[old].output};
    editor.region(old).inputs.clear();
  }
}

void Transaction::change_interface() {
  ir::Region& whole = ir::Editor(graph_).region(RegionId::root);
  for (const auto& [from, to] : new_inputs_) std::ranges::replace(whole.inputs, from, to);
  const std::span<const OperandId> outputs = graph_.outputs(RegionId::root);
  for (const Replacement& replacement : replacements_) {
    for (std::size_t position = 0; position < outputs.size() && is_new_output(replacement); ++position) {
      if (outputs[position] == replacement.from) whole.retyped_outputs.push_back(position);
    }
  }
}

void Transaction::outline(std::span<const OperatorId> members, KindId kind) {
  ++changes_;
  root_ = members.back();
  moved_.assign(members.begin(), members.end());
  added_.clear();
  applied_.clear();
  erased_.clear();
  wide_inputs_.clear();
  ir::Editor editor(graph_);
  const RegionId outer = graph_[root_].region;
  const RegionId region = graph_.add_region(outer);
  for (const OperatorId member : members) editor.move(member, region);
  const auto is_inside = [&](OperatorId id) { return graph_[id].region == region; };
  std::erase_if(editor.region(outer).members, is_inside);

  // Constants are read in place. Any other value from outside becomes an argument.
  std::vector<OperandId> inputs;
  std::vector<OperandId> results;
  std::unordered_map<OperandId, OperandId> arguments;
  for (const OperatorId member : members) {
    for (std::size_t position = 0; position < graph_[member].input_count; ++position) {
      const OperandId value = graph_.input(member, position);
      if (!present(value) || is_inside(graph_.producer(value)) || graph_.constant(value) != nullptr) continue;
      const auto [entry, is_new] = arguments.try_emplace(value);
      if (is_new) {
        entry->second =
            graph_.add_input(fmt::format("{}_argument", graph_.name(value)), ir::Type(graph_.type(value)), region);
        inputs.push_back(value);
        added_.push_back(graph_.producer(entry->second));
      }
      graph_.set_input(member, position, entry->second);
    }
    std::ranges::copy_if(graph_.outputs(member), std::back_inserter(results),
                         [&](OperandId value) { return !graph_.all_readers(value, is_inside); });
  }

  const ir::AttributesId body =
      graph_.attribute_table().intern({{graph_[kind].schema->attributes.front().name, region}});
  const OperatorId call = editor.stage({kind, inputs, body, static_cast<std::uint32_t>(results.size()), outer});
  editor.link(call, graph_[root_].rank);
  editor.derive(call, root_);
  graph_.set_name(call, graph_.add_name(fmt::format("{}_{}", m_.rule->entry->name, index(region))));
  std::vector<std::string> names;
  for (const OperandId value : results) {
    const OperandId result = graph_.output(call, names.size());
    graph_.set_type(result, graph_.type(value));
    graph_.set_name(result, graph_[value].name);
    names.push_back(fmt::format("{}_result", graph_.name(value)));
    editor.replace_uses(value, result);
    applied_.push_back({value, result});
  }
  // That moved the members' own uses too.
  for (const OperatorId member : members) {
    for (std::size_t position = 0; position < graph_[member].input_count; ++position) {
      const OperandId value = graph_.input(member, position);
      if (present(value) && graph_.producer(value) == call)
        graph_.set_input(member, position, results[index(value) - index(graph_.output(call))]);
    }
  }
  graph_.set_outputs(std::move(names), results, region);
  added_.insert(added_.end(), {graph_[region].output, call});
}

}  // namespace regraft::engine
