// The syntax tree. Patterns, guards, replacements and types share one grammar; the checker tells them apart.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <regraft/grammar/catalog.hpp>
#include <regraft/grammar/source.hpp>

namespace regraft::grammar::syntax {

struct Node {
  enum class Form : std::uint8_t {
    absent,         ///< A part that was left out.
    name,           ///< `x`
    integer,        ///< `1`
    real,           ///< `1.5`
    string,         ///< `"text"`, with its escapes resolved
    any_operator,   ///< `$op`
    operators,      ///< `{Relu | Tanh}`
    call,           ///< `callee(arguments…)`
    index,          ///< `subject[arguments…]`
    member,         ///< `subject.text`
    list,           ///< `[a, b]`
    tuple,          ///< `(a, b)`
    unary,          ///< `-x`, `!x`, `~x`, `const x` and `sole x`, told apart by `text`
    binary,         ///< Arithmetic, comparison, logic, `in`, `is`, `|` and `@`, told apart by `text`
    conditional,    ///< `a ? b : c`
    comprehension,  ///< `[body for (names) in (lists) if filter]`
    optional,       ///< `x?`
    spread,         ///< `xs...`
    rest,           ///< `..` or `..text`
    labelled,       ///< `text: x`
    let,            ///< `let target = value`
    each,           ///< `each pattern sharing names if filter by key`
    each_for,       ///< `each pattern for name in list if filter`, with the filter before the list
    subgraph,       ///< `(name: like, …) => results`, with the results first
  };

  Form form = Form::absent;
  Span span;
  std::string text;
  std::vector<Node> children;
  int height = 1;

  explicit operator bool() const { return form != Form::absent; }
  const Node& operator[](std::size_t child) const { return children[child]; }
  [[nodiscard]] bool is(Form wanted, std::string_view spelling) const { return form == wanted && text == spelling; }
  /// The pattern without the `name @` before it.
  [[nodiscard]] const Node& unnamed() const { return is(Form::binary, "@") ? children[1].unnamed() : *this; }
  /// Of a call or an index.
  [[nodiscard]] std::span<const Node> arguments() const { return std::span(children).subspan(1); }
};

using Form = Node::Form;
using Nodes = std::vector<Node>;

struct Name {
  std::string text;
  Span span;
};

/// `name: type = fallback`. An operator's port may be `name?` or `name...`.
struct Parameter {
  Name name;
  Form arity = Form::absent;
  Node type;
  Node fallback;
};

using Parameters = std::vector<Parameter>;

/// What every declaration has.
struct Item {
  Name name;
  std::string doc;
};

struct Test {
  Span span;
  Nodes inputs;
  Nodes before;
  Nodes after;  ///< Empty for `unchanged`.
  Nodes options;
};

/// `pattern where guards => result;`
struct Case {
  Node pattern;
  Nodes guards;
  Nodes result;
};

/// `verb pattern where guards [=> result];`, whose name is the verb.
struct Claim : Item, Case {};

/// `name(parameter) = body;`
struct Conversion {
  Name name;
  Node parameter;
  Nodes body;
};

/// `for variable in values around pattern where guards;`
struct Seed : Case {
  Name variable;
};

/// A placement or a partition has lines in place of roots, guards and a result.
struct Rule : Item {
  Fidelity fidelity = Fidelity::exact;
  Parameters parameters;
  Node priority;
  Nodes roots;
  Nodes guards;
  Nodes result;
  std::vector<Test> tests;
  bool is_required = false;
  Strategy strategy = Strategy::rule;
  std::vector<Claim> lines;
  std::vector<Conversion> conversions;
  std::vector<Seed> seeds;
};

struct Pattern : Item {
  Nodes parameters;
  Node body;
  Nodes guards;
};

struct Function : Item {
  enum class Origin : std::uint8_t { rules, host, engine, fact };

  Origin origin = Origin::rules;
  Parameters parameters;
  Node result;
  Nodes body;
  std::vector<Case> cases;  ///< Of a fact that has no body.
};

struct Target : Item {
  std::vector<Name> included;
  std::vector<Claim> claims;
};

/// A `set` or a `pipeline`.
struct Group : Item {
  bool is_pipeline = false;
  std::vector<Name> members;
};

/// One statement about an operator: `left;`, `left = right;`, `left if right;`, `left as right;` or `=> right…;`.
struct Clause {
  enum class Verb : std::uint8_t { state, assign, condition, rename, body };

  Verb verb = Verb::state;
  Node left;
  Nodes right;
};

struct Operator : Item {
  Node since;
  Parameters parameters;
  Parameters results;
  std::vector<Clause> clauses;
};

struct Extension {
  std::vector<Name> operators;
  Node since;
  Node before;
  std::vector<Clause> clauses;
};

struct Dialect : Item {
  Nodes options;
  std::vector<Name> traits;
  Nodes lets;
  std::vector<Operator> operators;
  std::vector<Extension> extensions;
};

struct File {
  std::string doc;            ///< The comment at the top.
  std::vector<Name> imports;  ///< As relative paths.
  std::vector<Dialect> dialects;
  std::vector<Function> functions;
  std::vector<Pattern> patterns;
  std::vector<Rule> rules;
  std::vector<Group> groups;
  std::vector<Target> targets;
  std::vector<Claim> fragile;
  std::vector<Test> tests;
};

/// As S-expressions. Two nodes print alike exactly when they are the same but for their places.
std::string dump(const Node& node);
std::string dump(const File& file);

}  // namespace regraft::grammar::syntax
