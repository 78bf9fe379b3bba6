#include "grammar/reach.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace regraft::grammar {
namespace {

using plan::Action;
using plan::Expression;
using plan::Op;
using plan::Step;

constexpr std::size_t kMostKeys = 32;
constexpr std::size_t kMostProbes = 8;

/// Calls `visit` on every expression that the rule may evaluate, in the functions that it calls too.
template <class Visit>
void walk_all(const plan::Rule& rule, const plan::Program& program, const Visit& visit) {
  std::vector<const Expression*> pending;
  std::set<std::uint32_t> called;
  plan::walk(rule.steps, [&](const Step& step) { pending.push_back(&step.value); });
  while (!pending.empty()) {
    const Expression* next = pending.back();
    pending.pop_back();
    next->walk([&](const Expression& part) {
      visit(part);
      if (part.op == Op::function && called.insert(part.index).second)
        pending.push_back(&program.functions[part.index].body);
    });
  }
}

/// Whether the call may give a part of the graph that the root does not depend on.
bool strays(const Expression& call, const plan::Program& program) {
  constexpr std::array kStraying{"_readers", "readers", "parent", "earlier_equal", "stored_transpose"};
  if (call.op == Op::external) return call.type.base == Base::value || call.type.base == Base::op;
  return std::ranges::any_of(kStraying, [&](const char* name) { return program.calls(call, name); });
}

/// One way through the rule's alternatives.
struct Path {
  /// An operator or a value of the match. `probe` is set once its kind is in the key.
  struct Place {
    int from = 0;
    int position = Probe::kRoot;
    int probe = -1;
  };

  std::vector<Probe> key{Probe{}};
  std::vector<Place> places{{.probe = 0}};
  std::map<std::uint32_t, std::size_t> place_of_slot{{0, 0}};
  /// The slots that hold something a probe can ask for. A list of dimensions stands for its length.
  std::map<std::uint32_t, Probe> facet_of_slot;
  /// One of these must be somewhere in the graph, at a place that no probe can name.
  std::vector<Probe> elsewhere;
};

class KeyFinder {
 public:
  explicit KeyFinder(const plan::Program& program) : program_(program) {}

  [[nodiscard]] std::vector<Path> follow(const plan::Steps& steps, std::vector<Path> paths) const {
    for (const Step& step : steps) {
      if (step.action == Action::either) {
        std::vector<Path> forked;
        for (const plan::Steps& branch : step.branches) {
          std::ranges::move(follow(branch, paths), std::back_inserter(forked));
        }
        if (forked.size() <= std::max(kMostKeys, step.branches.size())) paths = std::move(forked);
      } else if (step.action == Action::check) {
        for (Path& path : paths) {
          check_facet(step.value, path);
          if (path.elsewhere.empty()) path.elsewhere = required_elsewhere(step.value, path);
        }
        paths = check_kind(step.value, std::move(paths));
      } else if (step.action == Action::let || step.action == Action::note || step.action == Action::assign) {
        for (Path& path : paths) {
          if (const std::optional<std::size_t> place = locate(step.value, path)) path.place_of_slot[step.slot] = *place;
          if (const std::optional<Probe> facet = facet_of(step.value, path)) path.facet_of_slot[step.slot] = *facet;
        }
      }
    }
    return paths;
  }

 private:
  /// A value and its producer are one place.
  std::optional<std::size_t> locate(const Expression& value, Path& path) const {
    if (value.op == Op::slot) {
      const auto found = path.place_of_slot.find(value.index);
      return found == path.place_of_slot.end() ? std::nullopt : std::optional(found->second);
    }
    if (program_.calls(value, "_producer") || program_.calls(value, "result")) return locate(value.operands[0], path);
    const bool commuted = program_.calls(value, "_commuted");
    if (!commuted && !program_.calls(value, "_input")) return std::nullopt;
    const std::optional<std::size_t> reader = locate(value.operands[0], path);
    if (!reader || path.places[*reader].probe < 0) return std::nullopt;
    const auto position = static_cast<int>(std::get<std::int64_t>(value.operands[1].literal));
    path.places.push_back({path.places[*reader].probe, commuted ? Probe::kEitherInput : position});
    return path.places.size() - 1;
  }

  /// The probe, less its value, that asks what the expression computes.
  std::optional<Probe> facet_of(const Expression& value, Path& path) const {
    if (value.op == Op::slot) {
      const auto found = path.facet_of_slot.find(value.index);
      return found == path.facet_of_slot.end() ? std::nullopt : std::optional(found->second);
    }
    if (value.op == Op::unwrap || value.op == Op::wrap || program_.calls(value, "len"))
      return facet_of(value.operands[0], path);
    const bool is_attribute =
        program_.calls(value, "_attribute") && (value.type.required() == kInt || value.type.required() == kDtype);
    const bool is_rank = program_.calls(value, "rank") || program_.calls(value, "shape");
    if (!is_attribute && !is_rank && !program_.calls(value, "dtype")) return std::nullopt;
    const std::optional<std::size_t> at = locate(value.operands[0], path);
    if (!at) return std::nullopt;
    const Path::Place& place = path.places[*at];
    if (!is_attribute)
      return Probe{place.from, *at == 0 ? Probe::kItself : place.position, 0,
                   is_rank ? Probe::Facet::rank : Probe::Facet::element_type};
    if (place.probe < 0) return std::nullopt;
    return Probe{place.probe, Probe::kItself, 0, Probe::Facet::attribute,
                 std::get<std::string>(value.operands[1].literal)};
  }

  void check_facet(const Expression& test, Path& path) const {
    if (!program_.calls(test, "equal") || path.key.size() >= kMostProbes) return;
    for (const int side : {0, 1}) {
      const Expression& other = test.operands[1 - side];
      const Expression::Literal& literal = (other.op == Op::wrap ? other.operands[0] : other).literal;
      const auto* type = std::get_if<ir::ElementType>(&literal);
      const auto* number = std::get_if<std::int64_t>(&literal);
      if (type == nullptr && (number == nullptr || *number < -Probe::kMostValue || *number > Probe::kMostValue))
        continue;
      if (std::optional<Probe> probe = facet_of(test.operands[side], path)) {
        probe->value = type != nullptr ? static_cast<int>(*type) : static_cast<int>(*number);
        path.key.push_back(*probe);
      }
    }
  }

  [[nodiscard]] std::vector<int> kinds_required(const Expression& test) const {
    if (program_.calls(test, "is_constant") || program_.calls(test, "_is_filled_with")) return {Probe::kConstant};
    std::vector<int> kinds;
    if (program_.calls(test, "_is") && test.operands[1].op == Op::kind)
      kinds.push_back(static_cast<int>(test.operands[1].index));
    if (program_.calls(test, "_is_one_of")) {
      for (const Expression& kind : test.operands[1].operands) kinds.push_back(static_cast<int>(kind.index));
    }
    return kinds;
  }

  /// As `parent(y).kind in [Loop, Scan]` does, or a pattern among the elements of a list.
  std::vector<Probe> required_elsewhere(const Expression& test, Path& path) const {
    std::vector<Probe> found;
    const auto add_kind = [&](int kind) { found.push_back({.position = Probe::kAnywhere, .value = kind}); };
    const auto add_compared = [&](const Expression& actual, std::span<const Expression> expected) {
      const auto is_literal = [](const Expression& kind) { return kind.op == Op::kind; };
      if (!program_.calls(actual, "kind") || !std::ranges::all_of(expected, is_literal)) return;
      for (const Expression& kind : expected) add_kind(static_cast<int>(kind.index));
    };
    if (program_.calls(test, "uses_fp8")) {
      for (int type = 0; type < ir::kElementTypeCount; ++type) {
        if (ir::is_fp8(ir::element_type_numbered(type)))
          found.push_back({0, Probe::kAnywhere, type, Probe::Facet::element_type});
      }
    } else if (program_.calls(test, "equal")) {
      add_compared(test.operands[0], {&test.operands[1], 1});
    } else if (program_.calls(test, "contains") && test.operands[0].op == Op::list) {
      add_compared(test.operands[1], test.operands[0].operands);
    } else if (const std::vector<int> kinds = kinds_required(test);
               !kinds.empty() && kinds[0] != Probe::kConstant && !locate(test.operands[0], path)) {
      std::ranges::for_each(kinds, add_kind);
    }
    return found;
  }

  [[nodiscard]] std::vector<Path> check_kind(const Expression& test, std::vector<Path> paths) const {
    const std::vector<int> kinds = kinds_required(test);
    if (kinds.empty()) return paths;
    const bool is_affordable = paths.size() * kinds.size() <= kMostKeys || kinds.size() == 1;
    std::vector<Path> result;
    for (Path& path : paths) {
      const std::optional<std::size_t> at = locate(test.operands[0], path);
      const bool is_open_root = at == 0 && path.key[0].value == Probe::kAnyKind;
      if (!at || !(is_open_root || (path.places[*at].probe < 0 && is_affordable && path.key.size() < kMostProbes))) {
        result.push_back(std::move(path));
        continue;
      }
      if (!is_open_root) {
        path.places[*at].probe = static_cast<int>(path.key.size());
        path.key.push_back({path.places[*at].from, path.places[*at].position});
      }
      for (const int kind : kinds) result.emplace_back(path).key[path.places[*at].probe].value = kind;
    }
    return result;
  }

  const plan::Program& program_;
};

}  // namespace

Reach reach_of(const plan::Rule& rule, const plan::Program& program) {
  Reach reach;
  std::vector<int> depths(rule.slots.size());
  plan::walk(rule.steps, [&](const Step& step) {
    int deepest = 0;
    int hops = 0;
    step.value.walk([&](const Expression& part) {
      if (part.op == Op::slot) deepest = std::max(deepest, depths[part.index]);
      if (program.calls(part, "_producer") || program.calls(part, "_owner")) ++hops;
    });
    if (step.action == Action::check || step.action == Action::either || step.action == Action::rewrite) return;
    depths[step.slot] = std::max(depths[step.slot], deepest + hops);
    reach.depth = std::max(reach.depth, deepest + hops);
  });
  walk_all(rule, program, [&](const Expression& part) {
    reach.duplicates |= program.calls(part, "_duplicates");
    reach.sideways |= strays(part, program);
    reach.readers |= program.calls(part, "_is_sole") || program.calls(part, "uses");
    // How far a fact, or a guard's own `producer` or `readers`, looks is not known here.
    reach.readers |= program.calls(part, "producer") || program.calls(part, "readers") || program.calls(part, "_ask");
  });
  return reach;
}

std::vector<Probe> keys_of(const plan::Rule& rule, const plan::Program& program) {
  std::set<std::vector<Probe>> keys;
  const std::vector<Path> paths = KeyFinder(program).follow(rule.steps, {Path{}});
  for (const Path& path : paths) {
    const bool is_affordable = !path.elsewhere.empty() && paths.size() * path.elsewhere.size() <= kMostKeys;
    if (!is_affordable) keys.insert(path.key);
    for (const Probe& probe : is_affordable ? std::span(path.elsewhere) : std::span<const Probe>{}) {
      std::vector<Probe> key = path.key;
      key.push_back(probe);
      keys.insert(std::move(key));
    }
  }
  std::vector<Probe> joined;
  for (const std::vector<Probe>& key : keys) joined.insert(joined.end(), key.begin(), key.end());
  return joined;
}

std::vector<int> externals_of(const plan::Rule& rule, const plan::Program& program) {
  std::set<int> called;
  walk_all(rule, program, [&](const Expression& part) {
    if (part.op == Op::external) called.insert(static_cast<int>(part.index));
  });
  return {called.begin(), called.end()};
}

}  // namespace regraft::grammar
