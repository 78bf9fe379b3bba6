// Turns the values of one group into expressions: what is stored elsewhere is loaded, and the rest is computed in
// place.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "backends/rocm/loops/kernel.hpp"
#include "backends/rocm/operators/definition.hpp"
#include "backends/rocm/plan/buffers.hpp"
#include "backends/rocm/plan/grouping.hpp"

namespace regraft::rocm {

/// How the threads of a team share out the columns of a row.
struct Team {
  Size columns;
  std::int64_t size = 1;
  std::int64_t block_threads = 1;
  Expr row;
  Expr column;
  Expr has_column;
  std::vector<Expr> loops;
};

class Builder final : public Context {
 public:
  /// The kernel runs only if `count` is not 0.
  Builder(ir::Graph& graph, Buffers& buffers, const Group& group, Size count, bool trusts_bounds)
      : graph_(graph),
        buffers_(buffers),
        group_(group),
        count_(count),
        table_(std::make_shared<Expressions>(trusts_bounds)) {}

  Expressions& table() { return *table_; }
  /// Starts a kernel that keeps this builder's expressions alive.
  Kernel kernel(Size blocks, std::int64_t threads) {
    return {{.condition = table_->truth(true)}, table_, blocks, threads};
  }
  Site site(ir::OperandId value) { return {Operation(graph_, value), *this, *table_}; }
  /// From here on, the team shares each reduction of its row.
  void set_team(Team team) { team_ = std::move(team); }
  /// Supplies an element that the schedule computes in its own way.
  void provide(ir::OperandId value, Expr at, Expr result) { known_[{value, at, presence_.dim().key()}] = result; }
  Store store(const BufferLayout& placement, Expr at, Expr value) {
    return {table_->address(placement.buffer, value->type), placement.offset(at), value};
  }
  /// The values that it has computed.
  [[nodiscard]] std::set<ir::OperandId> computed() const;

  Expr element(ir::OperandId value, Expr at) override;
  Expr input(const Operation& reader, std::size_t position, Expr at) override;
  Expr lookup(const ir::Tensor& tensor, Expr at) override;
  Expr checked(Expr index, Size extent) override;
  Expr combine(const std::string& combiner, Expr identity, Size count, Expr at, const Term& term) override;

 private:
  Expr compute(ir::OperandId value, Expr at);

  ir::Graph& graph_;
  Buffers& buffers_;
  const Group& group_;
  Size count_;
  std::shared_ptr<Expressions> table_;
  /// 0 if one of the values that are being computed is empty, and otherwise 1. A Concat reads an element of each input
  /// and then chooses, so it may ask for one that does not exist. The loads behind that element go to offset 0.
  Size presence_ = 1;
  std::map<std::tuple<ir::OperandId, Expr, std::pair<std::uint64_t, std::int64_t>>, Expr> known_;
  std::optional<Team> team_;
  int reductions_ = 0;
};

}  // namespace regraft::rocm
