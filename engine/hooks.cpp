#include "engine/hooks.hpp"

#include "engine/arguments.hpp"
#include "engine/interpreter.hpp"
#include "grammar/compilation.hpp"
#include "ir/editor.hpp"
#include <regraft/support/error.hpp>

namespace regraft::engine {
namespace {

using grammar::plan::Hook;
using Purpose = Hook::Purpose;

/// One of a dialect's expressions.
struct Closure {
  std::shared_ptr<const RuleUnit> unit;
  std::uint32_t function;

  /// Passes the result to `read` while it is still alive, and returns `Result{}` if it is undefined.
  template <class Read>
  auto operator()(const ir::Graph& graph, OperatorId id, const Read& read) const {
    // Only a body stages operators, and its caller has the graph to change. The others at most intern a dimension.
    Match m(const_cast<ir::Graph&>(graph));  // NOLINT(*-const-cast)
    Linkage linkage(*unit);
    const ActiveRule rule{nullptr, &linkage, {}};
    m.rule = &rule;
    m.region = graph[id].region;
    const Value value = unit->compilation != nullptr ? interpret(m, id) : unit->library.hooks[function](m, id);
    using Result = decltype(read(m, value));
    return m.failed() ? Result{} : read(m, value);
  }

  Value interpret(Match& m, const Value& self) const {
    const grammar::plan::Program& program = unit->compilation->program;
    return Interpreter(m, program).call(program.functions[function], {&self, 1});
  }
};

/// The compiler refuses a body that leads back to its operator, but files that are loaded apart can close such a circle
/// between them. Building one body builds the next, to infer or to fold it, so that shows as nesting.
class Expansion {
 public:
  Expansion(const ir::Graph& graph, OperatorId id) : schema_(graph.kind_of(id).schema) {
    for (const Expansion* open = outer_; open != nullptr && !graph.is_live(id); open = open->outer_) {
      if (open->schema_ == schema_) throw Error("`{}` is defined in terms of itself", schema_->name);
    }
    innermost_ = this;
  }
  Expansion(const Expansion&) = delete;
  Expansion& operator=(const Expansion&) = delete;
  ~Expansion() { innermost_ = outer_; }

 private:
  static inline thread_local const Expansion* innermost_ = nullptr;

  const ir::Schema* schema_;
  const Expansion* outer_ = innermost_;
};

/// Runs `step` after whatever inference the schema has already.
void refine(ir::Schema& schema, std::function<void(ir::Graph&, OperatorId, std::span<ir::Type>)> step) {
  schema.infer = [earlier = std::move(schema.infer), step = std::move(step)](ir::Graph& graph, OperatorId id,
                                                                             std::span<ir::Type> results) {
    if (earlier && !earlier(graph, id, results)) return false;
    step(graph, id, results);
    return true;
  };
}

/// Builds the body, reads the types of its results, and forgets it.
void infer_by_body(ir::Graph& graph, OperatorId id, std::span<ir::Type> results) {
  const auto is_settled = [](const ir::Type& type) {
    return type.element != DType::unknown && type.shape != ir::ShapeId::none;
  };
  if (std::ranges::all_of(results, is_settled)) return;
  const std::uint32_t first_operator = graph.operator_limit();
  const std::uint32_t first_operand = graph.operand_limit();
  const std::vector<OperandId> values = graph.kind_of(id).schema->body(graph, id);
  for (std::uint32_t at = 0; at < std::min(values.size(), results.size()); ++at) {
    if (!present(values[at])) continue;
    const ir::Type& type = graph.type(values[at]);
    if (results[at].element == DType::unknown) results[at].element = type.element;
    if (results[at].shape != ir::ShapeId::none || !ir::Shapes::is_ranked(type.shape)) continue;
    // The unknowns of values that are about to be forgotten would come to mean something else.
    std::vector<Dim> dims;
    for (const Dim dim : graph.shapes().dims(type.shape)) {
      const bool lasts =
          graph.shapes().all_unknowns(dim, [&](OperandId value) { return ir::index(value) < first_operand; });
      dims.push_back(lasts ? dim : graph.shapes().unknown(graph.output(id, at), dims.size()));
    }
    results[at].shape = graph.shapes().intern(dims);
  }
  ir::Editor(graph).discard_staged(first_operator);
}

void install_result_hook(ir::Schema& schema, const Hook& hook, const Closure& closure) {
  const std::size_t port = std::ranges::find(schema.outputs, hook.target, &ir::Port::name) - schema.outputs.begin();
  const std::size_t count = schema.outputs[port].arity == ir::Arity::variadic ? SIZE_MAX : 1;
  refine(schema,
         [=, is_shape = hook.purpose == Purpose::shape](ir::Graph& graph, OperatorId id, std::span<ir::Type> results) {
           closure(graph, id, [&](Match& m, const Value& value) {
             for (std::size_t at = port; at < results.size() && at - port < count; ++at) {
               if (is_shape) {
                 results[at].shape = graph.shapes().intern(unpack<List<Dim>>(m, value));
               } else {
                 results[at].element = unpack<DType>(m, value);
               }
             }
             return true;
           });
         });
}

void install(ir::Schema& schema, const Hook& hook, const Closure& closure) {
  if (hook.purpose == Purpose::fallback) {
    auto& declared =
        const_cast<ir::AttributeSchema&>(*schema.argument(hook.target));  // NOLINT(*-const-cast): the schema is ours
    declared.computed_default = [closure, type = declared.type](const ir::Graph& graph, OperatorId id) {
      return closure(graph, id, [&](Match& /*m*/, const Value& value) { return to_attribute(value, type); });
    };
  } else if (hook.purpose == Purpose::purity) {
    schema.pure_if = [closure](const ir::Graph& graph, OperatorId id) { return closure(graph, id, unpack<bool>); };
  } else if (hook.purpose == Purpose::validity) {
    schema.valid_if = [closure, earlier = std::move(schema.valid_if)](const ir::Graph& graph, OperatorId id) {
      return (!earlier || earlier(graph, id)) && closure(graph, id, unpack<Maybe<bool>>).value_or(true);
    };
  } else if (hook.purpose == Purpose::body) {
    schema.body = [closure](ir::Graph& graph, OperatorId id) {
      const Expansion expansion(graph, id);
      return closure(graph, id, [](Match& m, const Value& value) {
        const auto results = unpack<List<OperandId>>(m, value);
        return std::vector(results.begin(), results.end());
      });
    };
    refine(schema, infer_by_body);
  } else {
    install_result_hook(schema, hook, closure);
  }
}

}  // namespace

void install_hook(ir::Schema& schema, const Hook& hook, const std::shared_ptr<const RuleUnit>& unit) {
  install(schema, hook, {unit, hook.function});
}

}  // namespace regraft::engine
