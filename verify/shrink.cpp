#include "verify/shrink.hpp"

#include "ir/evaluation/elements.hpp"
#include "verify/mutate.hpp"

namespace regraft::verify {
namespace {

/// Operators weigh most, then whatever has to be read in the `test` line, then elements.
std::int64_t weight(const Instance& instance) {
  std::int64_t total = (instance.version ? 4 : 0) + (20 * std::ssize(instance.outputs));
  for (const Node& node : instance.nodes) {
    total += node.is_leaf() ? 10 : 100 + (8 * std::ssize(node.attributes)) + (4 * std::ssize(node.inputs));
    if (!node.is_leaf()) continue;
    const ElementType type = node.value.type();
    total += node.value.size() + (2 * std::ssize(node.value.shape())) + (node.hides_rank ? 4 : 0) +
             (node.hides_type ? 4 : 0);
    total += (2 * std::ssize(node.symbols)) + (type == ElementType::f32                               ? 0
                                               : type == ElementType::i64 || type == ElementType::i32 ? 1
                                                                                                      : 3);
    // An empty tensor is small, but shows nothing of a fault that others have too.
    if (node.value.size() == 0) total += 30;
    if (!node.is_input) total += 1;
  }
  return total;
}

class Shrinker {
 public:
  Shrinker(Instance failing, Proposer& proposer, const engine::Options& host, const Admission& admits)
      : best_(std::move(failing)), proposer_(proposer), host_(host), admits_(admits) {}

  Instance run() {
    constexpr std::int64_t kAttempts = 2000;
    for (std::int64_t left = kAttempts; left > 0; left -= 1 + (best_.element_count() / 1000)) {
      try {
        Instance candidate = best_;
        for (std::int64_t steps = proposer_.random.between(1, 3); steps > 0; --steps) simplify(candidate, proposer_);
        if (weight(candidate) < weight(best_) && adopt(std::move(candidate), kStyles.size())) left = kAttempts;
      } catch (const Error&) {
        continue;
      }
    }
    for (std::size_t node = 0; node < best_.nodes.size(); ++node) simplify_elements(node);
    return std::move(best_);
  }

 private:
  /// Tries its samples, and then new ones in so many styles.
  bool adopt(Instance candidate, std::size_t styles) {
    std::optional<Trial> trial = Trial::of(proposer_.subject, candidate, host_);
    if (!trial || !admits_(candidate, trial->before)) return false;
    for (std::size_t style = 0; trial->compare(candidate).result != Comparison::Result::differ; ++style) {
      if (style == styles) return false;
      resample(candidate, kStyles.at(style), trial->claim, proposer_.random);
    }
    annotate(candidate, trial->before);
    best_ = std::move(candidate);
    return true;
  }

  void simplify_elements(std::size_t node) {
    const Tensor old = best_.nodes[node].value;
    const bool is_free = best_.nodes[node].is_input || ir::is_float(old.type());
    if (!is_free || ir::info(old.type()).precision == 0 || old.size() > 64) return;
    for (std::int64_t at = 0; at < old.size(); ++at) {
      const eval::Elements<double> current(best_.nodes[node].value);
      std::vector<double> elements(current.begin(), current.end());
      for (const double simple : {0.0, 1.0, -1.0, 2.0, 0.5}) {
        Instance candidate = best_;
        elements[at] = simple;
        candidate.nodes[node].value = Tensor::from_numbers(old.type(), old.shape(), elements);
        if (adopt(std::move(candidate), 0)) break;
      }
    }
  }

  Instance best_;
  Proposer& proposer_;
  const engine::Options& host_;
  const Admission& admits_;
};

}  // namespace

Instance shrink(Instance failing, Proposer& proposer, const engine::Options& host, const Admission& admits) {
  return Shrinker(std::move(failing), proposer, host, admits).run();
}

}  // namespace regraft::verify
