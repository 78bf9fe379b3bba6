// Measures the verifier: spoils each rule under a folder in three ways, and lists what comes of each mutant.
//
//     mutants FOLDER [SEED [EFFORT [SEARCH_SEED [RULE[:KIND]…]]]]
#include <fmt/format.h>

#include <set>

#include "verify/random.hpp"
#include "verify/subject.hpp"
#include <regraft/rules/standard.hpp>
#include <regraft/verify/verify.hpp>

namespace {

using namespace regraft;
using grammar::syntax::Form;
using grammar::syntax::Node;

struct Setup {
  grammar::CompileOptions compiling;
  std::uint64_t seed = 0;  ///< It chooses the mutants.
  double effort = 1;
  std::uint64_t search_seed = 0;
  std::set<std::string> only;
};

struct Edit {
  grammar::Span span;
  std::string text;
};

/// The edits of each kind, in a rule and in the patterns and functions of its file that it uses.
class Edits {
 public:
  explicit Edits(const verify::Subject& subject)
      : subject_(subject), sources_(subject.rule.unit->compilation->sources) {
    add_guards(subject.syntax->guards);
    visit(subject.syntax->roots);
    visit(subject.syntax->result);
  }

  std::map<std::string_view, std::vector<Edit>> by_kind;

 private:
  void add_guards(const grammar::syntax::Nodes& guards) {
    for (const Node& guard : guards) drop(guard);
    visit(guards);
  }

  void drop(const Node& guard) {
    if (guard.is(Form::binary, "&&")) {
      for (const Node& part : guard.children) drop(part);
    } else if (guard && guard.form != Form::let) {
      by_kind["guard"].push_back({guard.span, "true"});
    }
  }

  void swap(const Node& left, const Node& right) {
    const std::string_view first = sources_.text(left.span);
    const std::string_view second = sources_.text(right.span);
    if (first == second || right.form == Form::labelled || right.form == Form::rest) return;
    by_kind["swap"].push_back({{left.span.begin, right.span.end},
                               fmt::format("{}{}{}", second, sources_.text({left.span.end, right.span.begin}), first)});
  }

  [[nodiscard]] bool is_ordered(const Node& call) const {
    const std::optional<verify::OperatorName> name = subject_.names.op(call[0]);
    if (!name || call.children.size() < 3) return false;
    const ir::Traits traits = name->dialect->newest_named(name->name)->traits;
    return !traits.has(ir::Trait::commutative) && !traits.has(ir::Trait::commutative_in_value);
  }

  void follow(const std::string& name) {
    if (!seen_.insert(name).second) return;
    for (const auto& function : subject_.names.module().file.functions) {
      if (function.name.text == name) visit(function.body);
    }
    for (const auto& pattern : subject_.names.module().file.patterns) {
      if (pattern.name.text != name) continue;
      visit({&pattern.body, 1});
      add_guards(pattern.guards);
    }
  }

  void visit(std::span<const Node> nodes) {
    static const std::set<std::string_view> kOrdered{"-", "/", "%", "<", "<=", ">", ">="};
    for (const Node& node : nodes) {
      if (node.form == Form::integer && node.text.size() < 18)
        by_kind["constant"].push_back({node.span, fmt::to_string(std::stoll(node.text) + 1)});
      if (node.form == Form::real)
        by_kind["constant"].push_back({node.span, fmt::format("{:#}", std::stod(node.text) + 1)});
      if (node.form == Form::binary && kOrdered.contains(node.text)) swap(node[0], node[1]);
      if (node.form == Form::call && is_ordered(node)) swap(node[1], node[2]);
      if (node.form == Form::each) drop(node[2]);
      if (node.form == Form::name) follow(node.text);
      visit(node.children);
    }
  }

  const verify::Subject& subject_;
  const grammar::Sources& sources_;
  std::set<std::string> seen_;
};

/// Nothing if the mutant does not compile.
std::optional<verify::Verdict> verify_mutant(const verify::Subject& subject, const Edit& edit, const Setup& setup) {
  const grammar::SourceFile& source = *subject.names.module().source;
  std::string text = source.text;
  text.replace(edit.span.begin - source.base, edit.span.end - edit.span.begin, edit.text);
  engine::Rulebook book = standard_rulebook();
  try {
    book.load(std::array{grammar::Root{source.path, text}}, setup.compiling);
  } catch (const Error&) {
    return std::nullopt;
  }
  const auto& unit = book.libraries().back();
  const auto rules = unit->library.catalog.rules;
  const auto rule = std::ranges::find(rules, subject.rule.entry().name, &grammar::RuleEntry::name);
  return verify::verify(book, {unit, static_cast<std::uint32_t>(rule - rules.begin())},
                        {.seed = setup.search_seed, .effort = setup.effort, .shrinks = false});
}

void mutate_rule(const verify::Subject& subject, const Setup& setup, std::map<std::string_view, int>& counts) {
  const grammar::Sources& sources = subject.rule.unit->compilation->sources;
  verify::Random random(setup.seed + subject.rule.entry().name.size());
  Edits found(subject);
  for (auto& [kind, edits] : found.by_kind) {
    random.shuffle(edits);
    const std::string name(subject.rule.entry().name);
    if (!setup.only.empty() && !setup.only.contains(name) && !setup.only.contains(fmt::format("{}:{}", name, kind)))
      continue;
    for (const Edit& edit : edits) {
      const std::optional<verify::Verdict> verdict = verify_mutant(subject, edit, setup);
      if (!verdict) continue;
      const std::string_view fate = verdict->passes() ? "survived" : verdict->counterexample ? "refuted" : "unfired";
      const grammar::Location place = sources.locate(edit.span);
      ++counts[fate];
      fmt::print("{:8} after {:5} {}:{} {}:{}:{}: {} => {}\n", fate, verdict->instances, name, kind, place.file->path,
                 place.line, place.column, sources.text(edit.span), edit.text);
      std::fflush(stdout);
      break;
    }
  }
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.empty()) throw Error("usage: mutants FOLDER [SEED [EFFORT [SEARCH_SEED [RULE[:KIND]...]]]]");
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(arguments[0])) {
    if (entry.path().extension() == ".rules") files.insert(entry.path());
  }
  const Setup setup{.compiling = {.search = {.folders = {arguments[0]}}},
                    .seed = arguments.size() > 1 ? std::stoull(arguments[1]) : 0,
                    .effort = arguments.size() > 2 ? std::stod(arguments[2]) : 1,
                    .search_seed = arguments.size() > 3 ? std::stoull(arguments[3]) : 0,
                    .only = {arguments.begin() + std::min<std::ptrdiff_t>(std::ssize(arguments), 4), arguments.end()}};
  std::vector<grammar::Root> roots;
  roots.reserve(files.size());
  for (const std::filesystem::path& file : files) roots.push_back({file});
  engine::Rulebook book = standard_rulebook();
  const auto unit = book.load(roots, setup.compiling);
  std::map<std::string_view, int> counts;
  for (std::uint32_t index = 0; index < unit->library.catalog.rules.size(); ++index) {
    const grammar::RuleEntry& entry = unit->library.catalog.rules[index];
    // A lossy rule claims too little to be spoiled.
    if (entry.fidelity == grammar::Fidelity::lossy || !engine::is_own(unit->library.catalog, entry.path)) continue;
    mutate_rule({book, {unit, index}}, setup, counts);
  }
  fmt::print("{} refuted, {} unfired, {} survived\n", counts["refuted"], counts["unfired"], counts["survived"]);
}

}  // namespace

int main(int argc, char** argv) try { run({argv + 1, argv + argc}); } catch (const std::exception& error) {
  std::fputs((std::string(error.what()) + "\n").c_str(), stderr);
  return 1;
}
