#include "engine/placement.hpp"

#include "engine/arguments.hpp"
#include "engine/query.hpp"

namespace regraft::engine {
namespace {

using Cost = Labelling::Cost;
using Note = Conversions::Note;
using ir::index;

/// The sum of all costs must stay far below the infinity of the cut.
constexpr Cost kDearest = Cost{1} << 36U;

Value lasting_copy(Match& storage, const Value& value) {
  if (const auto* text = value.as<String>()) return storage.arena.copy(*text);
  if (value.as<ValueList>() == nullptr) return value;
  return pack(storage,
              map(storage, value.elements(), [&](const Value& element) { return lasting_copy(storage, element); }));
}

}  // namespace

Placement::Placement(Match& match, Transaction& transaction, RunnableRule& rule)
    : m_(match),
      graph_(match.graph),
      transaction_(transaction),
      conversions_(transaction.conversions()),
      rule_(rule),
      queries_(match.graph),
      variables_(match.graph) {
  queries_.facts = &transaction.facts();
  const int seed = rule.entry->seed;
  seed_kinds_ = root_kinds(graph_, *rule.linkage,
                           seed == grammar::RuleEntry::kNoSeed ? *rule.entry : rule.linkage->catalog.queries[seed]);
  rule.parameters.resize(rule.entry->parameters.size() + 1);
}

bool Placement::may_apply() const {
  return !seed_kinds_ ||
         std::ranges::any_of(*seed_kinds_, [&](KindId kind) { return graph_.operator_count(kind) > 0; });
}

std::vector<Placement::Problem> Placement::problems() {
  const bool has_variable = rule_.entry->seed != grammar::RuleEntry::kNoSeed;
  std::vector<Problem> found(has_variable ? 0 : 1);
  for (const OperatorId id : graph_.sorted()) {
    const KindId kind = graph_[id].kind;
    if (kind <= KindId::constant || (seed_kinds_ && std::ranges::count(*seed_kinds_, kind) == 0)) continue;
    if (!has_variable) {
      found.front().seeds.push_back(id);
    } else if (run_query(queries_, *rule_.linkage, rule_.entry->seed, id)) {
      for (const Value& variable : queries_.answer.elements()) {
        auto problem =
            std::ranges::find_if(found, [&](const Problem& one) { return identical(one.variable, variable); });
        if (problem == found.end()) problem = found.insert(problem, {lasting_copy(variables_, variable)});
        problem->seeds.push_back(id);
      }
    }
  }
  return found;
}

void Placement::reach(OperatorId id) {
  if (is_reached_[index(id)] || !graph_.is_live(id) || graph_[id].kind <= KindId::constant) return;
  is_reached_[index(id)] = true;
  operators_.push_back(id);
}

void Placement::reach(OperandId value) {
  if (!present(value) || std::exchange(flows_[index(value)].is_reached, true)) return;
  values_.push_back(value);
  if (graph_.constant(value) != nullptr) return;
  reach(graph_.producer(value));
  graph_.for_each_reader(value, [&](OperatorId reader) { reach(reader); });
}

/// It spreads from the seeds for as long as there are offers, so its cost does not depend on the rest of the graph.
void Placement::survey(const Problem& problem, const Attempt& attempt) {
  for (const OperatorId id : operators_) is_reached_[index(id)] = false, offer_of_[index(id)] = kNone;
  for (const OperandId value : values_) flows_[index(value)] = {};
  operators_.clear();
  values_.clear();
  offers_.clear();
  reads_.clear();
  is_reached_.resize(graph_.operator_limit());
  offer_of_.resize(graph_.operator_limit(), kNone);
  flows_.resize(graph_.operand_limit());
  conversions_.forget();

  OperatorId id = OperatorId::none;
  const bool was_rehearsal = transaction_.rehearse();
  transaction_.set_judge([&](std::span<const Replacement> replacements) { return read_offer(id, replacements); });
  for (const OperatorId seed : problem.seeds) reach(seed);
  for (std::size_t next = 0; next < operators_.size();) {
    id = operators_[next++];
    attempt(id);
    if (offer_at(id) == nullptr) continue;
    for (const OperandId value : graph_.inputs(id)) reach(value);
    for (const OperandId value : graph_.outputs(id)) reach(value);
  }
  transaction_.set_judge(nullptr);
  transaction_.rehearse(was_rehearsal);

  if (!std::ranges::is_sorted(offers_, {}, [&](const Offer& offer) { return graph_[offer.op].rank; })) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> order;
    for (const Offer& offer : offers_) order.emplace_back(graph_[offer.op].rank, order.size());
    std::ranges::sort(order);
    std::vector<Offer> sorted;
    for (const auto& [rank, at] : order) {
      offer_of_[index(offers_[at].op)] = sorted.size();
      sorted.push_back(offers_[at]);
    }
    offers_ = std::move(sorted);
  }
}

/// The conversion that is the whole of the replacement, if it converts an input of the operator.
const Note* Placement::lone_conversion(OperatorId id, std::span<const Replacement> replacements) const {
  if (conversions_.notes.size() != 1 || graph_[id].output_count != 1) return nullptr;
  const Note& note = conversions_.notes.front();
  return note.to == replacements.front().to && std::ranges::count(graph_.inputs(id), note.from) > 0 ? &note : nullptr;
}

/// After a conversion it returns false, so that matching goes on to see whether that also converts the other way.
bool Placement::read_offer(OperatorId id, std::span<const Replacement> replacements) {
  const bool is_first = offer_at(id) == nullptr;
  if (is_first) {
    offer_of_[index(id)] = offers_.size();
    offers_.push_back({id, conversions_.is_binding});
  }
  Offer& offer = offers_.back();
  if (const Note* note = lone_conversion(id, replacements)) {
    const auto source =
        static_cast<std::uint32_t>(std::ranges::find(graph_.inputs(id), note->from) - graph_.inputs(id).begin());
    if (!is_first && source != offer.source) return false;
    offer.source = source;
    offer.is_binding = true;
    (note->is_into ? offer.is_into : offer.is_back) = true;
    note_cost(note->is_into ? note->from : graph_.output(id), *note);
    if (is_first) reads_.push_back({id, note->from, note->is_into});
    if (is_first) flows_[index(graph_.output(id))].is_made_second = offer.is_back;
    return offer.is_into && offer.is_back;
  }
  if (!is_first) return false;

  priced_.clear();
  offer.cost = -cost_of(id, 0);
  for (const auto& [from, to] : replacements) {
    const auto note = std::ranges::find(conversions_.notes, to, &Note::to);
    const bool is_second = note != conversions_.notes.end() && !note->is_into;
    flows_[index(from)].is_made_second = is_second;
    if (is_second) note_cost(from, *note);
    read_value(offer, is_second ? note->from : to);
  }
  return true;
}

/// The recursion is as deep as the offer's right-hand side.
void Placement::read_value(Offer& offer, OperandId value) {
  if (!present(value) || graph_.constant(value) != nullptr) return;
  const OperatorId id = graph_.producer(value);
  if (graph_.is_live(id)) {
    reads_.push_back({offer.op, value, false});
    return reach(value);
  }
  if (std::ranges::count(priced_, id) > 0) return;
  priced_.push_back(id);
  const auto note = std::ranges::find(conversions_.notes, value, &Note::to);
  if (note == conversions_.notes.end()) {
    offer.cost += cost_of(id, 0);
    for (const OperandId input : graph_.inputs(id)) read_value(offer, input);
  } else if (note->is_into && graph_.is_live(graph_.producer(note->from))) {
    reads_.push_back({offer.op, note->from, true});
    note_cost(note->from, *note);
  } else {
    // Nothing else can share it.
    offer.cost += cost_of(*note);
    read_value(offer, note->from);
  }
}

void Placement::note_cost(OperandId value, const Note& note) {
  reach(value);
  Cost& cost = flows_[index(value)].cost;
  cost = std::max(cost, cost_of(note));
}

Cost Placement::cost_of(OperatorId id, Cost fallback) {
  const auto matches = [&](int query) { return run_query(queries_, *rule_.linkage, query, id); };
  const Cost cost = std::ranges::any_of(rule_.entry->costs, matches)
                        ? unpack<Int>(queries_, queries_.answer)
                        : transaction_.restraints().cost(id).value_or(fallback);
  return std::clamp<Cost>(cost, 0, kDearest);
}

Cost Placement::cost_of(const Note& note) {
  const auto is_its_own = [&](OperandId value) {
    return present(value) && value != note.from && !graph_.is_live(graph_.producer(value)) &&
           graph_.constant(value) == nullptr;
  };
  if (!is_its_own(note.to)) return 0;
  const OperatorId last = graph_.producer(note.to);
  if (std::ranges::none_of(graph_.inputs(last), is_its_own)) return cost_of(last, 1);
  Cost cost = 0;
  std::vector parts{last};
  for (std::size_t at = 0; at < parts.size(); ++at) {
    cost += cost_of(parts[at], 1);
    for (const OperandId input : graph_.inputs(parts[at])) {
      if (is_its_own(input) && std::ranges::count(parts, graph_.producer(input)) == 0)
        parts.push_back(graph_.producer(input));
    }
  }
  return cost;
}

/// A value is converted once if any reader wants the form in which it was not made. On the two sides of a conversion
/// that is its own inverse lie the two forms of one value, so there the readers of both are counted together.
void Placement::price_conversions() {
  struct Form {
    OperandId value;
    bool is_second;
  };
  /// The offers that want each form, as lists through `wishes`.
  struct Demand {
    std::array<std::uint32_t, 2> first{kNone, kNone};
    std::array<bool, 2> is_certain{};
  };
  struct Wish {
    Labelling::Literal when;
    std::uint32_t next;
  };
  const auto is_swap = [](const Offer* offer) { return offer != nullptr && offer->is_into && offer->is_back; };

  std::vector<std::uint32_t> place(graph_.operand_limit());
  std::vector<Form> origins;
  for (const OperandId value : values_) place[index(value)] = origins.size(), origins.push_back({value, false});
  for (const Offer& offer : offers_) {
    if (!is_swap(&offer)) continue;
    const Form source = origins[place[index(graph_.input(offer.op, offer.source))]];
    origins[place[index(graph_.output(offer.op))]] = {source.value, !source.is_second};
    Cost& cost = flows_[index(source.value)].cost;
    cost = std::max(cost, flows_[index(graph_.output(offer.op))].cost);
  }

  std::vector<Demand> demands(values_.size());
  std::vector<Wish> wishes;
  const auto want = [&](OperandId value, bool second, std::optional<Labelling::Literal> when) {
    const Form origin = origins[place[index(value)]];
    Demand& demand = demands[place[index(origin.value)]];
    const std::size_t form = second != origin.is_second ? 1 : 0;
    std::uint32_t& first = demand.first.at(form);
    if (!when) demand.is_certain.at(form) = true;
    if (!when || demand.is_certain.at(form)) return;
    if (first != kNone && wishes[first].when.question == when->question) {
      demand.is_certain.at(form) = wishes[first].when.answer != when->answer;
      return;
    }
    wishes.push_back({*when, first});
    first = wishes.size() - 1;
  };
  for (const OperandId value : values_) {
    if (!graph_.all_readers(value, [&](OperatorId reader) { return offer_at(reader) != nullptr; }))
      want(value, false, std::nullopt);
  }
  // Those of one offer stay together, so that `want` sees when it wants a form whatever is decided.
  auto read = reads_.begin();
  for (const OperatorId id : operators_) {
    const Offer* offer = offer_at(id);
    if (offer == nullptr) continue;
    const std::uint32_t question = offer_of_[index(id)];
    for (const OperandId value : graph_.inputs(id)) {
      if (present(value) && !offer->is_binding) want(value, false, Labelling::Literal{question, false});
    }
    for (; read != reads_.end() && read->reader == id; ++read) {
      if (!is_swap(offer))
        want(read->value, read->wants_second,
             offer->is_binding ? std::nullopt : std::optional(Labelling::Literal{question, true}));
    }
  }

  std::vector<Labelling::Literal> triggers;
  for (std::size_t at = 0; at < values_.size(); ++at) {
    const Flow& flow = flows_[index(values_[at])];
    const std::uint32_t question = offer_of_[index(graph_.producer(values_[at]))];
    const bool is_open = flow.is_made_second && !offers_[question].is_binding;
    for (const bool second : {false, true}) {
      const std::size_t form = second ? 1 : 0;
      const bool is_certain = demands[at].is_certain.at(form);
      triggers.clear();
      for (std::uint32_t wish = demands[at].first.at(form); wish != kNone && !is_certain; wish = wishes[wish].next)
        triggers.push_back(wishes[wish].when);
      if ((!is_certain && triggers.empty()) || (!is_open && second == flow.is_made_second)) continue;
      labelling_.add_cost(flow.cost, is_open ? std::optional(Labelling::Literal{question, !second}) : std::nullopt,
                          triggers);
    }
  }
}

std::span<const Placement::Offer> Placement::choose(const Problem& problem, const Attempt& attempt,
                                                    bool takes_every_offer) {
  rule_.parameters.back() = problem.variable;
  graph_.sorted();
  survey(problem, attempt);
  labelling_ = Labelling(offers_.size());
  if (std::ranges::all_of(offers_, &Offer::is_binding)) {
    for (Offer& offer : offers_) offer.is_taken = true;
    return offers_;
  }
  for (std::uint32_t question = 0; question < offers_.size(); ++question) {
    const Offer& offer = offers_[question];
    if (!offer.is_binding) labelling_.add_cost(std::abs(offer.cost), Labelling::Literal{question, offer.cost > 0});
  }
  price_conversions();
  const std::vector<bool> answers = labelling_.solve();
  for (std::size_t at = 0; at < offers_.size(); ++at)
    offers_[at].is_taken = offers_[at].is_binding || answers[at] || takes_every_offer;
  return offers_;
}

std::vector<Cost> Placement::regrets() const {
  std::vector<bool> answers;
  for (const Offer& offer : offers_) answers.push_back(offer.is_taken);
  return labelling_.regrets(answers);
}

/// A constant keeps its name in its second form. So does the operator, which would otherwise lose it to `back`.
void Placement::pass_on_names(OperatorId root) {
  for (const auto& [from, to, is_into] : conversions_.notes) {
    if (graph_.is_live(graph_.producer(to))) continue;
    if (is_into && graph_.constant(to) != nullptr) graph_.set_name(to, graph_[from].name);
    if (is_into || graph_.is_live(graph_.producer(from)) || graph_[root].name == ir::NameId::empty) continue;
    graph_.set_name(graph_.producer(from), graph_[root].name);
    graph_.set_name(graph_.producer(to), graph_[graph_.output(root)].name);
  }
}

bool Placement::carry_out(const Offer& offer) {
  if (!offer.is_taken || !graph_.is_live(offer.op)) return false;
  const auto commit = [&] {
    // Matching may come first upon an offer that only rebuilds the conversion.
    transaction_.set_judge([&](std::span<const Replacement> replacements) {
      if (lone_conversion(offer.op, replacements) != nullptr) return false;
      pass_on_names(offer.op);
      return true;
    });
    transaction_.begin(offer.op);
    const bool is_done = rule_.attempt(m_, offer.op);
    transaction_.set_judge(nullptr);
    for (const auto& [from, to, is_into] : is_done ? std::span(conversions_.notes) : std::span<Note>{})
      is_into ? conversions_.remember(from, to) : conversions_.remember(to, from);
    conversions_.notes.clear();
    return is_done;
  };
  if (!offer.is_conversion()) return commit();

  conversions_.notes.clear();
  const OperandId x = graph_.input(offer.op, offer.source);
  const OperandId y = graph_.output(offer.op);
  const OperandId known = offer.is_into ? conversions_.second_form(graph_, x) : OperandId::none;
  const bool is_done = present(known) && commit();
  if (offer.is_back) conversions_.remember(is_done ? known : y, x);
  // One in a subgraph is of no use to the readers outside.
  if (offer.is_into && !is_done && graph_[offer.op].region == graph_[graph_.producer(x)].region)
    conversions_.remember(x, y);
  return is_done;
}

}  // namespace regraft::engine
