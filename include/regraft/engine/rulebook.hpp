// The rules and dialects that a program knows, compiled in or loaded at run time.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <regraft/engine/library.hpp>
#include <regraft/ir/dialect.hpp>

namespace regraft::grammar {
struct Compilation;
struct Root;
struct CompileOptions;
}  // namespace regraft::grammar

namespace regraft::engine {

class DialectLoader;
struct Plugin;

/// One library's rules. They are interpreted if it has a compilation, and otherwise compiled.
struct RuleUnit {
  Library library;
  std::shared_ptr<const grammar::Compilation> compilation;
  std::shared_ptr<const Plugin> plugin;  ///< All that its rulebook was given.
};

struct Rule {
  std::shared_ptr<const RuleUnit> unit;
  std::uint32_t index = 0;
  bool is_required = false;  ///< As if it were declared `required`.

  [[nodiscard]] const grammar::RuleEntry& entry() const { return unit->library.catalog.rules[index]; }
};

/// One line of a target, or a `fragile` one.
struct Claim {
  std::shared_ptr<const RuleUnit> unit;
  grammar::Stance stance = grammar::Stance::lacks;
  std::uint32_t query = 0;

  [[nodiscard]] const grammar::RuleEntry& entry() const { return unit->library.catalog.queries[query]; }
};

/// Who runs the result. Get one from `Rulebook::target`.
struct Target {
  std::string name;
  std::vector<Claim> claims;
  std::string pipeline;  ///< The name of the rules that suit it, or empty.
  int opset = 0;         ///< The one that it prefers, or 0.
};

/// Its rules are tried in this order at each operator.
using Phase = std::vector<Rule>;

struct Pipeline {
  std::vector<Phase> phases;
  /// What its rewrites must suit. A rulebook gives its pipelines its `default_target`.
  std::shared_ptr<const Target> target;

  /// From a list of rules as a `GroupEntry` has it.
  static Pipeline of(const std::shared_ptr<const RuleUnit>& unit, std::span<const int> rules);
  /// Keeps its own target, if it has one.
  Pipeline& then(const Pipeline& other);
  /// The same with every rule `required`, for a lowering that must leave nothing behind.
  [[nodiscard]] Pipeline required() const;
};

/// Add all the rules first, and then make graphs with `dialects()`. From then on it may be shared among threads.
class Rulebook {
 public:
  Rulebook();

  /// The library must outlive the rulebook, as a generated one does.
  void add(const Library& library);
  /// Its functions serve all rules and operators, whether they were added before or come after.
  void add(const Plugin& plugin);
  /// Lets rule files `use` those of a library, whose dialects then load only if they do. It must outlive the rulebook.
  void offer(const Library& library);
  /// Compiles rule files, which may `use` those of the libraries added so far. Throws a `CompileError` on a mistake.
  std::shared_ptr<const RuleUnit> load(std::span<const grammar::Root> roots, grammar::CompileOptions options,
                                       bool colour = false);
  /// The two halves of `load`, for a caller that wants the diagnostics as data.
  [[nodiscard]] std::shared_ptr<const grammar::Compilation> compile(std::span<const grammar::Root> roots,
                                                                    grammar::CompileOptions options) const;
  std::shared_ptr<const RuleUnit> add(std::shared_ptr<const grammar::Compilation> compilation);
  /// Loads one file, and returns its pipeline `default` or else its rules as one phase.
  Pipeline load_file(const std::filesystem::path& path);
  Pipeline load_text(std::string text, const std::filesystem::path& path = "<rules>");

  /// A pipeline, a set, a rule or a file's stem, from the last library that has the name. Throws if none has.
  [[nodiscard]] Pipeline pipeline(std::string_view name) const;
  /// What loading this file alone would have returned, but with no target.
  static Pipeline pipeline_of_file(const std::shared_ptr<const RuleUnit>& unit);

  /// From the last library that has the name, with the `fragile` lines of them all. An empty name gives just those.
  /// Throws if none has it.
  [[nodiscard]] std::shared_ptr<const Target> target(std::string_view name) const;
  /// The one called `default`, or else one that claims nothing.
  [[nodiscard]] std::shared_ptr<const Target> default_target() const;

  [[nodiscard]] const std::vector<std::shared_ptr<const RuleUnit>>& libraries() const { return libraries_; }
  [[nodiscard]] std::shared_ptr<const ir::Dialects> dialects() const { return dialects_; }
  /// For attaching inference or evaluation written in C++. Throws if there is no such dialect.
  ir::Dialect& dialect(std::string_view name);

 private:
  [[nodiscard]] Pipeline with_default_target(Pipeline pipeline) const;
  std::shared_ptr<const RuleUnit> install(const Library& library,
                                          std::shared_ptr<const grammar::Compilation> compilation);

  std::vector<std::shared_ptr<const RuleUnit>> libraries_;
  std::vector<std::span<const grammar::SourceEntry>> offered_;
  std::shared_ptr<ir::Dialects> dialects_ = std::make_shared<ir::Dialects>();
  std::shared_ptr<DialectLoader> loader_;
  std::shared_ptr<Plugin> plugin_;
};

/// The same rules, compiled again from the sources that the library carries, for what needs their plan.
std::shared_ptr<const RuleUnit> interpreted(const std::shared_ptr<const RuleUnit>& unit);

/// Whether the entry comes from a file that was named to the compiler, not just imported.
bool is_own(const grammar::Catalog& catalog, std::string_view path);

}  // namespace regraft::engine
