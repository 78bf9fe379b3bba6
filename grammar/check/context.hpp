// What every part of the checker shares: the program being built, and the names that each file can see.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "grammar/modules.hpp"
#include "grammar/plan.hpp"
#include "grammar/symbols.hpp"
#include <regraft/grammar/diagnostics.hpp>

namespace regraft::grammar::check {

using plan::Expression;
using syntax::Form;
using syntax::Node;

/// An operator with all its versions.
struct OperatorInfo {
  std::string name;
  std::string dialect;
  const syntax::Operator* declaration = nullptr;  ///< Of the newest version.
  std::vector<const ir::Schema*> versions;
  bool is_fallback = false;  ///< As its dialect is.

  /// The type of the attribute in the newest version that has it.
  [[nodiscard]] std::optional<ir::AttributeType> attribute_type(std::string_view attribute) const;
  [[nodiscard]] bool has_input(std::string_view input) const;
  /// The names of its attributes and inputs.
  [[nodiscard]] std::vector<std::string> argument_names() const;
};

/// The declarations of one sort. A file's own hide those that it imports.
template <class T>
class SymbolTable {
 public:
  struct Entry {
    const Module* module;
    Span span;
    T item;
  };

  void declare(const Module& module, const syntax::Name& name, T item, Diagnostics& diagnostics) {
    std::vector<Entry>& entries = entries_[name.text];
    if (!entries.empty() && entries.back().module == &module) {
      diagnostics.error(name.span, "`{}` is declared twice", name.text)
          .note(entries.back().span, "first declared here");
    } else {
      entries.push_back({&module, name.span, std::move(item)});
    }
  }

  const Entry* find(const Module& from, const std::string& name, Span use, Diagnostics& diagnostics) const {
    const auto entries = entries_.find(name);
    if (entries == entries_.end()) return nullptr;
    const Entry* found = nullptr;
    for (const Entry& entry : entries->second | std::views::reverse) {
      if (!sees(from, entry)) continue;
      if (found == nullptr) {
        found = &entry;
      } else if (!sees(*found->module, entry)) {
        diagnostics.error(use, "`{}` is ambiguous", name)
            .note(entry.span, "one is here")
            .note(found->span, "and one here");
      }
    }
    return found;
  }

  void list(const Module& from, std::vector<std::string>& names) const {
    for (const auto& [name, entries] : entries_) {
      if (std::ranges::any_of(entries, [&](const Entry& entry) { return sees(from, entry); })) names.push_back(name);
    }
  }

 private:
  static bool sees(const Module& from, const Entry& entry) {
    return std::ranges::count(from.visible, entry.module) > 0;
  }

  std::map<std::string, std::vector<Entry>> entries_;
};

struct CheckedFunction {
  plan::Op op = plan::Op::function;
  std::uint32_t index = 0;
  plan::Signature signature;
  bool builds = false;
  bool is_fact = false;  ///< `index` is then that of a query.
};

struct Context {
  const Sources& sources;
  Diagnostics& diagnostics;
  plan::Program& program;
  const syntax::File& prelude;
  Symbols* symbols = nullptr;  ///< Null unless an editor is asking.

  SymbolTable<const syntax::Function*> functions;
  SymbolTable<const syntax::Pattern*> patterns;
  SymbolTable<std::size_t> targets;  ///< Indices into `Program::targets`.
  std::multimap<std::string, std::uint32_t, std::less<>> builtins;
  /// By dialect, then by name.
  std::map<std::string, std::map<std::string, OperatorInfo>> operators;
  /// Empty while the function's own body is being checked.
  std::map<const syntax::Function*, std::optional<CheckedFunction>> checked_functions;
  /// The first of the queries, one for each parameter, that a recursive pattern compiles to.
  std::map<const syntax::Pattern*, std::uint32_t> recursive_patterns;
  std::map<const OperatorInfo*, std::uint32_t> kind_indices;
  int nesting = 0;
  bool is_too_deep = false;  ///< Once it is, nothing more is checked.

  /// Notes what a name stands for. `describe` is called only if an editor is asking.
  template <class Describe>
  void refer(Span use, const Describe& describe) const {
    if (symbols != nullptr) symbols->references.push_back({use, describe()});
  }

  /// `Name` is that of the first dialect to have one, and `dialect.Name` says which.
  [[nodiscard]] const OperatorInfo* find_operator(const Module& from, const Node& name) const;
  /// The same, but reports a name that is not an operator's, and suggests `other_names` too.
  const OperatorInfo* require_operator(const Module& from, const Node& name, std::vector<std::string> other_names = {});
  /// Without those of fallback dialects, whose attributes would change what the names in `$op(…)` mean.
  [[nodiscard]] std::vector<const OperatorInfo*> visible_operators(const Module& from) const;
  [[nodiscard]] bool sees_dialect(const Module& from, std::string_view dialect) const;
  Expression kind_of(const OperatorInfo& info, Span span);

  /// Checks the function on first use, so that the order of declarations does not matter. A fact, which may be
  /// recursive, is only given its place; `check_fact` fills that.
  CheckedFunction check_function(const Module& module, const syntax::Function& function, Span use);
  Type resolve_type(const Node& node, bool in_prelude = false);
  /// Reports the first thing that is too deep for the stages that recurse on it. False after many errors too.
  bool allows_depth(int depth, Span span);
};

/// One level of the checker's recursion, which follows functions, patterns and sets. False if it must not go on.
class Nesting {
 public:
  Nesting(Context& context, Span span)
      : context_(context), is_allowed_(context.allows_depth(++context.nesting, span)) {}
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --context_.nesting; }

  explicit operator bool() const { return is_allowed_; }

 private:
  Context& context_;
  bool is_allowed_;
};

/// Those that the file and its imports declare.
std::vector<std::string> visible_traits(const Module& from);

/// Nothing for the attributes that rules cannot read, which are the opaque ones.
std::optional<Type> type_of(ir::AttributeType type);
std::optional<ir::AttributeType> attribute_type_of(Type type);

/// The value of a number, a string, `true`, `false` or an element type, written out.
std::optional<Expression> literal_of(const Node& node, Diagnostics& diagnostics);

}  // namespace regraft::grammar::check
