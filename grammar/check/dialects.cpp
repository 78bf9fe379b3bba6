// Dialects: their operators, what each version implies about the others, and the parts that are expressions.
#include <set>

#include "grammar/check/declarations.hpp"
#include "grammar/check/expressions.hpp"
#include "grammar/check/schemas.hpp"

namespace regraft::grammar::check {
namespace {

using Purpose = plan::Hook::Purpose;

/// The blocks that declare one dialect, which may be in several files.
struct DialectBlocks {
  plan::Dialect* dialect = nullptr;
  std::vector<std::pair<const Module*, const syntax::Dialect*>> blocks;
  DialectScope scope;
};

struct Extended {
  plan::Dialect* dialect;
  ir::Schema* schema;
};

struct HookSite {
  const Module* module;
  plan::Dialect* dialect;
  const ir::Schema* schema;
  PendingHook hook;
};

void report_unknown_target(const syntax::Clause& clause, Diagnostics& diagnostics) {
  diagnostics.error(clause.left.span, "the operator has no such attribute, port or type variable");
}

/// Lets each version answer for the attributes that only others have: as the input of that name, or as the default.
void imply_attributes(std::vector<ir::Schema>& versions) {
  for (ir::Schema& schema : versions) {
    for (const ir::Schema& other : versions | std::views::reverse) {
      if (other.name != schema.name) continue;
      for (ir::AttributeSchema attribute : other.attributes) {
        if (schema.argument(attribute.name) != nullptr) continue;
        attribute.required = false;
        if (const std::optional<std::size_t> position = schema.input_position(attribute.name)) {
          schema.inputs[*position].is_attribute_elsewhere = true;
          attribute.default_value.reset();
        }
        schema.implied.push_back(std::move(attribute));
      }
    }
  }
}

class DialectChecker {
 public:
  explicit DialectChecker(Context& context) : context_(context), diagnostics_(context.diagnostics) {}

  void check(const std::deque<Module>& modules) {
    for (const Module& module : modules) {
      for (const syntax::Dialect& block : module.file.dialects) open(drafts_[block.name.text], module, block);
    }
    auto drafts = std::views::values(drafts_);
    for (DialectBlocks& draft : drafts) declare_operators(draft);
    // Names come first, since they decide which versions are one operator.
    extend(modules, true);
    for (const DialectBlocks& draft : drafts)
      std::ranges::for_each(std::views::values(draft.dialect->declared.operators), imply_attributes);
    extend(modules, false);
    for (const DialectBlocks& draft : drafts) publish(draft);
    std::ranges::stable_sort(sites_, {}, [](const HookSite& site) { return site.hook.statements.front().span.begin; });
    for (const HookSite& site : sites_) check_hook(site);
    check_bodies_end();
  }

 private:
  void open(DialectBlocks& draft, const Module& module, const syntax::Dialect& block) {
    if (draft.dialect == nullptr) {
      draft.dialect =
          &context_.program.dialects.emplace_back(plan::Dialect{{block.name.text, block.name.text}, block.name.span});
    }
    draft.blocks.emplace_back(&module, &block);
    file_index(*draft.dialect, module);
    ir::Dialect& declared = draft.dialect->declared;
    for (const Node& option : block.options) {
      if (option.is(Form::labelled, "domain") && option[0].form == Form::string) {
        declared.domain = option[0].text;
      } else if (option.is(Form::labelled, "version")) {
        declared.version = small_integer(option[0], diagnostics_);
      } else if (option.is(Form::name, "internal")) {
        declared.internal = true;
      } else if (option.is(Form::name, "annotated")) {
        declared.annotated = true;
      } else if (option.is(Form::name, "fallback")) {
        declared.fallback = true;
      } else {
        diagnostics_.error(option.span,
                           R"(expected `domain: "…"`, `version: N`, `internal`, `annotated` or `fallback`)");
      }
    }
    for (const syntax::Name& trait : block.traits) draft.scope.traits.push_back(trait.text);
    for (const Node& let : block.lets) {
      const std::optional<ir::ElementTypeSet> types = element_types(let[1], draft.scope);
      if (!types || let[0].form != Form::name)
        diagnostics_.error(let.span, "a dialect's `let` names element types: `let floats = f16 | f32;`");
      draft.scope.type_sets[let[0].text] = types.value_or(ir::ElementTypeSet::all());
    }
  }

  void declare_operators(DialectBlocks& draft) {
    ir::Dialect& declared = draft.dialect->declared;
    std::map<std::string_view, std::size_t> counts;
    for (const auto& [module, block] : draft.blocks) {
      for (const syntax::Operator& op : block->operators) ++counts[op.name.text];
    }
    for (const auto& [module, block] : draft.blocks) {
      for (const syntax::Operator& op : block->operators) {
        std::vector<ir::Schema>& versions = declared.operators[op.name.text];
        versions.reserve(counts[op.name.text]);  // Hooks point at the schemas, which must not move.
        edit(*draft.dialect, draft.scope, *module, versions.emplace_back(), [&](SchemaBuilder& builder) {
          builder.declare(op);
          for (const syntax::Clause& clause : op.clauses) {
            if (!builder.apply(clause)) report_unknown_target(clause, diagnostics_);
          }
        });
        if (versions.size() > 1 && versions[versions.size() - 2].since >= versions.back().since) {
          diagnostics_.error(op.name.span, "`{}` is declared twice; a new version needs a later `since`", op.name.text);
        }
        declared.version = std::max(declared.version, versions.back().since);
        versions.back().file = hashes_[module];
        declarations_[&versions.back()] = &op;
      }
    }
  }

  /// The place of the file among those that have a part in the dialect.
  std::uint32_t file_index(plan::Dialect& dialect, const Module& module) {
    const auto [known, is_new] = hashes_.try_emplace(&module);
    if (is_new) known->second = ir::hash_bytes(std::as_bytes(std::span(module.source->text)), 0);
    const auto found = std::ranges::find(dialect.files, known->second);
    if (found != dialect.files.end()) return found - dialect.files.begin();
    dialect.files.push_back(known->second);
    dialect.fingerprint = ir::hash_bytes(std::as_bytes(std::span(dialect.files)), 0);
    return dialect.files.size() - 1;
  }

  template <class Edit>
  void edit(plan::Dialect& dialect, const DialectScope& scope, const Module& module, ir::Schema& schema,
            const Edit& change) {
    std::vector<PendingHook> hooks;
    SchemaBuilder builder(schema, hooks, scope, diagnostics_);
    change(builder);
    for (PendingHook& hook : hooks) sites_.push_back({&module, &dialect, &schema, std::move(hook)});
  }

  void extend(const std::deque<Module>& modules, bool renames) {
    for (const Module& module : modules) {
      for (const syntax::Dialect& block : module.file.dialects) {
        DialectScope scope = drafts_[block.name.text].scope;
        std::ranges::copy(visible_traits(module), std::back_inserter(scope.traits));
        for (const syntax::Extension& extension : block.extensions) {
          const std::vector<Extended> schemas = extended_by(extension, block, module);
          for (const syntax::Clause& clause : extension.clauses) {
            if ((clause.verb == syntax::Clause::Verb::rename) == renames) apply(clause, schemas, scope, module);
          }
        }
      }
    }
  }

  void apply(const syntax::Clause& clause, std::span<const Extended> schemas, const DialectScope& scope,
             const Module& module) {
    const bool describes = clause.left.is(Form::binary, "in") || clause.left.is(Form::binary, "is");
    const Node& target = describes ? clause.left[0] : clause.left;
    const bool sets_value =
        target.form == Form::name && (clause.verb == syntax::Clause::Verb::assign || &target != &clause.left);
    bool applied = schemas.empty();
    for (const auto [dialect, schema] : schemas) {
      const std::uint32_t file = file_index(*dialect, module);
      edit(*dialect, scope, module, *schema, [&](SchemaBuilder& builder) { applied |= builder.apply(clause); });
      if (sets_value) dialect->amendments.push_back({schema->spelling, schema->since, target.text, file});
    }
    if (!applied) report_unknown_target(clause, diagnostics_);
  }

  /// The block's own dialect if that has the operator, and otherwise the first in sight that does.
  plan::Dialect* owner_of(const syntax::Name& name, const syntax::Dialect& block, const Module& module) {
    std::vector candidates{drafts_[block.name.text].dialect};
    for (const Module* visible : module.visible) {
      for (const syntax::Dialect& other : visible->file.dialects)
        candidates.push_back(drafts_[other.name.text].dialect);
    }
    std::stable_partition(candidates.begin() + 1, candidates.end(),
                          [](const plan::Dialect* dialect) { return !dialect->declared.fallback; });
    std::vector<std::string> known;
    for (plan::Dialect* dialect : candidates) {
      if (dialect->declared.operators.contains(name.text)) return dialect;
    }
    for (const plan::Dialect* dialect : candidates)
      std::ranges::copy(std::views::keys(dialect->declared.operators), std::back_inserter(known));
    diagnostics_.error(name.span, "`{}` has no operator `{}`{}", block.name.text, name.text,
                       did_you_mean(name.text, known));
    return nullptr;
  }

  std::vector<Extended> extended_by(const syntax::Extension& extension, const syntax::Dialect& block,
                                    const Module& module) {
    const int since = extension.since ? small_integer(extension.since, diagnostics_) : 0;
    const int before = extension.before ? small_integer(extension.before, diagnostics_) : INT32_MAX;
    std::vector<Extended> schemas;
    for (const syntax::Name& name : extension.operators) {
      plan::Dialect* dialect = owner_of(name, block, module);
      if (dialect == nullptr) continue;
      for (ir::Schema& schema : dialect->declared.operators[name.text]) {
        if (schema.since >= since && schema.since < before && !schema.removed) schemas.push_back({dialect, &schema});
      }
    }
    return schemas;
  }

  void publish(const DialectBlocks& draft) {
    const ir::Dialect& dialect = draft.dialect->declared;
    auto& known = context_.operators[dialect.name];
    for (const auto& [spelling, versions] : dialect.operators) {
      for (const ir::Schema& schema : versions) {
        if (schema.removed) continue;
        OperatorInfo& info = known.try_emplace(schema.name, OperatorInfo{schema.name, dialect.name}).first->second;
        info.versions.push_back(&schema);
        info.is_fallback = dialect.fallback;
        info.declaration = declarations_[&schema];
      }
    }
  }

  /// The names of the inputs and attributes stand for those of the operator in slot 0.
  static void bind_arguments(const ir::Schema& schema, const Expression& self, Span span, ExpressionChecker& e) {
    for (std::size_t position = 0; position < schema.inputs.size(); ++position) {
      const ir::Port& port = schema.inputs[position];
      e.scope.bindings.push_back(
          {port.name, port.arity == ir::Arity::variadic
                          ? e.call("slice", span,
                                   {e.call("inputs", span, {self}), integer(position, span), integer(INT32_MAX, span)})
                          : e.call("_input", span, {self, integer(position, span)})});
    }
    for (const auto* attributes : {&schema.attributes, &schema.implied}) {
      for (const ir::AttributeSchema& attribute : *attributes) {
        if (type_of(attribute.type))
          e.scope.bindings.push_back({attribute.name, e.read_attribute(self, attribute.name, attribute.type, span)});
      }
    }
  }

  void check_hook(const HookSite& site) {
    const ir::Schema& schema = *site.schema;
    const PendingHook& hook = site.hook;
    const Span span = hook.statements.front().span;
    plan::Function function{{schema.name, {kOperator}}, span};
    ExpressionChecker e(context_, *site.module, function.slots,
                        hook.purpose == Purpose::body ? Building::allowed : Building::forbidden);
    bind_arguments(schema, e.new_slot("self", kOperator), span, e);
    function.body = e.sequence(hook.statements, [&](const Node& last) {
      switch (hook.purpose) {
        case Purpose::fallback: return e.check(last, type_of(schema.argument(hook.target)->type).value_or(kError));
        case Purpose::purity:
        case Purpose::validity: return e.condition(last);
        case Purpose::element_type: return e.check(last, kDtype);
        case Purpose::shape: return e.check(last, kDim.list());
        case Purpose::body: break;
      }
      Expression result = e.check(last);
      if (result.type == kOperator) return e.call("outputs", last.span, {result});
      return result.type.is_list() ? e.convert(result, kValue.list()) : e.list_of({result}, last.span, kValue);
    });
    function.result = function.body.type;
    if (hook.purpose == Purpose::fallback) check_default_ends(site, function.body);
    site.dialect->hooks.push_back({hook.purpose, schema.spelling, schema.since, hook.target,
                                   static_cast<std::uint32_t>(context_.program.functions.size()),
                                   file_index(*site.dialect, *site.module)});
    context_.program.functions.push_back(std::move(function));
    if (hook.purpose == Purpose::body)
      bodies_[&context_.operators[site.dialect->declared.name][schema.name]].push_back(
          &context_.program.functions.back());
  }

  /// A default may read only those computed before it, so none can depend on itself.
  void check_default_ends(const HookSite& site, const Expression& body) {
    std::set<std::string>& read = read_by_defaults_[site.schema];
    body.walk([&](const Expression& part) {
      if (context_.program.calls(part, "_attribute")) read.insert(std::get<std::string>(part.operands[1].literal));
    });
    if (read.contains(site.hook.target)) {
      diagnostics_.error(body.span,
                         "the default of `{}` must come before the defaults that read it, and cannot read itself",
                         site.hook.target);
    }
  }

  /// No body may lead back to its own operator. Inference expands each in full, so none may be huge either.
  void check_bodies_end() {
    constexpr std::size_t kMostUses = 200;
    std::optional<Span> overgrown;
    // In the order of the source, so that the same operator of a cycle is always the one reported.
    std::vector<std::pair<const OperatorInfo*, std::vector<const plan::Function*>>> starts(bodies_.begin(),
                                                                                           bodies_.end());
    std::ranges::stable_sort(starts, {}, [](const auto& start) { return start.second.front()->span.begin; });
    for (const auto& [start, own] : starts) {
      std::vector<const plan::Function*> pending = own;
      for (std::size_t at = 0; at < std::min(pending.size(), kMostUses) && !diagnostics_.has_errors(); ++at) {
        pending[at]->body.walk([&, origin = start](const Expression& part) {
          if (part.op == plan::Op::function) pending.push_back(&context_.program.functions[part.index]);
          if (part.op != plan::Op::kind) return;
          const plan::KindReference& kind = context_.program.kinds[part.index];
          const OperatorInfo* built = &context_.operators[kind.dialect][kind.name];
          if (built == origin) diagnostics_.error(part.span, "`{}` is defined in terms of itself", kind.name);
          if (const auto inner = bodies_.find(built); inner != bodies_.end())
            pending.insert(pending.end(), inner->second.begin(), inner->second.end());
        });
      }
      const Span span = own.front()->span;
      if (pending.size() > kMostUses && (!overgrown || span.begin < overgrown->begin)) overgrown = span;
    }
    if (overgrown && !diagnostics_.has_errors())
      diagnostics_.error(*overgrown, "a body may use other bodies and functions at most {} times in all", kMostUses);
  }

  Context& context_;
  Diagnostics& diagnostics_;
  std::map<std::string, DialectBlocks> drafts_;
  std::map<const Module*, std::uint64_t> hashes_;
  std::vector<HookSite> sites_;
  std::map<const ir::Schema*, const syntax::Operator*> declarations_;
  std::map<const ir::Schema*, std::set<std::string>> read_by_defaults_;
  std::map<const OperatorInfo*, std::vector<const plan::Function*>> bodies_;
};

}  // namespace

void check_dialects(const std::deque<Module>& modules, Context& context) { DialectChecker(context).check(modules); }

}  // namespace regraft::grammar::check
