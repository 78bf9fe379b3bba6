// The commands, and the arguments that each takes. Each returns its exit status, or throws.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <regraft/engine/rewrite.hpp>

namespace regraft::tools {

/// How to read a model, and which rules to run on it.
struct RewritingArguments {
  std::string input;
  std::vector<std::string> rules;
  std::vector<std::string> settings;
  std::vector<std::string> disabled;
  std::vector<std::string> folders;
  std::vector<std::string> warnings;
  std::vector<std::string> plugins;
  std::vector<std::string> dimensions;
  std::vector<std::string> shapes;
  std::vector<std::string> from;
  std::vector<std::string> to;
  std::vector<std::string> kept;
  bool constant_initializers = false;
  std::optional<int> opset;
  std::optional<std::string> target;
  std::optional<std::size_t> fuel;
  std::size_t budget = engine::Options::kDefaultBudget;
  bool lossy = false;
  bool trace = false;
  bool trust_shapes = false;
  bool takes_ranges = false;  ///< Whether a dimension may be `LEAST:MOST`.
};

struct OptArguments : RewritingArguments {
  std::string output;
  std::string report;
  std::string html;
  bool value_info = false;
  std::optional<std::string> external_data;
  bool check = false;
  std::optional<double> tolerance;
  std::string input_folder;
  std::vector<std::string> input_files;
};

struct ExplainArguments : RewritingArguments {
  std::string rule;
  std::string at;
};

/// The same, and what else goes into making a program.
struct CompilingArguments : RewritingArguments {
  std::string input_folder;
  std::vector<std::string> input_files;
  std::vector<std::string> states;
  std::string blas = "auto";
  bool tune = false;
};

struct CompileArguments : CompilingArguments {
  std::string architecture;
  std::string output;
};

struct RunArguments : CompilingArguments {
  std::string device = "auto";
  std::string output_folder;
  int wavefront = 64;
  bool bench = false;
};

struct DoctorArguments {
  std::string device = "auto";
};

struct TestArguments {
  std::vector<std::string> paths;
  std::vector<std::string> folders;
  std::vector<std::string> plugins;
  std::vector<std::string> warnings;
};

struct VerifyArguments : TestArguments {
  std::vector<std::string> rules;
  std::string save;
  bool runtime = false;
  std::string z3 = "libz3.so";
  std::uint64_t seed = 0;
  double effort = 1;
  std::optional<std::size_t> jobs;
};

struct FormatArguments {
  std::vector<std::string> paths;
  bool check = false;
};

struct ShowArguments {
  std::string input;
  bool dot = false;
  bool all = false;
  bool summary = false;
};

int opt(const OptArguments& arguments);
int compile(const CompileArguments& arguments);
int run(const RunArguments& arguments);
int doctor(const DoctorArguments& arguments);
int explain(const ExplainArguments& arguments);
int test(const TestArguments& arguments);
int verify_rules(const VerifyArguments& arguments);
int format(const FormatArguments& arguments);
int show(const ShowArguments& arguments);
int list_rules(const std::vector<std::string>& names);

}  // namespace regraft::tools
