// What the engine must know of compiled rules besides how to match them. Generated code holds this as constant tables.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include <regraft/grammar/types.hpp>

namespace regraft::grammar {

/// How far a rule may change a model's results.
enum class Fidelity : std::uint8_t { exact, rounding, lossy };

constexpr std::string_view name(Fidelity fidelity) {
  return std::array<std::string_view, 3>{"exact", "rounding", "lossy"}.at(static_cast<std::size_t>(fidelity));
}

/// What an argument is to the operator being built.
enum class Role : std::uint8_t {
  input,
  spread,    ///< A list of inputs.
  named,     ///< An attribute, or an input given by name.
  rest,      ///< The attributes that a pattern left unnamed.
  outputs,   ///< How many outputs it has.
  replaces,  ///< The operator whose outputs it must have.
};

constexpr std::string_view name(Role role) {
  return std::array<std::string_view, 6>{"input", "spread", "named", "rest", "outputs", "replaces"}.at(
      static_cast<std::size_t>(role));
}

struct KindName {
  std::string_view dialect;
  std::string_view name;
};

/// One question on the way to a rule, such as: is the operator at this place of this kind? A key is a run of probes
/// that starts with the root's kind. A rule can match only where all the probes of one of its keys hold.
struct Probe {
  enum class Facet : std::uint8_t { kind, element_type, rank, attribute };

  // Positions besides those of inputs.
  static constexpr int kRoot = -1;
  static constexpr int kEitherInput = -2;  ///< Under a commutative operator.
  static constexpr int kItself = -3;
  static constexpr int kAnywhere = -4;  ///< The graph must have it. Only the last probe of a key can say this.
  // Kinds besides the indices into `Catalog::kinds`.
  static constexpr int kAnyKind = -1;
  static constexpr int kConstant = -2;
  /// The other facets are probed for values from `-kMostValue` up to this.
  static constexpr int kMostValue = 2048;

  int from = 0;  ///< The earlier probe of this key that found the operator from which `position` counts.
  int position = kRoot;
  int value = kAnyKind;
  Facet facet = Facet::kind;
  std::string_view attribute;

  friend auto operator<=>(const Probe&, const Probe&) = default;
};

/// What a rule looks at, which decides when the engine must try it again.
struct Reach {
  int depth = 0;            ///< How many producers lie between the root and the farthest operator matched.
  bool readers = false;     ///< It depends on who else reads a value, or on more than `depth` covers.
  bool sideways = false;    ///< It may reach operators that the root does not depend on.
  bool duplicates = false;  ///< It looks up operators equal to the root.
};

struct ParameterEntry {
  std::string_view name;
  Type type;
  bool required = false;
};

/// How the engine decides where a rule fires.
enum class Strategy : std::uint8_t {
  rule,       ///< Wherever it matches.
  placement,  ///< Its matches are offers, of which a minimum cut picks the cheapest mix.
  partition,  ///< Its matches are gathered into groups, and each group is outlined.
};

constexpr std::string_view name(Strategy strategy) {
  return std::array<std::string_view, 3>{"rule", "placement", "partition"}.at(static_cast<std::size_t>(strategy));
}

struct RuleEntry {
  static constexpr int kNoSeed = -1;

  std::string_view name;
  std::string_view doc;
  Fidelity fidelity = Fidelity::exact;
  int priority = 0;
  std::string_view path;
  int line = 0;
  int last_line = 0;  ///< Of its replacement.
  Reach reach;
  std::span<const Probe> keys;
  std::span<const ParameterEntry> parameters;
  std::span<const int> externals;  ///< The host's functions that it calls, as indices into `Catalog::externals`.
  bool is_required = false;        ///< It fires even on what is fragile, and where its result is slow.
  Strategy strategy = Strategy::rule;
  // A placement's `for` line and `cost` lines, as indices into `Catalog::queries`.
  int seed = kNoSeed;
  std::span<const int> costs;
};

/// What is said of the operators that match a pattern. `fragile` holds on every target.
enum class Stance : std::uint8_t { lacks, differs, slow, cost, fragile };

inline constexpr auto kStanceNames = std::to_array<std::string_view>({"lacks", "differs", "slow", "cost", "fragile"});

struct ClaimEntry {
  Stance stance = Stance::lacks;
  int query = 0;  ///< An index into `Catalog::queries`.

  friend auto operator<=>(const ClaimEntry&, const ClaimEntry&) = default;
};

/// One without a name holds the `fragile` lines of a file.
struct TargetEntry {
  std::string_view name;
  std::string_view doc;
  std::string_view path;
  std::span<const ClaimEntry> claims;  ///< With those of the targets that it includes.
  std::string_view pipeline;           ///< The rules that suit it, if it names any.
  int opset = 0;                       ///< The one that it prefers, if any.
};

/// A pipeline, a set, or the rules of one file.
struct GroupEntry {
  static constexpr int kNextPhase = -1;
  enum class Form : std::uint8_t { file, set, pipeline };

  std::string_view name;
  std::string_view doc;
  Form form = Form::file;
  std::string_view path;
  std::span<const int> rules;  ///< Indices into `Catalog::rules`, with `kNextPhase` between phases.
};

struct ExternalEntry {
  std::string_view name;
  std::span<const Type> parameters;
  Type result;
};

struct SourceEntry {
  std::string_view path;
  std::string_view text;
  bool is_root = false;          ///< It was named to the compiler, not just imported.
  std::span<const int> imports;  ///< For each `use`, how many entries before this one its file is.
};

struct DialectEntry {
  std::string_view name;
  std::string_view path;
  std::uint64_t fingerprint = 0;  ///< Of the files that declare it.
  std::string_view image;
};

struct Catalog {
  std::span<const SourceEntry> sources;
  std::span<const DialectEntry> dialects;
  std::span<const KindName> kinds;
  std::span<const ExternalEntry> externals;
  std::span<const RuleEntry> rules;
  std::span<const GroupEntry> groups;
  /// Facts and claims. They match as rules do, but end in an answer and change nothing.
  std::span<const RuleEntry> queries;
  std::span<const TargetEntry> targets;
};

}  // namespace regraft::grammar
