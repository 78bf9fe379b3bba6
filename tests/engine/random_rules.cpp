// Writes a seeded file of random rule sets, which the differential test compiles and interprets.
#include <fmt/os.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace {

using Names = std::vector<std::string>;

/// A replacement uses each value once and has fewer operators than its pattern, so every set comes to an end.
class RuleWriter {
 public:
  explicit RuleWriter(std::mt19937& random) : random_(random) {}

  std::string rule(const std::string& name) {
    const std::string head = fmt::format("lossy rule {} priority {}", name, below(2));
    if (below(12) == 0)
      return fmt::format(
          "{} {{ each y @ Scale(x, factor: k) by -int(k) where len(y) > {} => [k[0] > 1 ? x : Neg(x) for _ in y]; }}\n",
          head, 1 + below(2));
    if (below(12) == 0) return fmt::format("{} {{ Exp(x), {}(x, y) => (x, y); }}\n", head, pick({"Add", "Sub"}));
    const std::string left = operation(2 + below(2), true);
    const std::string where = below(2) == 0 ? " where " + guard() : "";
    std::ranges::shuffle(bound_, random_);
    return fmt::format("{} {{ {}{} => {}; }}\n", head, left, where, replacement());
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  std::string pick(const Names& labelling) { return labelling[below(labelling.size())]; }

  std::string variable(bool always) {
    if (!bound_.empty() && below(5) == 0) return pick(bound_);
    const std::string name = fmt::format("v{}", names_++);
    if (always) bound_.push_back(name);
    return name + (below(8) == 0 ? pick({" is [n]", " is f32[..]", " is [2]"}) : "");
  }

  std::string pattern(unsigned depth, bool always) {
    if (depth == 0 || below(3) == 0) return variable(always);
    if (!bound_.empty() && below(6) == 0)
      return fmt::format("({} | {})", operation(depth, false), pick({"1", "const _", pattern(depth - 1, false)}));
    return pick({"", "", "sole "}) + operation(depth, always);
  }

  std::string operation(unsigned depth, bool always) {
    operators_ += always ? 1 : 0;
    const std::string first = pattern(depth - 1, always);
    switch (below(7)) {
      case 0:
      case 1: return fmt::format("Add({}, {})", first, pattern(depth - 1, always));
      case 2: return fmt::format("Sub({}, {})", first, pattern(depth - 1, always));
      case 3: return fmt::format("Scale({}, _?, {})", first, pick({"factor: 2", "factor: 1 | 3", ".."}));
      case 4: return fmt::format("Join({}{}, _...)", pick({"", "_..., "}), first);
      default: return fmt::format("{}({})", pick({"Neg", "Abs", "Exp", "{Neg | Abs}", "$_"}), first);
    }
  }

  std::string guard() {
    return fmt::format(
        fmt::runtime(pick({"{0}.rank == 1", "0 == {0}.rank", "{0}.dtype == f32",
                           "!({0}.shape[0] == 2) || is_constant({1})", "uses({0}) > 1", "same_shape({0}, {1})",
                           "{0} != {1}", "len([d for d in {0}.shape if is_static(d)]) < 2"})),
        pick(bound_), pick(bound_));
  }

  std::string replacement() {
    if (operators_ < 2 || below(3) == 0) return bound_[0];
    if (operators_ > 3 && bound_.size() > 1) return fmt::format("difference(Neg({}), Abs({}))", bound_[0], bound_[1]);
    if (bound_.size() > 1 && below(2) == 0)
      return fmt::format("{}({}, {})", pick({"Add", "Sub"}), bound_[0], bound_[1]);
    return fmt::format("{}({})", pick({"Neg", "Abs", "Exp"}), bound_[0]);
  }

  std::mt19937& random_;
  Names bound_;
  int names_ = 0;
  int operators_ = 0;
};

}  // namespace

int main(int /*argc*/, char** argv) {  // NOLINT(bugprone-exception-escape): a crash fails the build, as it should
  std::mt19937 random(7);
  auto file = fmt::output_file(argv[1]);
  file.print("use toy;\nfn difference(a: value, b: value) -> value = Sub(a, b);\n");
  for (int set = 0; set < 24; ++set) {
    Names members(set % 2, "merge");
    for (int rule = 0; rule < 8; ++rule) {
      members.push_back(fmt::format("rule{}_{}", set, rule));
      file.print("{}", RuleWriter(random).rule(members.back()));
    }
    file.print("set random{} {{ {}; }}\n", set, fmt::join(members, "; "));
  }
}
