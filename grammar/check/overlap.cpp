// Warnings that need one pattern to cover another. Where it cannot tell, it says no: a false warning costs more than a
// missed one.
#include "grammar/check/declarations.hpp"

namespace regraft::grammar::check {
namespace {

constexpr int kMostSteps = 500;

const Node* labelled(const Node& call, std::string_view label) {
  const auto found =
      std::ranges::find_if(call.arguments(), [&](const Node& argument) { return argument.is(Form::labelled, label); });
  return found == call.arguments().end() ? nullptr : &(*found)[0];
}

bool has(const Node& call, Form form) { return std::ranges::count(call.arguments(), form, &Node::form) > 0; }

std::vector<const Node*> inputs_of(const Node& call) {
  std::vector<const Node*> inputs;
  for (const Node& argument : call.arguments()) {
    if (argument.form != Form::labelled && argument.form != Form::rest) inputs.push_back(&argument);
  }
  return inputs;
}

/// Whether `general` matches everything that `specific` matches or builds.
class Cover {
 public:
  Cover(const Module& module, Context& context, int& steps) : module_(module), context_(context), steps_(steps) {}

  bool covers(const Node& general_node, const Node& specific_node) {
    if (--steps_ < 0) return false;
    const Node& general = general_node.unnamed();
    const Node& specific = specific_node.unnamed();
    if (general_node.is(Form::binary, "@") && general_node[0].form != Form::name) return false;
    if (literal_of(general, context_.diagnostics)) return syntax::dump(general) == syntax::dump(specific);
    if (general.form == Form::name) return binds(general.text, specific);
    if (specific.is(Form::binary, "|"))
      return Cover(*this).covers(general, specific[0]) && covers(general, specific[1]);
    if (general.is(Form::binary, "|")) return attempt(general[0], specific) || attempt(general[1], specific);
    if (general.is(Form::unary, "const")) return specific.is(Form::unary, "const") && covers(general[0], specific[0]);
    if (specific.is(Form::unary, "sole") || specific.is(Form::binary, "is")) return covers(general, specific[0]);
    return general.form == Form::call && specific.form == Form::call && covers_operator(general, specific);
  }

 private:
  bool attempt(const Node& general, const Node& specific) {
    const auto saved = bound_;
    if (covers(general, specific)) return true;
    bound_ = saved;
    return false;
  }

  bool binds(const std::string& name, const Node& specific) {
    const bool may_be_absent = specific.form == Form::optional || specific.form == Form::spread ||
                               specific.form == Form::conditional || specific.is(Form::name, "none");
    if (may_be_absent || name == "_") return !may_be_absent;
    const auto [entry, is_new] = bound_.try_emplace(name, &specific);
    return is_new ||
           (specific.form == Form::name && specific.text != "_" && entry->second->is(Form::name, specific.text));
  }

  bool covers_operator(const Node& general, const Node& specific) {
    const OperatorInfo* info = context_.find_operator(module_, specific[0]);
    const auto names_it = [&](const Node& name) { return context_.find_operator(module_, name) == info; };
    if (info == nullptr || !(general[0].form == Form::operators ? std::ranges::any_of(general[0].children, names_it)
                                                                : names_it(general[0])))
      return false;
    const bool is_open = has(general, Form::rest);
    if (has(specific, Form::rest) && !is_open) return false;
    for (const Node& argument : specific.arguments()) {
      if (argument.form == Form::labelled && !is_open && labelled(general, argument.text) == nullptr) return false;
    }
    for (const Node& argument : general.arguments()) {
      if (argument.form != Form::labelled) continue;
      const Node* other = labelled(specific, argument.text);
      if (other == nullptr || !covers(argument[0], *other)) return false;
    }
    const std::vector<const Node*> wanted = inputs_of(general);
    std::vector<const Node*> given = inputs_of(specific);
    const auto in_order = [&] {
      const auto saved = bound_;
      if (std::ranges::equal(wanted, given, [&](const Node* a, const Node* b) { return covers(*a, *b); })) return true;
      bound_ = saved;
      return false;
    };
    if (in_order()) return true;
    std::ranges::reverse(given);
    return given.size() == 2 && info->versions.back()->traits.has(ir::Trait::commutative) && in_order();
  }

  const Module& module_;
  Context& context_;
  int& steps_;  ///< Left for this rule. Alternatives and commutative operators make the search exponential.
  std::map<std::string, const Node*> bound_;
};

bool is_unconditional(const syntax::Rule& rule) {
  return rule.roots.size() == 1 && rule.guards.empty() && rule.parameters.empty();
}

/// Whether `rule` matches whatever `other` builds.
bool matches_result(const Module& module, const syntax::Rule& rule, const syntax::Rule& other, Context& context,
                    int& steps) {
  return other.result.size() == 1 && other.result[0].form == Form::call &&
         Cover(module, context, steps).covers(rule.roots.front(), other.result[0]);
}

using RulesByRoot = std::map<std::string, std::vector<const syntax::Rule*>>;

/// A file with sets or pipelines may well keep a rule and its reverse apart.
bool run_together(const Module& module, const syntax::Rule& one, const syntax::Rule& other) {
  const auto has_both = [&](const syntax::Group& group) {
    const auto has = [&](const syntax::Rule& rule) {
      return std::ranges::count(group.members, rule.name.text, &syntax::Name::text) > 0;
    };
    return !group.is_pipeline && has(one) && has(other);
  };
  return module.file.groups.empty() || std::ranges::any_of(module.file.groups, has_both);
}

void warn_of_undoing(const Module& module, const syntax::Rule& rule, RulesByRoot& earlier_by_root, Context& context) {
  const Node& result = rule.result.front();
  if (result.form != Form::call) return;
  int steps = kMostSteps;
  for (const std::string& key : {result[0].text, std::string()}) {
    for (const syntax::Rule* earlier : earlier_by_root[key] | std::views::take(kMostSteps)) {
      if (!matches_result(module, *earlier, rule, context, steps) ||
          !matches_result(module, rule, *earlier, context, steps) || !run_together(module, rule, *earlier))
        continue;
      context.diagnostics
          .warning(kEndlessRule, result.span, "`{}` and `{}` undo each other, so in one phase they would never stop",
                   rule.name.text, earlier->name.text)
          .note(earlier->result.front().span, "this is the other's replacement");
      return;
    }
  }
}

}  // namespace

void check_overlap(const Module& module, std::span<const syntax::Rule* const> rules, Context& context) {
  // Grouped by the name at the root, so that a thousand rules are not compared in pairs.
  RulesByRoot earlier_by_root;
  for (const syntax::Rule* rule : rules) {
    int steps = kMostSteps;
    const Node& root = rule->roots.front().unnamed();
    const std::string key = root.form == Form::call ? root[0].text : "";
    for (const std::string& other_key : {key, std::string()}) {
      const auto candidates = earlier_by_root[other_key] | std::views::take(kMostSteps);
      const auto hides = std::ranges::find_if(candidates, [&](const syntax::Rule* earlier) {
        // A lossy rule is off unless asked for, so it hides only another.
        return (earlier->fidelity != Fidelity::lossy || rule->fidelity == Fidelity::lossy) && steps > 0 &&
               Cover(module, context, steps).covers(earlier->roots.front(), root);
      });
      if (hides == candidates.end()) continue;
      context.diagnostics
          .warning(kShadowedRule, rule->name.span, "`{}` is shadowed: an earlier rule matches all that it does",
                   rule->name.text)
          .note((*hides)->name.span, "this one; move it down, or give the other a higher `priority`");
      break;
    }
    if (!is_unconditional(*rule)) continue;
    steps = kMostSteps;
    if (matches_result(module, *rule, *rule, context, steps)) {
      context.diagnostics.warning(kEndlessRule, rule->result[0].span,
                                  "`{}` matches its own replacement, so it would never stop", rule->name.text);
    } else {
      warn_of_undoing(module, *rule, earlier_by_root, context);
    }
    earlier_by_root[key].push_back(rule);
  }
}

}  // namespace regraft::grammar::check
