#include "tests/backends/rocm/amd/syntax.hpp"

#include <cctype>
#include <ranges>

#include <regraft/support/error.hpp>

namespace regraft::amd {
namespace {

using Kind = Operand::Kind;

const std::map<std::string_view, Operand> kNamed{
    {"vcc", {Kind::scalar, kVcc}},
    {"vcc_lo", {Kind::scalar, kVcc}},
    {"vcc_hi", {Kind::scalar, kVcc + 1}},
    {"exec", {Kind::scalar, kExec}},
    {"exec_lo", {Kind::scalar, kExec}},
    {"exec_hi", {Kind::scalar, kExec + 1}},
    {"m0", {Kind::scalar, 124}},
    {"null", {}},
    {"off", {}},
};

const std::map<std::string_view, Operand> kRegisterFiles{
    {"v", {Kind::vector}},
    {"a", {Kind::vector, kAccumulators}},
    {"s", {Kind::scalar}},
    {"ttmp", {Kind::scalar, kTrapTemporaries}},
};

bool strip(std::string_view& text, std::string_view prefix, std::string_view suffix = {}) {
  if (!text.starts_with(prefix) || !text.ends_with(suffix)) return false;
  text = text.substr(prefix.size(), text.size() - prefix.size() - suffix.size());
  return true;
}

bool is_number(std::string_view text) { return std::isdigit(text.at(text.starts_with('-') ? 1 : 0)) != 0; }

Operand bare_operand(std::string_view text) {
  if (const auto named = kNamed.find(text); named != kNamed.end()) return named->second;
  if (is_number(text)) {
    if (text.find('.') != std::string_view::npos) return {.kind = Kind::real, .real = std::stod(std::string(text))};
    return {.kind = text.starts_with("0x") ? Kind::literal : Kind::integer, .integer = parse_integer(text)};
  }
  const auto file = kRegisterFiles.find(text.substr(0, text.find_first_of("[0123456789")));
  if (file == kRegisterFiles.end()) throw Error("the operand `{}` is not modelled", text);
  Operand operand = file->second.after(parse_integer(text.substr(text.find_first_of("0123456789"))));
  if (text.ends_with(".l") || text.ends_with(".h")) operand.field = text.ends_with(".l") ? kLowHalf : kHighHalf;
  return operand;
}

Operand parse_operand(std::string_view text) {
  const bool sign_extends = strip(text, "sext(", ")");
  const bool is_negated = strip(text, "neg(", ")") || (!is_number(text) && strip(text, "-"));
  const bool is_absolute = strip(text, "|", "|");
  Operand operand = bare_operand(text);
  operand.sign_extends = sign_extends;
  operand.is_negated = is_negated;
  operand.is_absolute = is_absolute;
  return operand;
}

}  // namespace

Syntax::Syntax(std::string_view text) {
  const std::vector<std::string_view> words = split(text, " ");
  for (std::size_t at = 1; at < words.size(); ++at) {
    std::string_view word = words[at];
    if (at == 1 || words[at - 1].ends_with(',')) {
      strip(word, "", ",");
      operands.push_back(parse_operand(word));
    } else {
      const std::size_t colon = word.find(':');
      modifiers[word.substr(0, colon)] = word.substr(colon + 1);
    }
  }
}

std::optional<std::string_view> Syntax::take(std::string_view name) {
  const auto entry = modifiers.extract(name);
  return entry ? std::optional(entry.mapped()) : std::nullopt;
}

u32 Syntax::take_flags(std::string_view name, u32 absent) {
  const std::optional<std::string_view> list = take(name);
  if (!list) return absent;
  u32 flags = 0;
  for (std::size_t at = 1; at < list->size(); at += 2) flags |= static_cast<u32>((*list)[at] == '1') << (at / 2);
  return flags;
}

std::string_view mnemonic_of(std::string_view text) {
  text = text.substr(0, text.find(' '));
  for (const std::string_view encoding : {"_e32", "_e64", "_sdwa"}) strip(text, "", encoding);
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) {
    if (!part.empty()) parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

i64 parse_integer(std::string_view text) { return std::stoull(std::string(text), nullptr, 0); }

}  // namespace regraft::amd
