#include "python/rules.hpp"

#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "grammar/compilation.hpp"
#include "python/values.hpp"
#include "tools/tasks/verify.hpp"
#include "verify/prover.hpp"
#include <regraft/engine/testing.hpp>

namespace regraft::python {
namespace {

/// A name or a file as on the command line, or else a path with its text if that is not to be read.
using Source = std::variant<std::string, std::pair<std::filesystem::path, std::optional<std::string>>>;

tasks::RuleSource rule_source(const Source& source) {
  if (const auto* word = std::get_if<std::string>(&source)) return tasks::rule_source(*word);
  return grammar::Root{std::get<1>(source).first, std::get<1>(source).second};
}

nb::list diagnostics(std::span<const grammar::Diagnostic> all, const grammar::Sources& sources) {
  return list_of(all, [&](const grammar::Diagnostic& diagnostic) {
    const grammar::Location at = sources.locate(diagnostic.span);
    return call(nb::module_::import_("regraft._errors").attr("Diagnostic"),
                diagnostic.severity == grammar::Severity::error ? "error" : "warning", printable(diagnostic.message),
                text(at.file->path), at.line, at.column, printable(render(diagnostic, sources, false)));
  });
}

engine::External external(const grammar::ExternalEntry& declared, nb::handle function, nb::handle graph) {
  const auto run = [=](engine::Match& m, engine::List<engine::Value> arguments) {
    const Gil gil;
    const Loan loan(m.graph, graph);
    const nb::tuple given(
        list_of(arguments, [&](const engine::Value& value) { return to_python(loan.graph(), value); }));
    const auto result = nb::steal(or_sleep([&] { return PyObject_CallObject(function.ptr(), given.ptr()); }));
    if (!result.is_valid()) throw nb::python_error();
    const std::optional<engine::Value> value = to_value(m, result, declared.result);
    if (value) return *value;
    throw nb::type_error(fmt::format("`extern fn {}` must return {}, not {}", declared.name, to_string(declared.result),
                                     nb::repr(result).c_str())
                             .c_str());
  };
  return {{declared.parameters.begin(), declared.parameters.end()}, declared.result, run};
}

void check_externs(const Rules& rules) {
  std::vector<std::string> declared;
  for (const auto& unit : rules.loaded()) {
    for (const grammar::ExternalEntry& entry : unit->library.catalog.externals) declared.emplace_back(entry.name);
  }
  for (const nb::handle key : rules.held.keys()) {
    const auto name = nb::cast<std::string>(key);
    if (std::ranges::count(declared, name) == 0)
      throw Error("the rules declare no `extern fn {}`{}", name, grammar::did_you_mean(name, declared));
  }
}

Rules make_rules(const std::vector<Source>& given, bool for_pnnx, std::vector<std::string> folders,
                 const nb::callable& review, nb::dict externs, const std::map<std::string, std::string>& settings,
                 const std::vector<std::string>& disabled, bool lossy, const Source& target,
                 std::vector<std::string> plugins) {
  std::vector<tasks::RuleSource> sources(given.size());
  std::ranges::transform(given, sources.begin(), rule_source);
  const tasks::LoadOptions loading{.folders = std::move(folders),
                                   .review =
                                       [&](const grammar::Compilation& done) {
                                         const Gil gil;
                                         call(review, diagnostics(done.diagnostics.sorted(), done.sources));
                                       },
                                   .plugins = std::move(plugins)};
  Rules rules{without_gil([&] {
                return tasks::Rules(sources, loading, for_pnnx ? Format::pnnx : Format::onnx, rule_source(target));
              }),
              {.lossy = lossy, .settings = {settings.begin(), settings.end()}},
              for_pnnx,
              std::move(externs)};
  rules.options.disabled = rules.rules.rules_of(disabled);
  check_externs(rules);
  return rules;
}

nb::list test(const Rules& rules) {
  if (rules.loaded().empty()) throw Error("only rules from files or text can be tested");
  const engine::Options host{.externals = rules.options_for().externals};
  return list_of(rules.loaded(), [&](const auto& unit) {
    const engine::TestReport report = without_gil([&] { return run_tests(rules.rules.book, unit, unit, host); });
    const grammar::Sources& sources = unit->compilation->sources;
    return nb::make_tuple(report.passed, report.skipped, diagnostics(report.failures, sources),
                          diagnostics(report.untested, sources));
  });
}

nb::object counterexample(const engine::Rule& rule, const std::optional<verify::Counterexample>& found) {
  if (!found) return nb::none();
  nb::dict inputs;
  for (const auto& [name, tensor] : found->inputs) inputs[text(name)] = to_array(tensor);
  return nb::make_tuple(printable(found->test_line), inputs, list_of(found->before, to_array),
                        list_of(found->after, to_array), printable(tasks::describe(rule, *found, false)));
}

nb::list verify_rules(const Rules& rules, const std::vector<std::string>& names, std::uint64_t seed, double effort,
                      const verify::Prover* prover, std::optional<std::size_t> jobs) {
  constexpr std::array kKinds{"proved", "exhaustive", "tested", "not checked", "refuted"};
  if (rules.loaded().empty()) throw Error("only rules from files or text can be verified");
  const std::vector<engine::Rule> chosen = tasks::own_rules(rules.loaded(), names);
  const verify::Options options{
      .seed = seed, .effort = effort, .prover = prover, .host = {.externals = rules.options_for().externals}};
  nb::list verdicts;
  without_gil([&] {
    tasks::verify_each(
        {&rules.rules.book, 1}, chosen, options, jobs, [&](const engine::Rule& rule, verify::Verdict& verdict) {
          const Gil gil;
          if (PyErr_CheckSignals() != 0) throw nb::python_error();
          verdicts.append(nb::make_tuple(rule.entry().name, kKinds.at(ir::index(verdict.kind)),
                                         printable(to_string(verdict)), counterexample(rule, verdict.counterexample)));
        });
  });
  return verdicts;
}

}  // namespace

std::vector<std::shared_ptr<const engine::RuleUnit>> Rules::loaded() const {
  std::vector<std::shared_ptr<const engine::RuleUnit>> libraries = rules.book.libraries();
  std::erase_if(libraries, [](const auto& unit) { return unit->compilation == nullptr; });
  return libraries;
}

engine::Options Rules::options_for(nb::handle graph) const {
  engine::Options all = options;
  for (const auto& unit : loaded()) {
    for (const grammar::ExternalEntry& declared : unit->library.catalog.externals) {
      const nb::str name = text(declared.name);
      if (held.contains(name)) all.externals[std::string(declared.name)] = external(declared, held[name], graph);
    }
  }
  return all;
}

void bind_rules(nb::module_& module) {
  nb::class_<verify::Prover>(module, "Prover").def(nb::init<const std::string&>());
  nb::class_<Rules>(module, "Rules", collected<Rules>())
      .def_static("load", make_rules)
      .def_prop_ro("all_lossy", [](const Rules& rules) { return rules.rules.all_lossy; })
      .def("test", test)
      .def("verify", verify_rules, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
}

}  // namespace regraft::python
