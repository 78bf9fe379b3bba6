// rulec: compiles rule files to C++.
#include <CLI/CLI.hpp>

#include "grammar/emit.hpp"
#include "support/output_file.hpp"
#include "tools/front.hpp"

namespace {

using namespace regraft;

struct Arguments {
  std::vector<std::string> files;
  std::vector<std::string> folders;
  std::vector<std::string> warnings;
  std::string name = "rules";
  std::string output;
  std::string header;
  std::string depfile;
  std::string dump;
  bool builtin_table = false;
};

std::string make_escaped(const std::filesystem::path& path) {
  std::string text;
  for (const char byte : std::filesystem::absolute(path).string()) {
    if (byte == ' ' || byte == '#') text += '\\';
    text.append(byte == '$' ? 2 : 1, byte);
  }
  return text;
}

void dump_plan(const grammar::Compilation& compilation) {
  const auto is_own = [&](grammar::Span span) {
    return std::ranges::find(compilation.modules, compilation.sources.locate(span).file, &grammar::Module::source)
        ->is_root;
  };
  const auto print = [&](const auto& items) {
    for (const auto& item : items) {
      if (is_own(item.span)) fmt::print("{}", dump(item, compilation.program));
    }
  };
  print(compilation.program.functions);
  print(compilation.program.queries);
  print(compilation.program.rules);
}

int run(const Arguments& arguments) {
  if (arguments.files.empty() && !arguments.builtin_table) throw CLI::RequiredError("FILE");
  grammar::CompileOptions options{.search = {.folders = {arguments.folders.begin(), arguments.folders.end()}}};
  for (const std::string& flag : arguments.warnings) options.warnings.apply(flag);
  std::vector<grammar::Root> roots;
  for (const std::string& file : arguments.files) roots.push_back({file});
  const auto compilation = grammar::compile(roots, options);
  for (const grammar::Module& module : compilation->modules) {
    if (arguments.dump == "ast" && module.is_root) fmt::print("{}", dump(module.file));
  }
  const bool colour = tools::wants_colour(stderr);
  compilation->require_success(colour);
  fmt::print(stderr, "{}", compilation->diagnostics.render(compilation->sources, colour));
  if (arguments.dump == "plan") dump_plan(*compilation);

  if (!arguments.header.empty()) write_file(arguments.header, grammar::emit_header(arguments.name));
  if (!arguments.output.empty()) {
    write_file(arguments.output, arguments.builtin_table ? grammar::emit_builtin_table(compilation->program)
                                                         : emit_source(*compilation, arguments.name, arguments.output));
  }
  if (!arguments.depfile.empty()) {
    std::string text = make_escaped(arguments.output) + ":";
    for (const grammar::Module& module : compilation->modules) text += " " + make_escaped(module.source->path);
    write_file(arguments.depfile, text + "\n");
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): declaring options throws only on a bug here
  Arguments arguments;
  CLI::App app("Compiles rule files to C++ matchers. With no output named, it only checks them.", "rulec");
  app.set_version_flag("--version", REGRAFT_VERSION);
  app.add_option("FILE", arguments.files, "Rule files");
  app.add_option("-I", arguments.folders, "A folder in which `use` looks")->type_name("DIR")->allow_extra_args(false);
  app.add_option("-W", arguments.warnings, "`error`, or `no-NAME` to switch a warning off")->allow_extra_args(false);
  CLI::Option* output = app.add_option("-o,--output", arguments.output, "The C++ source to write");
  app.add_option("--header", arguments.header, "The C++ header to write");
  app.add_option("--name", arguments.name, "The function that returns the library")->capture_default_str();
  app.add_option("--depfile", arguments.depfile, "Lists the files read, for Make or Ninja")->needs(output);
  app.add_option("--dump", arguments.dump, "Prints a stage")->check(CLI::IsMember({"ast", "plan"}));
  app.add_flag("--builtin-table", arguments.builtin_table)->group("");
  return tools::run_program<CLI::ParseError>(app, argc, argv, [&] { return run(arguments); });
}
