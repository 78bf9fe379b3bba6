#include "engine/facts.hpp"

#include <fmt/format.h>

#include "engine/query.hpp"

namespace regraft::engine {

Facts::Facts(ir::Graph& graph, Transaction* transaction) : m_(graph) {
  m_.transaction = transaction;
  m_.facts = this;
  m_.is_fact = true;
}

Value Facts::ask(Match& asker, std::uint32_t query, OperandId x) {
  if (!present(x)) return asker.fail<Value>("a value is absent");
  Linkage& linkage = *asker.rule->linkage;
  const std::uint32_t at = find_or_add(linkage, query, x);
  if (answers_[at].state == Answer::State::wanted) wanted_.push_back(at);
  if (&asker == &m_) {
    link(answers_[at].dependents);
  } else {
    settle();
  }
  // One that is still running depends on itself.
  if (answers_[at].state == Answer::State::known && !answers_[at].value.is_none()) return answers_[at].value;
  return asker.fail<Value>(
      [&] { return fmt::format("`{}` is undefined for {}", linkage.catalog.queries[query].name, asker.describe(x)); });
}

std::uint32_t Facts::find_or_add(Linkage& linkage, std::uint32_t query, OperandId x) {
  auto table =
      std::ranges::find_if(tables_, [&](const Table& one) { return one.linkage == &linkage && one.query == query; });
  if (table == tables_.end()) table = tables_.insert(table, {&linkage, query, {}});
  if (table->by_value.size() <= ir::index(x)) table->by_value.resize(ir::index(x) + 1);
  std::uint32_t& at = table->by_value[ir::index(x)];
  if (at == 0) {
    at = answers_.size();
    answers_.push_back({.table = static_cast<std::uint32_t>(table - tables_.begin()), .subject = x});
  }
  return at;
}

void Facts::settle() {
  while (!wanted_.empty()) {
    const std::size_t height = wanted_.size();
    running_ = wanted_.back();
    Answer& answer = answers_[running_];
    if (answer.state != Answer::State::known) {
      answer.state = Answer::State::running;
      m_.subject = answer.subject;
      const OperatorId producer = m_.graph.producer(answer.subject);
      watch(producer);
      const bool is_defined = run_query(m_, *tables_[answer.table].linkage, tables_[answer.table].query, producer);
      if (wanted_.size() > height) continue;
      answer.value = is_defined ? m_.answer : Value{};
      answer.state = Answer::State::known;
      if (!m_.graph.is_live(producer)) staged_.push_back(producer);
    }
    wanted_.pop_back();
  }
}

void Facts::link(Watchers& list) {
  if (links_[list].answer == running_) return;
  links_.push_back({running_, list});
  list = links_.size() - 1;
}

void Facts::add_watcher(std::vector<Watchers>& lists, std::uint32_t at) {
  if (lists.size() <= at) lists.resize(at + 1);
  link(lists[at]);
}

void Facts::forget(Watchers list) {
  for (std::vector pending{list}; !pending.empty();) {
    const Link first = links_[pending.back()];
    pending.pop_back();
    if (first.next != 0) pending.push_back(first.next);
    Answer& answer = answers_[first.answer];
    if (std::exchange(answer.state, Answer::State::forgotten) == Answer::State::forgotten) continue;
    tables_[answer.table].by_value[ir::index(answer.subject)] = 0;
    if (answer.dependents != 0) pending.push_back(answer.dependents);
  }
}

void Facts::clear() {
  tables_.clear();
  answers_.resize(1);
  links_.resize(1);
  of_operators_.clear();
  of_readers_.clear();
  staged_.clear();
}

}  // namespace regraft::engine
