// The runtime crashes on some odd graphs, so each comparison runs in a child process, and answers through files.
#include "dialects/onnx/verify/runtime_judge.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "dialects/onnx/verify/runtime_compare.hpp"
#include "support/temporary_folder.hpp"
#include <regraft/dialects/onnx/model.hpp>

namespace regraft::onnx {
namespace {

using verify::Comparison;
using Result = Comparison::Result;

bool is_standard(ir::Graph& graph) {
  return std::ranges::all_of(graph.sorted(), [&](ir::OperatorId id) {
    return graph[id].kind <= ir::KindId::constant || graph.kind_of(id).domain.empty();
  });
}

void write_tensors(std::span<const ir::Tensor> tensors, const TemporaryFolder& folder, std::string_view side) {
  for (std::size_t at = 0; at < tensors.size(); ++at)
    write_tensor({"", tensors[at]}, folder / fmt::format("{}{}.pb", side, at));
}

std::vector<ir::Tensor> read_tensors(const TemporaryFolder& folder, std::string_view side) {
  std::vector<ir::Tensor> tensors;
  const auto next = [&] { return folder / fmt::format("{}{}.pb", side, tensors.size()); };
  while (exists(next())) tensors.push_back(read_tensor(next()).tensor);
  return tensors;
}

/// Nothing if it crashes or hangs.
std::optional<Comparison> in_child(const std::function<Comparison()>& compare) {
  constexpr unsigned kMostSeconds = 30;
  constexpr int kFirstStatus = 64;
  const TemporaryFolder folder;
  const pid_t child = fork();
  if (child < 0) throw Error("cannot start a process for ONNX Runtime");
  if (child == 0) {
    alarm(kMostSeconds);
    close(STDERR_FILENO);
    Comparison found{Result::undefined};
    try {
      found = compare();
      if (found.result == Result::differ) {
        std::ofstream(folder / "reason") << found.reason;
        write_tensors(found.before, folder, "before");
        write_tensors(found.after, folder, "after");
      }
    } catch (...) {
      _exit(kFirstStatus + ir::index(Result::undefined));
    }
    _exit(kFirstStatus + ir::index(found.result));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (!WIFEXITED(status) || WEXITSTATUS(status) < kFirstStatus) return std::nullopt;
  Comparison found{static_cast<Result>(WEXITSTATUS(status) - kFirstStatus), "", read_tensors(folder, "before"),
                   read_tensors(folder, "after")};
  std::getline(std::ifstream(folder / "reason"), found.reason);
  return found;
}

Comparison compare_in(const OnnxRuntime& runtime, ir::Graph before, ir::Graph after, const eval::Inputs& inputs) {
  if (!is_standard(before) || !is_standard(after)) return {Result::undefined};
  const TemporaryFolder folder;
  Model original{std::move(before)};
  Model rewritten{std::move(after)};
  write_model(original, folder / "before.onnx");
  write_model(rewritten, folder / "after.onnx");
  const auto compare_with = [&](const char* file) {
    return in_child([&] {
      RuntimeComparer comparer(runtime, folder / "before.onnx", original.graph);
      return comparer.compare(comparer.load(folder / file), inputs);
    });
  };
  if (std::optional<Comparison> found = compare_with("after.onnx")) return *std::move(found);
  return compare_with("before.onnx") ? Comparison{Result::differ, "ONNX Runtime now crashes"}
                                     : Comparison{Result::undefined};
}

/// The first model makes the runtime register its kernels, which every child would otherwise do again.
void warm_up(const OnnxRuntime& runtime, const engine::Rulebook& book) {
  const TemporaryFolder folder;
  Model model = parse_model_text(
      R"(<ir_version: 8, opset_import: ["" : 17]> g (float[1] x) => (float[1] y) { y = Neg(x) })", book.dialects());
  write_model(model, folder / "first.onnx");
  const OnnxRuntime::Session session(runtime, folder / "first.onnx", true);
}

}  // namespace

verify::Runtime runtime_judge(const engine::Rulebook& book) {
  const std::optional<OnnxRuntime> runtime = OnnxRuntime::find();
  if (!runtime) throw Error("ONNX Runtime was not found; name its library in $REGRAFT_ONNXRUNTIME");
  warm_up(*runtime, book);
  // Before its kernels thin out at 22, with the first Attention, and with the second.
  return {"onnxruntime", {21, 23, 24}, std::bind_front(compare_in, *runtime)};
}

}  // namespace regraft::onnx
