// Values for attributes. What the schema declares comes first. An attribute of which it says nothing is taken for what
// its operator's body uses it as, or else is given the sorts of value that attributes usually have.
#include <cmath>

#include "verify/advisor.hpp"
#include "verify/proposals.hpp"

namespace regraft::verify {
namespace {

using ir::AttributeSchema;
using ir::AttributeType;
using ir::AttributeValue;
using ir::Meaning;

/// An operator that is evaluated in C++ may loop or allocate by an attribute, with no limit on its work.
constexpr std::int64_t kLargestUnlisted = 1 << 16;

template <class Draw>
auto several(std::int64_t count, const Draw& draw) {
  std::vector<decltype(draw())> list(std::max<std::int64_t>(count, 0));
  std::ranges::generate(list, draw);
  return list;
}

/// An end of the range, a power of two, or any of it.
std::int64_t within(ir::AllowedValues::Range range, Random& random) {
  const std::uint64_t width = static_cast<std::uint64_t>(range.most) - static_cast<std::uint64_t>(range.least);
  const auto any = static_cast<std::int64_t>(range.least + random.below(width));
  const std::int64_t power = std::int64_t{1} << random.below(std::min<std::size_t>(std::bit_width(width), 63));
  return std::clamp(random.pick({range.least, range.most, any, any, power, power}), range.least, range.most);
}

}  // namespace

std::optional<Setting> Proposer::attribute(const Instance& instance, const Node& op, const AttributeSchema& declared) {
  const ArgumentSite site(instance, op, random);
  if (std::optional<Setting> borrowed = as_in_body(site, declared)) return borrowed;
  if (std::optional<Setting> repeated = as_elsewhere(site, declared)) return repeated;
  switch (declared.meaning == Meaning::dtype ? AttributeType::element_type : declared.type) {
    case AttributeType::boolean: return AttributeValue(random.between(0, 1));
    case AttributeType::element_type: return AttributeValue(static_cast<std::int64_t>(type()));
    case AttributeType::integer: return AttributeValue(integer(site, declared));
    case AttributeType::integers: return AttributeValue(integers(site, declared));
    case AttributeType::real: return AttributeValue(real(site, declared));
    case AttributeType::string: return AttributeValue(text(site, declared));
    case AttributeType::tensor: return constant({type(), random.one_in(3) ? broadcastable(site.shape) : Extents{1}});
    case AttributeType::reals:
      return AttributeValue(several(std::ssize(site.list_of(Meaning::form)), [&] { return real(site, declared); }));
    case AttributeType::strings:
      return AttributeValue(several(random.between(1, 3), [&] { return text(site, declared); }));
    case AttributeType::graph:
    case AttributeType::opaque: break;
  }
  return std::nullopt;
}

/// What would suit the operator to which the body passes it.
std::optional<Setting> Proposer::as_in_body(const ArgumentSite& site, const AttributeSchema& declared) {
  if (!site.op.schema->body || random.one_in(4)) return std::nullopt;
  const auto& destinations = subject.definition_of(*site.op.dialect, *site.op.schema).destinations;
  const auto found = destinations.find(declared.name);
  if (found == destinations.end()) return std::nullopt;
  const auto& [callee, name] = found->second;
  const Node inner{.dialect = callee.dialect,
                   .schema = callee.dialect->newest_named(callee.name),
                   .inputs = site.op.inputs,
                   .results = site.op.results};
  AttributeSchema there{name, declared.type};
  if (const std::optional<std::size_t> position = inner.schema->input_position(name))
    there.meaning = inner.schema->inputs[*position].meaning;
  if (const AttributeSchema* own = inner.schema->argument(name); own != nullptr && own->type == declared.type)
    there = *own;
  std::optional<Setting> chosen = attribute(site.instance, inner, there);
  const auto* value = chosen ? std::get_if<AttributeValue>(&*chosen) : nullptr;
  return value == nullptr || declared.choices.allows(*value) ? chosen : std::nullopt;
}

/// That of another operator, since guards often compare two.
std::optional<Setting> Proposer::as_elsewhere(const ArgumentSite& site, const AttributeSchema& declared) {
  if (site.instance.nodes.empty() || !random.one_in(3)) return std::nullopt;
  const Node& other = random.pick(site.instance.nodes);
  if (&other == &site.op || other.attributes.empty()) return std::nullopt;
  const auto& [name, setting] = random.pick(other.attributes);
  const AttributeSchema* theirs = other.schema->argument(name);
  const auto* value = std::get_if<AttributeValue>(&setting);
  const bool suits = theirs != nullptr && theirs->type == declared.type && theirs->meaning == declared.meaning &&
                     (name == declared.name || site.op.schema->body) &&
                     (value == nullptr || declared.choices.allows(*value));
  return suits ? std::optional(setting) : std::nullopt;
}

std::int64_t Proposer::integer(const ArgumentSite& site, const AttributeSchema& declared) {
  if (!declared.choices.integers.empty()) {
    const ir::AllowedValues::Range range = random.pick(declared.choices.integers);
    const std::int64_t guess = any_integer(site);
    return guess >= range.least && guess <= range.most && !random.one_in(4) ? guess : within(range, random);
  }
  const std::optional<Tensor> advised = advisor_of(*site.op.dialect).argument(site, declared.name);
  if (advised && advised->size() > 0) return advised->integer(0);
  const Extents list = declared.meaning != Meaning::data ? site.list_of(declared.meaning) : Extents{};
  if (!list.empty() && !random.one_in(4)) return list.front();
  const std::int64_t guess = any_integer(site);
  return site.op.schema->body ? guess : std::clamp(guess, -kLargestUnlisted, kLargestUnlisted);
}

std::int64_t Proposer::any_integer(const ArgumentSite& site) {
  if (const std::optional<double> mentioned = random.one_in(3) ? mentioned_number(&site.op) : std::nullopt) {
    const double n = *mentioned;
    return whole(random.pick({n, n, n, -n, n + 1, n - 1, 2 * n, n / 2, (n / 2) + 1, n * std::abs(random.uniform())}));
  }
  switch (random.below(8)) {
    case 0: return random.between(-site.rank() - 1, site.rank());
    case 1: return size_at(site.shape_of(random.below(site.op.inputs.size())), random.between(-2, 1));
    case 2: return random.pick({-7, -3, -2, 5, 6, 7, 8, 12, 16, 31, 32, 100, 255, 256});
    default: return random.pick({0, 0, 1, 1, 2, 2, 3, 4, -1});
  }
}

Extents Proposer::integers(const ArgumentSite& site, const AttributeSchema& declared) {
  if (const auto advised = advisor_of(*site.op.dialect).argument(site, declared.name)) return advised->integers();
  const bool is_listed = !declared.choices.integers.empty();
  if (declared.meaning != Meaning::data && !is_listed) return site.list_of(declared.meaning);
  Extents list = site.list_of(
      random.pick({Meaning::axes, Meaning::permutation, Meaning::shape, Meaning::sizes, Meaning::offsets}));
  if (is_listed || random.one_in(6)) std::ranges::generate(list, [&] { return integer(site, declared); });
  return list;
}

/// It is finite, unless the rule or the body speaks of `inf`, or some version takes it as an input, as a clamp's
/// bounds.
float Proposer::real(const ArgumentSite& site, const AttributeSchema& declared) {
  const bool may_be_infinite =
      subject.mentions.has_infinity || subject.definition_of(*site.op.dialect, *site.op.schema).has_infinity;
  if (may_be_infinite && random.one_in(8)) return random.pick({HUGE_VALF, -HUGE_VALF});
  const std::optional<double> mentioned = random.one_in(6) ? mentioned_number(&site.op) : std::nullopt;
  const auto value = static_cast<float>(mentioned ? *mentioned : number());
  const bool is_data = site.op.dialect->newest_named(site.op.schema->name)->input_position(declared.name).has_value();
  return std::isfinite(value) || is_data ? value : 0.25F;
}

std::string Proposer::text(const ArgumentSite& site, const AttributeSchema& declared) {
  if (!declared.choices.strings.empty()) return random.pick(declared.choices.strings);
  const Mentions& definition = subject.definition_of(*site.op.dialect, *site.op.schema);
  std::vector<std::string> words = subject.mentions.strings;
  words.insert(words.end(), definition.strings.begin(), definition.strings.end());
  if (const auto* fallback = declared.default_value ? std::get_if<std::string>(&*declared.default_value) : nullptr)
    words.push_back(*fallback);
  // A body that asks `mode == "up" ? … : …` gives a meaning to every other word.
  if (!definition.strings.empty() || words.empty()) words.emplace_back("other");
  return random.pick(words);
}

}  // namespace regraft::verify
