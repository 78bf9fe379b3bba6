// regraft: the command line.
#include <CLI/CLI.hpp>

#include "tools/front.hpp"
#include "tools/lsp/server.hpp"
#include "tools/regraft/commands.hpp"

namespace {

using namespace regraft::tools;

/// An option that may be given several times, with one value each time.
CLI::Option* add_list(CLI::App& command, const char* name, std::vector<std::string>& values, const char* shape,
                      const char* help) {
  CLI::Option* option = command.add_option(name, values, help)->option_text(shape)->allow_extra_args(false);
  if (std::string_view(shape).find('=') == std::string_view::npos) return option;
  return option->check([shape](const std::string& value) {
    return value.find('=') == std::string::npos ? std::string("expected ") + shape : "";
  });
}

void add_warnings(CLI::App& command, std::vector<std::string>& warnings) {
  add_list(command, "-W", warnings, "error|no-NAME", "Makes warnings about rules errors, or switches one off");
}

void add_plugins(CLI::App& command, std::vector<std::string>& plugins) {
  add_list(command, "--plugin", plugins, "FILE.so", "A library with a host's functions, inference and evaluation");
}

void add_rewriting(CLI::App& command, RewritingArguments& arguments) {
  command.add_option("IN", arguments.input, "An .onnx, .onnxtxt or .pnnx.param model")->required();
  add_list(command, "--rules", arguments.rules, "SET_OR_FILE",
           "What to run in place of `default`; several run in turn");
  add_list(command, "--set", arguments.settings, "RULE.PARAM=VALUE", "Sets a parameter of a rule");
  add_list(command, "--disable", arguments.disabled, "RULE_OR_SET", "Turns a rule off, or all those of a set");
  add_list(command, "--dim", arguments.dimensions, arguments.takes_ranges ? "NAME=SIZE|LEAST:MOST" : "NAME=SIZE",
           arguments.takes_ranges ? "Fixes a dynamic dimension, or bounds it" : "Fixes a dynamic dimension");
  command.add_option("--opset", arguments.opset, "Moves the model to this opset first, up or down")->option_text("N");
  command.add_flag("--lossy", arguments.lossy, "Also runs the rules that change results");
  command.add_flag("--trace", arguments.trace, "Prints each rewrite");
  command.add_option("--fuel", arguments.fuel, "Stops after N rewrites")
      ->check(CLI::NonNegativeNumber)
      ->option_text("N");
  command
      .add_option("--budget", arguments.budget,
                  "Rewrites that a phase may make for each operator before it counts as a loop (default 20)")
      ->check(CLI::Range(1, INT32_MAX))
      ->option_text("N");
  add_list(command, "-I", arguments.folders, "DIR", "A folder in which `use` looks");
  add_warnings(command, arguments.warnings);
  add_plugins(command, arguments.plugins);
}

/// For the commands whose result is a model.
void add_target(CLI::App& command, RewritingArguments& arguments) {
  command
      .add_option("--target", arguments.target,
                  "Who runs the result: `onnxruntime` for its best speed, `onnx`, or a rule file")
      ->option_text("NAME_OR_FILE");
  command.add_flag("--trust-shapes", arguments.trust_shapes,
                   "Believes the names of dimensions, and the declared shapes of unknown operators");
}

void add_surgery(CLI::App& command, RewritingArguments& arguments) {
  add_list(command, "--shape", arguments.shapes, "NAME=1,3,224,224", "Gives an input these sizes, or names for them");
  add_list(command, "--from", arguments.from, "VALUE", "Cuts the model here, and makes this an input");
  add_list(command, "--to", arguments.to, "VALUE", "Makes this an output, in place of the model's own");
  add_list(command, "--keep", arguments.kept, "GLOB", "Leaves alone the nodes with such a name or output");
  command.add_flag("--constant-initializers", arguments.constant_initializers,
                   "Makes constants of the inputs that have a default");
}

void declare_opt(CLI::App& command, OptArguments& arguments) {
  command.add_option("-o,--output", arguments.output, "The model to write, or - for standard output")
      ->required()
      ->option_text("OUT");
  add_rewriting(command, arguments);
  add_target(command, arguments);
  add_surgery(command, arguments);
  command.add_flag("--value-info", arguments.value_info, "Writes the type and shape of every value");
  command.add_option("--external-data", arguments.external_data, "Writes the weights to this file, beside the model")
      ->option_text("NAME");
  command
      .add_flag_callback(
          "--no-external-data", [&] { arguments.external_data = ""; }, "Writes the weights into the model, if they fit")
      ->excludes("--external-data");
  command.add_option("--report", arguments.report, "Writes counts and times")->option_text("FILE.json");
  command.add_option("--html", arguments.html, "Writes a page that draws each rewrite")->option_text("FILE.html");
  command.add_flag("--check", arguments.check, "Compares results before and after, and writes only if they agree");
  command
      .add_option("--tolerance", arguments.tolerance, "The error allowed, as a share of an output's largest magnitude")
      ->check(CLI::NonNegativeNumber)
      ->option_text("X")
      ->needs("--check");
  command.add_option("--inputs", arguments.input_folder, "Checks on input_0.pb and so on too")
      ->option_text("DIR")
      ->needs("--check");
  add_list(command, "--input", arguments.input_files, "NAME=FILE.npy", "Checks with this input")->needs("--check");
}

void add_compiling(CLI::App& command, CompilingArguments& arguments) {
  command.add_option("--inputs", arguments.input_folder, "Reads input_0.pb and so on")->option_text("DIR");
  add_list(command, "--input", arguments.input_files, "NAME=FILE.npy", "Reads one input");
  command.add_option("--blas", arguments.blas, "Whether matrix products go to hipBLAS or cuBLAS")
      ->check(CLI::IsMember({"auto", "on", "off"}));
  command.add_flag("--tune", arguments.tune,
                   "Times the ways to compute each product on the device, and caches the best");
  add_list(command, "--bind", arguments.states, "OUTPUT=INPUT",
           "Keeps an output on the device, as an input of the next run; a * in both stands for any text");
  arguments.takes_ranges = true;
  add_rewriting(command, arguments);
}

void declare_compile(CLI::App& command, CompileArguments& arguments) {
  command.add_option("--arch", arguments.architecture, "Such as gfx942, sm_90 or host")
      ->required()
      ->option_text("NAME");
  command.add_option("-o,--output", arguments.output, "The folder to write")->required()->option_text("DIR");
  add_compiling(command, arguments);
}

void declare_run(CLI::App& command, RunArguments& arguments) {
  command.add_option("--device", arguments.device, "Where to run; by default a GPU if there is one")
      ->check(CLI::IsMember({"auto", "hip", "cuda", "host", "reference"}));
  command.add_option("--outputs", arguments.output_folder, "Writes output_0.pb and so on")->option_text("DIR");
  command.add_flag("--bench", arguments.bench, "Prints the latency, and each kernel's time and bandwidth");
  command.add_option("--wavefront", arguments.wavefront, "The size that the host emulates")
      ->check(CLI::IsMember({32, 64}));
  add_compiling(command, arguments);
  command.get_option("IN")->description("An .onnx or .onnxtxt model, or a folder that `compile` wrote");
}

void declare_doctor(CLI::App& command, DoctorArguments& arguments) {
  command.add_option("--device", arguments.device, "What to test; by default a GPU if there is one")
      ->check(CLI::IsMember({"auto", "hip", "cuda", "host"}));
}

void add_rule_paths(CLI::App& command, TestArguments& arguments) {
  command.add_option("FILE_OR_DIR", arguments.paths, "Rule files, or folders of them")->required();
  add_list(command, "-I", arguments.folders, "DIR", "A folder in which `use` looks");
  add_warnings(command, arguments.warnings);
  add_plugins(command, arguments.plugins);
}

void declare_verify(CLI::App& command, VerifyArguments& arguments) {
  add_rule_paths(command, arguments);
  add_list(command, "--rule", arguments.rules, "NAME", "Checks just this rule");
  command.add_option("--seed", arguments.seed, "Makes other random choices (default 0)")->option_text("N");
  command.add_option("--effort", arguments.effort, "Scales the search (default 1)")
      ->check(CLI::Range(0.01, 1e6))
      ->option_text("X");
  command.add_flag("--runtime", arguments.runtime, "Also runs instances in ONNX Runtime, under its target");
  command.add_option("--save", arguments.save, "Writes each counterexample as a model with data")->option_text("DIR");
  command.add_option("--z3", arguments.z3, "The library to prove with; also $REGRAFT_Z3")
      ->envname("REGRAFT_Z3")
      ->option_text("FILE|none");
  command.add_option("-j,--jobs", arguments.jobs, "Rules at a time; by default one for each core")
      ->check(CLI::PositiveNumber)
      ->option_text("N");
}

int serve(const std::vector<std::string>& plugins) { return regraft::lsp::serve(std::cin, std::cout, plugins); }

/// The subcommands, each with the arguments that it fills.
class Commands {
 public:
  explicit Commands(CLI::App& app) : app_(app) {}

  template <class Arguments, class Declare>
  void add(const char* name, const char* help, int (*command)(const Arguments&), const Declare& declare) {
    const auto arguments = std::make_shared<Arguments>();
    CLI::App* subcommand = app_.add_subcommand(name, help);
    declare(*subcommand, *arguments);
    subcommand->callback([=, this] { chosen_ = [=] { return command(*arguments); }; });
  }

  int operator()() const { return chosen_(); }

 private:
  CLI::App& app_;
  std::function<int()> chosen_;
};

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): declaring options throws only on a bug here
  CLI::App app("Rewrites neural-network graphs by declarative rules.", "regraft");
  app.set_version_flag("--version", REGRAFT_VERSION);
  app.require_subcommand(1);
  Commands commands(app);
  commands.add("opt", "Rewrites a model", opt, declare_opt);
  commands.add("compile", "Rewrites a model and compiles it to kernels", compile, declare_compile);
  commands.add("run", "Runs a model or a compiled folder", run, declare_run);
  commands.add("doctor", "Says what GPUs and libraries it finds, and tests them", doctor, declare_doctor);
  commands.add(
      "explain", "Says why a rule does not match", explain, [](CLI::App& command, ExplainArguments& arguments) {
        command.add_option("--rule", arguments.rule, "The rule to explain")->required()->option_text("NAME");
        command.add_option("--at", arguments.at, "A node, by its name or that of an output")->option_text("NODE");
        add_rewriting(command, arguments);
        add_target(command, arguments);
        add_surgery(command, arguments);
      });
  commands.add("test", "Runs the `test` lines of rule files", test, add_rule_paths);
  commands.add("verify", "Looks for counterexamples to rules", verify_rules, declare_verify);
  commands.add("rules", "Lists sets and rules", list_rules, [](CLI::App& command, std::vector<std::string>& names) {
    command.add_option("SET_OR_FILE", names, "Lists just these");
  });
  commands.add("fmt", "Formats rule files in place", format, [](CLI::App& command, FormatArguments& arguments) {
    command.add_option("FILE_OR_DIR", arguments.paths, "Rule files, or folders of them")->required();
    command.add_flag("--check", arguments.check, "Only names the files that would change");
  });
  commands.add("show", "Prints a model with its types and shapes", show,
               [](CLI::App& command, ShowArguments& arguments) {
                 command.add_option("MODEL", arguments.input, "An .onnx, .onnxtxt or .pnnx.param model")->required();
                 command.add_flag("--dot", arguments.dot, "Prints it for Graphviz");
                 command.add_flag("--all", arguments.all, "Lists every operator, even of a large model");
                 command.add_flag("--summary", arguments.summary, "Prints just an overview, even of a small model")
                     ->excludes("--all", "--dot");
               });
  commands.add("lsp", "Runs the language server on standard input and output", serve,
               [](CLI::App& command, std::vector<std::string>& plugins) {
                 add_plugins(command, plugins);
                 command.add_flag("--stdio")->group("");  // Some clients always pass it.
               });
  return run_program<CLI::ParseError>(app, argc, argv, commands);
}
