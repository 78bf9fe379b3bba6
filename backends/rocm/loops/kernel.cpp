#include "backends/rocm/loops/kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <ranges>
#include <set>
#include <span>

#include "backends/rocm/loops/indices.hpp"

namespace regraft::rocm {
namespace {

std::string type_of(Expr value) {
  if (value->form != Form::pack) return std::string(name(value->type));
  return fmt::format("Pack<{}, {}>", name(value->type), value->numbers[0].fixed());
}

std::vector<Expr> without_constants(std::vector<Expr> variables) {
  std::erase_if(variables, [](Expr variable) { return variable->is_constant(); });
  return variables;
}

/// Prints each expression once, in the outermost loop that binds its variables.
class KernelPrinter {
 public:
  /// `kept` are values that one unrolled loop computes and a later one needs. They are held in arrays in between.
  KernelPrinter(const Kernel& kernel, const std::optional<EarlyStart>& early_start, const SizeTable& sizes,
                std::set<Expr> kept)
      : kernel_(kernel), early_start_(early_start), sizes_(sizes), kept_(std::move(kept)) {}

  PrintedKernel print() {
    for (const Expr pack : kernel_.early_loads) print_early_load(pack);
    if (early_start_) print_wait(*early_start_);
    if (!kernel_.staging.stores.empty()) {
      print_reductions(reachable({kernel_.staging.stores[0].value}));
      print_stores(kernel_.staging);
      line("barrier();");
    }
    print_reductions(all_);
    kernel_.callee.empty() ? print_stores(kernel_) : print_call();
    // The host writes the sizes, so they are loaded first of all, while earlier kernels may still run.
    std::string sizes;
    for (const auto& [variable, declaration] : size_declarations_) sizes += declaration;
    if (!sizes.empty()) {
      parameters_.emplace_back("const i64* __restrict__ sizes");
      arguments_.push_back(sizes_.buffer());
    }
    return {fmt::format("({}) {{\n{}{}{}}}\n", fmt::join(parameters_, ", "), sizes, arrays_, scopes_[0].text),
            arguments_};
  }

  /// Those that should have been kept.
  [[nodiscard]] const std::set<Expr>& missed() const { return missed_; }

 private:
  struct Scope {
    std::vector<Expr> variables;
    std::string text;
    std::map<Expr, std::string> names;
  };

  static bool inside_loop(Expr value) {
    return std::ranges::any_of(value->variables, [](Expr variable) { return variable->form == Form::variable; });
  }

  /// What threads combine comes first and in order, so that each loop finds the values of those before it.
  void print_reductions(std::span<const Expr> values) {
    for (const Expr value : values) {
      if (value->form == Form::reduction && !inside_loop(value)) spell(value);
    }
  }

  void print_early_load(Expr pack) {
    std::vector<Expr> loops;
    std::ranges::copy_if(pack->variables, std::back_inserter(loops),
                         [](Expr each) { return each->form == Form::variable; });
    open_loops(loops);
    spell(pack);
    close_loops(loops);
  }

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    const std::string text = fmt::format(format, std::forward<Arguments>(arguments)...);
    scopes_.back().text += std::string(2 * scopes_.size(), ' ') + text + '\n';
  }

  /// Ends the innermost scope. Its opening is printed only now, after what was hoisted out of it.
  void close(const std::string& opening, std::string_view closing) {
    const std::string body = std::move(scopes_.back().text);
    scopes_.pop_back();
    line("{} {{", opening);
    scopes_.back().text += body;
    line("{}", closing);
  }

  void open_loops(std::span<const Expr> variables) {
    for (const Expr variable : variables) scopes_.push_back({.variables = {variable}});
  }

  void close_loops(std::span<const Expr> variables) {
    for (const Expr variable : variables | std::views::reverse) {
      close(fmt::format("{0}for ({1} {2} = 0; {2} < {3}; ++{2})", variable->is_loop(Loop::serial) ? "" : "UNROLL ",
                        name(variable->type), variable->text, spell(variable->extent(), variable->type)),
            "}");
    }
  }

  std::string spell(Number entry, ElementType type) {
    std::string variable = fmt::format("{}{}", type == ElementType::i64 ? "wide" : "n", entry.value);
    size_declarations_[variable] = fmt::format("  const {} {} = sizes[{}];\n", name(type), variable, entry.value);
    return variable;
  }

  /// A known factor stays in the text, so that fewer sizes are loaded, and the compiler sees what is aligned.
  std::string spell(Size size, ElementType type) {
    if (size.is_fixed()) return fmt::to_string(size.fixed());
    const std::int64_t factor = size.multiple();
    const std::string variable = spell(sizes_.entry(size / factor), type);
    return factor == 1 ? variable : fmt::format("({} * {})", variable, factor);
  }

  std::string spell(Expr value) {
    if (value->form == Form::literal || value->form == Form::variable) return value->text;
    if (value->is_constant()) {
      const Size size = value->numbers[0];
      return spell(size, value->type) + (size.is_fixed() && value->type == ElementType::i64 ? "LL" : "");
    }
    if (value->form == Form::address && value->numbers[1] != 1)
      return spell(kernel_.table->address(value->buffer(), value->type));
    const std::size_t depth = depth_of(value);
    if (const auto found = scopes_[depth].names.find(value); found != scopes_[depth].names.end()) return found->second;

    const auto hidden = scopes_.begin() + static_cast<std::ptrdiff_t>(depth) + 1;
    std::vector<Scope> inner(std::make_move_iterator(hidden), std::make_move_iterator(scopes_.end()));
    scopes_.erase(hidden, scopes_.end());
    std::string result = define(value);
    scopes_.back().names[value] = result;
    std::ranges::move(inner, std::back_inserter(scopes_));
    return result;
  }

  [[nodiscard]] std::size_t depth_of(Expr value) const {
    std::size_t depth = scopes_.size() - 1;
    const auto is_used = [&](Expr variable) { return value->depends_on(variable); };
    while (depth > 0 && std::ranges::none_of(scopes_[depth].variables, is_used)) --depth;
    return depth;
  }

  std::string define(Expr value) {
    if (value->form == Form::address) return define_parameter(value);
    if (value->form == Form::reduction) return define_reduction(value);
    const bool can_keep = value->reads_memory && in_unrolled_loops();
    if (const auto found = earlier_.find(value); can_keep && found != earlier_.end()) {
      missed_.insert(value);
      return found->second;
    }
    const std::string code = code_of(value);
    std::string result = fresh_name();
    if (can_keep && kept_.contains(value)) {
      arrays_ += fmt::format("  {} {}", type_of(value), result);
      for (const Scope& scope : scopes_ | std::views::drop(1)) {
        arrays_ += fmt::format("[{}]", scope.variables[0]->extent().fixed());
        result += fmt::format("[{}]", scope.variables[0]->text);
      }
      arrays_ += ";\n";
      line("{} = {};", result, code);
    } else {
      line("const {} {} = {};", type_of(value), result, code);
    }
    if (can_keep) earlier_[value] = result;
    return result;
  }

  [[nodiscard]] bool in_unrolled_loops() const {
    return scopes_.size() > 1 && std::ranges::none_of(scopes_ | std::views::drop(1), [](const Scope& scope) {
             return scope.variables.size() != 1 || scope.variables[0]->is_loop(Loop::serial);
           });
  }

  std::string define_parameter(Expr address) {
    if (address->buffer() == BufferId::shared) {
      line("{0}* const staged = reinterpret_cast<{0}*>(shared_chunks<{1}>());", type_of(address), kernel_.shared_bytes);
      return "staged";
    }
    // Loads go through other nodes, so an address that a call takes is one that it writes to.
    const auto writes = [&](Expr value) {
      return value->form == Form::call && std::ranges::count(value->operands, address) > 0;
    };
    const bool is_written =
        std::ranges::count(stores_, address, &Store::address) > 0 || std::ranges::any_of(all_, writes);
    std::string result = fmt::format("{}{}", is_written ? "out" : "in", parameters_.size());
    // A compiler may move the loads of a restricted constant above the wait for the kernel that writes it.
    const bool is_restricted = is_written || !early_start_ || early_start_->contains(address->buffer());
    parameters_.push_back(fmt::format("{}{}* {}{}", is_written ? "" : "const ", type_of(address),
                                      is_restricted ? "__restrict__ " : "", result));
    arguments_.push_back(address->buffer());
    return result;
  }

  std::string define_reduction(Expr value) {
    const auto variables = std::span(value->operands).subspan(2);
    std::string result = fresh_name();
    line("{} {} = {};", type_of(value), result, spell(value->operands[0]));
    open_loops(variables);
    line("{0} = {1}({0}, {2});", result, value->text, spell(value->operands[1]));
    close_loops(variables);
    return result;
  }

  std::string code_of(Expr value) {
    std::vector<std::string> parts;
    for (const Expr operand : value->operands) parts.push_back(spell(operand));
    switch (value->form) {
      case Form::sum: return sum_code(value, parts);
      case Form::quotient: return division_code("quotient", value, parts[0]);
      case Form::remainder: return division_code("remainder", value, parts[0]);
      case Form::load: return fmt::format("{}[{}]", parts[0], offset_code(value->operands[0], value->operands[1]));
      case Form::element: return fmt::format("{}[{}]", parts[0], parts[1]);
      case Form::pack:
        return fmt::format("load<{}>({})", value->numbers[0].fixed(), pointer(value->operands[0], value->operands[1]));
      case Form::call: return fmt::format("{}({})", value->text, fmt::join(parts, ", "));
      default: return value->text;
    }
  }

  std::string division_code(std::string_view function, Expr value, const std::string& dividend) {
    const Size divisor = value->numbers[0];
    if (divisor.is_fixed()) return fmt::format("{}<{}>({})", function, divisor.fixed(), dividend);
    if (value->operands[0]->type == ElementType::i64)
      return fmt::format("{}({}, {})", function, dividend, spell(maximum(divisor, 1), ElementType::i64));
    return fmt::format("{}({}, Divisor{{{}, {}}})", function, dividend, spell(divisor, ElementType::i32),
                       spell(sizes_.reciprocal(divisor), ElementType::i64));
  }

  std::string offset_code(Expr address, Expr offset) {
    const Size presence = address->numbers[1];
    return presence == 1 ? spell(offset) : fmt::format("{} & -{}", spell(offset), spell(presence, ElementType::i32));
  }

  std::string pointer(Expr address, Expr offset) {
    std::string index = offset_code(address, offset);
    if (address->numbers[1] != 1) index = '(' + index + ')';
    const int bits = info(address->type).bits;
    const bool is_near = bits <= 16 ? offset->type == ElementType::i32
                                    : at_most(offset->range.high, std::int64_t{INT32_MAX} * 16 / bits);
    return is_near ? fmt::format("nearby({}, {})", spell(address), index) : spell(address) + " + " + index;
  }

  std::string sum_code(Expr sum, const std::vector<std::string>& parts) {
    const auto is_negative = [](Size weight) { return at_most(weight, 0); };
    const auto absolute = [&](Size weight) { return is_negative(weight) ? -weight : weight; };
    std::string code;
    const auto append = [&](Size weight, const std::string& term) {
      if (!code.empty())
        code += is_negative(weight) ? " - " : " + ";
      else if (is_negative(weight))
        code += '-';
      code += term;
    };
    for (std::size_t at = 0; at < parts.size(); ++at) {
      const Size size = absolute(sum->numbers[at]);
      const bool widens = sum->type == ElementType::i64 && sum->operands[at]->type != ElementType::i64;
      const std::string term = widens ? fmt::format("i64{{{}}}", parts[at]) : parts[at];
      append(sum->numbers[at], size == 1 ? term : fmt::format("{} * {}", term, spell(size, sum->type)));
    }
    if (sum->numbers.back() != 0) append(sum->numbers.back(), spell(absolute(sum->numbers.back()), sum->type));
    return code;
  }

  std::string guard(Expr condition) {
    return condition == condition->table->truth(true) ? "" : fmt::format("if ({}) ", spell(condition));
  }

  /// Packs that the inner loop loads and the outer one walks, as in a transposition, are loaded once before both.
  void print_crosswise_loads(Expr outer, Expr inner) {
    for (const Expr value : all_) {
      if (value->form != Form::element || value->operands[1] != outer || !value->depends_on(inner)) continue;
      open_loops({&inner, 1});
      spell(value->operands[0]);
      close_loops({&inner, 1});
    }
  }

  /// A store to adjacent elements is gathered in the innermost loop, and made at once after it.
  void print_stores(const Body& body) {
    const std::vector<Expr> loops = without_constants(body.loops);
    if (loops.size() == 2) print_crosswise_loads(loops[0], loops[1]);
    open_loops(loops);
    std::vector<std::pair<Store, std::string>> packs;
    for (const Store& store : body.stores) {
      const std::string value = spell(store.value);
      if (!loops.empty() && adjacent_lane(store.offset) == loops.back()) {
        line("{}[{}] = {};", packs.emplace_back(store, fresh_name()).second, loops.back()->text, value);
      } else {
        const std::string offset = spell(store.offset);
        const std::string address = spell(store.address);
        line("{}{}[{}] = {};", guard(body.condition), address, offset, value);
      }
    }
    if (loops.empty()) return;
    for (const auto& [store, pack] : packs) {
      scopes_[scopes_.size() - 2].text += fmt::format("{:{}}Pack<{}, {}> {};\n", "", 2 * (scopes_.size() - 1),
                                                      type_of(store.address), loops.back()->extent().fixed(), pack);
    }
    close_loops(std::span(loops).last(1));
    for (const auto& [store, pack] : packs) {
      const std::string place = pointer(store.address, store.offset - loops.back());
      line("{}store({}, {});", guard(body.condition), place, pack);
    }
    close_loops(std::span(loops).first(loops.size() - 1));
  }

  void print_result(const Callback& callback) {
    if (callback.result->form == Form::pack) {
      const std::string place = pointer(callback.result->operands[0], callback.result->operands[1]);
      line("return Source{{{}, {}}};", place, spell(callback.condition));
      return;
    }
    Expr place = kernel_.table->index(0);
    for (const Expr loop : callback.loops) place = (place * loop->extent()) + loop;
    const std::vector<Expr> loops = without_constants(callback.loops);
    line("Pack<{}, {}> result;", type_of(callback.result), place->extent().fixed());
    open_loops(loops);
    const std::string value = spell(callback.result);
    line("result[{}] = {};", spell(place), value);
    close_loops(loops);
    line("return result;");
  }

  void print_callback(const Callback& callback) {
    std::vector<std::string> declarations;
    declarations.reserve(callback.parameters.size());
    for (const Expr parameter : callback.parameters) {
      declarations.push_back(parameter->is_constant() ? "i32"
                                                      : (parameter->holds_data() ? "auto " : "i32 ") + parameter->text);
    }
    scopes_.push_back({.variables = without_constants(callback.parameters)});
    callback.result ? print_result(callback) : print_stores(callback);
    close(fmt::format("const auto {} = [&]({}) INLINE", callback.name, fmt::join(declarations, ", ")), "};");
  }

  void print_call() {
    std::vector<std::string> arguments;
    arguments.reserve(kernel_.arguments.size() + kernel_.callbacks.size());
    for (const Expr argument : kernel_.arguments) arguments.push_back(spell(argument));
    for (const Callback& callback : kernel_.callbacks) {
      print_callback(callback);
      arguments.push_back(callback.name);
    }
    line("{}({});", kernel_.callee, fmt::join(arguments, ", "));
  }

  void print_wait(const EarlyStart& weights) {
    for (const Expr value : all_) {
      const auto found =
          value->form == Form::address && value->numbers[1] == 1 ? weights.find(value->buffer()) : weights.end();
      if (found != weights.end() && found->second > 0 && kernel_.early_loads.empty())
        line("prefetch<{}>({});", found->second, spell(value));
    }
    line("await_earlier_kernels();");
  }

  std::string fresh_name() { return fmt::format("v{}", name_count_++); }

  const Kernel& kernel_;
  const std::optional<EarlyStart>& early_start_;
  const SizeTable& sizes_;
  std::map<std::string, std::string> size_declarations_;
  std::vector<Expr> all_ = kernel_.expressions();
  std::vector<Store> stores_ = kernel_.all_stores();
  std::set<Expr> kept_;
  std::set<Expr> missed_;
  std::map<Expr, std::string> earlier_;
  std::vector<Scope> scopes_ = std::vector<Scope>(1);
  std::string arrays_;
  std::vector<std::string> parameters_;
  std::vector<BufferId> arguments_;
  int name_count_ = 0;
};

}  // namespace

std::vector<Store> Kernel::all_stores() const {
  std::vector<Store> all = stores;
  all.insert(all.end(), staging.stores.begin(), staging.stores.end());
  for (const Callback& callback : callbacks) all.insert(all.end(), callback.stores.begin(), callback.stores.end());
  return all;
}

std::vector<Expr> Kernel::expressions() const {
  std::vector roots = arguments;
  roots.push_back(condition);
  for (const Store& store : all_stores()) roots.insert(roots.end(), {store.offset, store.value});
  for (const Callback& callback : callbacks) {
    roots.push_back(callback.condition);
    if (callback.result) roots.push_back(callback.result);
  }
  return reachable(std::move(roots));
}

PrintedKernel print(const Kernel& kernel, const std::optional<EarlyStart>& early_start, const SizeTable& sizes) {
  KernelPrinter trial(kernel, early_start, sizes, {});
  PrintedKernel printed = trial.print();
  return trial.missed().empty() ? printed : KernelPrinter(kernel, early_start, sizes, trial.missed()).print();
}

}  // namespace regraft::rocm
