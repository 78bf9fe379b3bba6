// Remembers the answers of facts, and forgets those that a change to the graph may have made wrong.
#pragma once

#include <deque>

#include <regraft/engine/match.hpp>

namespace regraft::engine {

/// A fact may ask about other values, along a chain as long as the graph, so it cannot recurse on the stack. A question
/// that has no answer yet is undefined for the moment, and goes on a list. The fact's result is then thrown away, and
/// it runs again once those questions are answered. For `nonnegative(Add(a, b))`, which asks about `a` and then `b`,
/// that is at most three runs.
///
/// While it runs, a fact reports the operators and the lists of readers that it looks at, and the answers that it uses.
/// A change forgets the answers that looked there, and all that were built on those. Each was paid for when it was
/// computed, so forgetting adds only a constant factor.
class Facts {
 public:
  explicit Facts(ir::Graph& graph, Transaction* transaction = nullptr);
  Facts(const Facts&) = delete;
  Facts& operator=(const Facts&) = delete;
  ~Facts() = default;

  /// `query` is a fact of the asker's own library. Fails the asker if the answer is undefined.
  Value ask(Match& asker, std::uint32_t query, OperandId x);

  // What the running fact looks at.
  void watch(OperatorId id) { add_watcher(of_operators_, ir::index(id)); }
  void watch_readers(OperandId x) { add_watcher(of_readers_, ir::index(x)); }

  /// The operator has another input, or the type of an input or a result has changed.
  void changed(OperatorId id) { notify(of_operators_, ir::index(id)); }
  void readers_changed(OperandId x) { notify(of_readers_, ir::index(x)); }
  /// Call it when staged operators are linked or discarded, as their ids may be used again.
  void forget_staged() {
    for (; !staged_.empty(); staged_.pop_back()) changed(staged_.back());
  }
  void clear();

 private:
  /// The first link of a list of answers. Position 0 of `links_` and of `answers_` stands for none.
  using Watchers = std::uint32_t;

  struct Link {
    std::uint32_t answer = 0;
    std::uint32_t next = 0;
  };

  /// The answers of one fact.
  struct Table {
    Linkage* linkage;
    std::uint32_t query;
    std::vector<std::uint32_t> by_value;
  };

  struct Answer {
    /// One that is `running` waits for the answers to its own questions.
    enum class State : std::uint8_t { wanted, running, known, forgotten };

    Value value;  ///< `none` if it is undefined.
    std::uint32_t table = 0;
    OperandId subject = OperandId::none;
    Watchers dependents = 0;
    State state = State::wanted;
  };

  std::uint32_t find_or_add(Linkage& linkage, std::uint32_t query, OperandId x);
  void settle();
  void link(Watchers& list);
  void add_watcher(std::vector<Watchers>& lists, std::uint32_t at);
  void notify(std::vector<Watchers>& lists, std::uint32_t at) {
    if (at < lists.size() && lists[at] != 0) forget(std::exchange(lists[at], 0));
  }
  void forget(Watchers list);

  Match m_;
  std::vector<Table> tables_;
  std::deque<Answer> answers_ = std::deque<Answer>(1);
  std::vector<Link> links_ = std::vector<Link>(1);
  std::vector<Watchers> of_operators_;
  std::vector<Watchers> of_readers_;
  std::vector<OperatorId> staged_;
  std::vector<std::uint32_t> wanted_;  ///< The last is answered first.
  std::uint32_t running_ = 0;
};

}  // namespace regraft::engine
