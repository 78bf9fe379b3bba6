#include "tests/fuzz/rule_grammar.hpp"

#include <fmt/ranges.h>

#include <map>

#include "verify/random.hpp"
#include <regraft/rules/standard.hpp>

namespace regraft::fuzz {
namespace {

/// It has one operator of each sort, and compiles much faster than ONNX's.
constexpr std::string_view kDialect = R"(dialect d(version: 3) {
  trait cheap;
  op Neg(x: T) -> (y: T) { pure; elementwise; cheap; }
  op Add(a: T, b: T) -> (y: T) { pure; elementwise; commutative; }
  op Join(parts...: T, axis: int = 0) -> (y: T) { pure; axis is axes; }
  op Cut(x: T, sizes?: [int]) -> (parts...: T) { pure; sizes in range(0, 9); }
  op Two(x: T, bias?: T, gain: float = 1.0) -> (y: T, extra?: T) { pure; => (bias ? Add(x, bias) : x, Neg(x)); }
  op To(x: S, to: dtype, mode: string = "up") -> (y: T) { pure; same_shape; T = to; mode in ["up", "down"]; }
  op Either(flag: value, yes: graph, no: graph) -> (results...: value) { pure; }
  op Fill(with: tensor, is_signed: bool = false) -> (y: value) { pure; }
  op Noise(x: T) -> (y: T) { random; same_shape; }
  op Store(x: T) -> (y: T) { writes; }
  op Turn(x: T, order: [int] = range(x.rank)) -> (y: T) { pure; view; }
  op Turn since 2 (x: T, order?: i64) -> (y: T) { pure; view; }
}
)";

/// A line is a symbol and one of its alternatives. `<built>` and `<matched>` stand for an operator of the dialect, in a
/// replacement and in a pattern, and `<new>` for a new number. The first alternative must end the recursion. Every
/// rule and function has the values `x` and `y`.
constexpr std::string_view kProductions = R"(
item       <rule>
item       <rule>
item       <rule>
item       <test>
item       fn f<new>(x: value, y: value) -> int = <int>;
item       fn f<new>(x: value, y: value) -> value = let t = <value>, <value>;
item       pattern p<new>(x, y) = <root> where <bool>;
item       fact k<new>(v: value) -> bool { <root> => <bool>; _ => false; }
item       fragile <root> where <bool>;
item       target t<new> { <stance> <root> where <bool>; }
item       dialect e<new> { op Own(x: T, y: T, n: int = 1) -> (z: T) { <clause>; <clause>; } }
item       extern fn h<new>(x: value, n: [int]) -> bool;
stance     lacks
stance     differs
stance     slow
clause     pure
clause     pure if <bool>
clause     valid if <bool>
clause     z.shape = <dims>
clause     z.dtype = <dtype>
clause     n in <ints>
clause     y is sizes
clause     => <value>
rule       <fidelity> rule r<new> { <root> => <value>; <test> }
rule       <fidelity> rule r<new> { <root> where <guard>, <guard> => <value>; <test> <test> }
rule       <fidelity> rule r<new>(limit: int = <small>) priority <small> { <root> where <guard> => let t = <value>, t; <test> }
rule       required <fidelity> rule r<new> { top @ $op(x, y, rest..., ..attrs) => $op(<value>, y, rest..., ..attrs); <test> }
rule       <fidelity> rule r<new> { top @ $_(x, y?, _..., ..) where <guard> => <whole>; <test> }
rule       <fidelity> rule r<new> { $op(x, y, ..), earlier @ $op(x, y, ..) => earlier; <test> }
rule       <fidelity> rule r<new> { each Add(x, other) if other != x => [<value_of_x> for y in other]; <test> }
whole      folded(top)
whole      expanded(top)
whole      branch(top, "<branch>")
branch     yes
branch     then_branch
value_of_x Add(y, x)
value_of_x <value>
fidelity   exact
fidelity   rounding
fidelity   lossy
root       Add(x, y)
root       Add(x @ <matched>, y)
root       Add(x, y @ (<pattern>))
root       {Add}(x is <type>, y)
root       $_(x, y, _..., ..)
pattern    _
pattern    <matched>
pattern    <matched>
pattern    const _
pattern    sole <matched>
pattern    <number>
pattern    ~1.5
pattern    [<small>, ..]
pattern    (<matched> | <pattern>)
pattern    (_ is <type>)
guard      <bool>
guard      <bool>
guard      let g<new> = <ints>
guard      let <matched> = x
guard      y is <type>
test       test (x: <input>, y: <input>) <graph> unchanged<options>;
test       test (x: <input>, y: <input>) <graph> => <graph><options>;
graph      <built>
graph      Add(<built>, y)
graph      Add(x, <value>)
graph      (<built>, <value>)
graph      let t = <built>, (Add(t, t), <value>)
options
options
options     with opset: <version>
version    2
version    1
version    13
input      f32[2]
input      f32[n, 2]
input      <element>[]
input      <element>[_, <size>]
input      <element>
type       f32[..]
type       <element>
type       [_, <size>]
type       (f16 | f32)[_, ..]
element    f32
element    f16
element    i64
element    bool
element    u4
size       2
size       0
size       1
value      x
value      y
value      <built>
value      <built>
value      <built>
value      constant(<tensor>)
value      (<bool> ? <value> : <value>)
value      [<value>, <value>][<small>]
tensor     f32(1)
tensor     <element>[<size>](<small>)
tensor     tensor(<dtype>, <ints>, [<float>])
dtype      <element>
dtype      x.dtype
dims       x.shape
dims       slice(y.shape, <int>, <int>)
dims       [x.shape[<small>] * <int>, <dims>...]
number     <small>
number     -0.0
number     1e-9
small      0
small      1
small      2
small      -1
int        <small>
int        <small>
int        9223372036854775807
int        y.rank
int        uses(x)
int        len(<ints>)
int        (<int> + <int>)
int        (<int> * <int>)
int        (<int> / <int>)
int        (<int> % <int>)
int        <ints>[<int>]
int        int(<float>)
int        int(x.shape[<small>])
ints       [<small>]
ints       [<int>, <int>]
ints       range(<int>)
ints       reverse(<ints>)
ints       pick(<ints>, <ints>)
ints       repeat(<int>, <int>)
ints       [<int> for _ in <ints> if <bool>]
float      0.5
float      inf
float      nan
float      float(x)
float      sqrt(<float>)
float      (<float> / <float>)
string     "up"
string     "constant"
string     "\"\\%s{}"
bool       true
bool       true
bool       is_constant(y)
bool       same_shape(x, y)
bool       !(<bool>)
bool       (<bool> || <bool>)
bool       (<int> in <ints>)
bool       (<float> >= <float>)
bool       (<dims> == <dims>)
bool       has_trait(producer(x).kind, <string>)
)";

using Productions = std::map<std::string_view, std::vector<std::string_view>>;

Productions read_productions() {
  constexpr std::size_t kSymbolWidth = 11;
  Productions productions;
  for (std::string_view text = kProductions.substr(1); !text.empty(); text.remove_prefix(text.find('\n') + 1)) {
    const std::string_view line = text.substr(0, text.find('\n'));
    productions[line.substr(0, line.find(' '))].push_back(line.substr(std::min(kSymbolWidth, line.size())));
  }
  return productions;
}

const ir::Dialect& dialect_named(std::string_view name) {
  static const engine::Rulebook kBook = [] {
    engine::Rulebook book = standard_rulebook();
    book.load_text(std::string(kDialect));
    return book;
  }();
  return *kBook.dialects()->named(name);
}

class Writer {
 public:
  Writer(verify::Random& random, bool uses_onnx) : random_(random), dialect_(dialect_named(uses_onnx ? "onnx" : "d")) {}

  std::string expand(std::string_view form) {
    std::string text;
    for (std::size_t open = form.find('<'); open != std::string_view::npos; open = form.find('<')) {
      const std::size_t close = form.find('>', open);
      text += form.substr(0, open);
      ++depth_;
      text += derive(form.substr(open + 1, close - open - 1));
      --depth_;
      form.remove_prefix(close + 1);
    }
    return text += form;
  }

 private:
  std::string derive(std::string_view symbol) {
    static const Productions kTable = read_productions();
    constexpr std::size_t kDeepest = 12;
    if (symbol == "new") return fmt::to_string(++count_);
    if (symbol == "built" || symbol == "matched") return call(symbol == "matched");
    const std::vector<std::string_view>& forms = kTable.at(symbol);
    return expand(depth_ > 3 + random_.below(kDeepest - 3) ? forms.front() : random_.pick(forms));
  }

  std::string call(bool is_pattern) {
    const ir::Schema* schema = nullptr;
    while (schema == nullptr || schema->removed) schema = &random_.pick(dialect_.operators).second.back();
    std::vector<std::string> arguments;
    for (const ir::Port& port : schema->inputs) {
      if (port.arity == ir::Arity::optional && random_.one_in(2)) break;
      for (std::int64_t left = port.arity == ir::Arity::variadic ? random_.between(1, 3) : 1; left > 0; --left)
        arguments.push_back(expand(is_pattern ? "<pattern>" : "<value>"));
    }
    for (const ir::AttributeSchema& attribute : schema->attributes) {
      const std::string_view form = form_of(attribute.type);
      if (form.empty() || (is_pattern && attribute.type == ir::AttributeType::graph)) continue;
      if (attribute.required || random_.one_in(3))
        arguments.push_back(fmt::format("{}: {}", attribute.name, is_pattern ? "_" : expand(form)));
    }
    if (is_pattern) arguments.emplace_back("..");
    return fmt::format("{}({})", schema->name, fmt::join(arguments, ", "));
  }

  static std::string_view form_of(ir::AttributeType type) {
    using enum ir::AttributeType;
    switch (type) {
      case integer: return "<int>";
      case real: return "<float>";
      case string: return "<string>";
      case boolean: return "<bool>";
      case element_type: return "<dtype>";
      case tensor: return "<tensor>";
      case graph: return "<value>";
      case integers: return "<ints>";
      case reals: return "[<float>]";
      case strings: return "[<string>]";
      case opaque: break;
    }
    return "";
  }

  verify::Random& random_;
  const ir::Dialect& dialect_;
  std::size_t depth_ = 0;
  int count_ = 0;
};

constexpr std::string_view kUseOnnx = "use onnx;\n";

}  // namespace

std::string random_rule_file(std::uint64_t seed) {
  verify::Random random(seed);
  const bool uses_onnx = random.one_in(8);
  return std::string(uses_onnx ? kUseOnnx : kDialect) + Writer(random, uses_onnx).expand("<item>\n<rule>\n");
}

std::string grown(std::string_view text, std::uint64_t seed) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz0123456789_";
  verify::Random random(seed);
  Writer writer(random, text.starts_with(kUseOnnx));
  const std::size_t begin = text.find_first_of(kLetters, text.find_first_of("( ", random.below(text.size())));
  if (begin == std::string_view::npos || random.one_in(3)) return std::string(text) + writer.expand("<item>\n");
  const std::string part = writer.expand(random.pick({"<value>", "<pattern>", "<int>", "<ints>", "<bool>", "<type>"}));
  return std::string(text).replace(begin, text.find_first_not_of(kLetters, begin) - begin, part);
}

}  // namespace regraft::fuzz
