// A graph as Python holds it, and references to its parts that cannot dangle.
#pragma once

#include <thread>

#include "python/rules.hpp"
#include "tools/tasks/models.hpp"

namespace regraft::python {

/// Its members are touched only under the GIL.
class Graph {
 public:
  /// The model must have been made with the dialects of `rules`.
  Graph(tasks::Model model, const Rules& rules);

  /// Throws if another thread is working on the graph, or if it was on loan.
  [[nodiscard]] ir::Graph& read() const;
  /// Also throws in a callback, since the engine is then in the middle of its work.
  tasks::Model& change();
  /// Runs `job` on the model without the GIL, and meanwhile keeps other threads out.
  template <class Job>
  auto work(const Job& job) {
    tasks::Model& model = change();
    worker_ = std::this_thread::get_id();
    const std::shared_ptr<void> done(nullptr, [this](void* /*none*/) { worker_ = {}; });
    return without_gil([&] { return job(model); });
  }

  /// Those of the rules that it was made with, in the order in which their operators' names count.
  [[nodiscard]] std::span<const std::string> dialects() const { return dialects_; }
  /// Throws if the rules have one of its dialects in another form.
  void check_dialects(const Rules& rules) const;

  nb::dict held;  ///< The handles, by operator.

 private:
  friend class Loan;
  explicit Graph(ir::Graph& lent) : graph_(&lent) {}

  std::unique_ptr<tasks::Model> model_;
  ir::Graph* graph_;
  std::thread::id worker_;
  std::vector<std::string> dialects_;
  std::map<std::string, std::uint64_t, std::less<>> fingerprints_;
};

/// Shows Python a graph that the engine made for itself, as for a test, for as long as this lives.
class Loan {
 public:
  /// There is nothing to lend if `own`, which may be null, holds that very graph.
  Loan(ir::Graph& graph, nb::handle own);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  [[nodiscard]] nb::handle graph() const { return graph_; }

 private:
  nb::object graph_;
};

/// An operator or a value.
template <class Id>
struct Part {
  [[nodiscard]] Graph& owner() const { return *nb::inst_ptr<Graph>(held); }
  /// Throws if the part was one of a rewrite that did not happen.
  [[nodiscard]] ir::Graph& graph() const {
    ir::Graph& whole = owner().read();
    if (ir::index(id) >= (std::is_same_v<Id, ir::OperatorId> ? whole.operator_limit() : whole.operand_limit()))
      throw Error("this belonged to a rewrite that was given up");
    return whole;
  }

  nb::object held;  ///< The graph.
  Id id;
};

using Operator = Part<ir::OperatorId>;
using Value = Part<ir::OperandId>;

/// None for `none`.
template <class Id>
nb::object part(nb::handle graph, Id id) {
  return id == Id::none ? nb::none() : nb::cast(Part<Id>{nb::borrow(graph), id});
}

template <class Ids>
nb::list parts(nb::handle graph, const Ids& ids) {
  return list_of(ids, [&](auto id) { return part(graph, id); });
}

}  // namespace regraft::python
