#include <regraft/grammar/diagnostics.hpp>

#include <fmt/color.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <ranges>

namespace regraft::grammar {
namespace {

/// Edits that turn one word into the other, ignoring case. Swapping two neighbours counts as one.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(from[i])) == std::tolower(static_cast<unsigned char>(to[j]));
  };
  std::vector<std::size_t> older(to.size() + 1);
  std::vector<std::size_t> previous = older;
  std::vector<std::size_t> row = older;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 0; i < from.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < to.size(); ++j) {
      row[j + 1] = std::min({row[j] + 1, previous[j + 1] + 1, previous[j] + (same(i, j) ? 0 : 1)});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) row[j + 1] = std::min(row[j + 1], older[j - 1] + 1);
    }
  }
  return row.back();
}

/// Tabs become spaces so that the caret lines up, and other control characters cannot reach the terminal.
std::string printable(std::string_view text) {
  std::string result;
  for (const char byte : text) {
    if (byte == '\t') {
      result += "    ";
    } else {
      result += std::iscntrl(static_cast<unsigned char>(byte)) != 0 ? '?' : byte;
    }
  }
  return result;
}

/// The part of a line around one place, as a generated file may have very long lines.
void trim_around(Location& at) {
  constexpr std::size_t kContext = 200;
  const std::size_t skipped = at.line_offset - std::min(at.line_offset, kContext);
  at.line_text = at.line_text.substr(skipped, 2 * kContext);
  at.line_offset -= skipped;
}

}  // namespace

Diagnostic& Diagnostic::note(Span at, std::string text) {
  notes.push_back({Severity::note, at, std::move(text)});
  return *this;
}

void WarningOptions::apply(std::string_view flag) {
  const bool off = flag.starts_with("no-");
  const std::string name(flag.substr(off ? 3 : 0));
  if (name == "error") {
    as_errors = !off;
  } else if (std::ranges::find(kWarnings, name) == kWarnings.end()) {
    throw Error("there is no warning `{}`; there are {}", name, fmt::join(kWarnings, ", "));
  } else if (off) {
    disabled.insert(name);
  } else {
    disabled.erase(name);
  }
}

Diagnostic& Diagnostics::add(std::string_view warning, Span span, fmt::string_view format, fmt::format_args arguments) {
  std::string message = fmt::vformat(format, arguments);
  // A named pattern is checked at each use, and one mistake in it deserves one message.
  if (options_.disabled.contains(warning) || !seen_.emplace(span.begin, message).second) return ignored_ = {};
  const bool is_error = warning.empty() || options_.as_errors;
  has_errors_ |= is_error;
  return all_.emplace_back(
      Diagnostic{is_error ? Severity::error : Severity::warning, span, std::move(message), warning});
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::vector<Diagnostic> result(all_.begin(), all_.end());
  std::ranges::stable_sort(result, {}, [](const Diagnostic& diagnostic) { return diagnostic.span.begin; });
  return result;
}

std::string Diagnostics::render(const Sources& sources, bool colour) const {
  constexpr std::size_t kMostShown = 50;
  const std::vector<Diagnostic> all = sorted();
  std::string text;
  for (std::size_t at = 0; at < std::min(all.size(), kMostShown); ++at)
    text += grammar::render(all[at], sources, colour);
  if (all.size() > kMostShown) text += fmt::format("and {} more\n", all.size() - kMostShown);
  return text;
}

std::string render(const Diagnostic& diagnostic, const Sources& sources, bool colour) {
  constexpr std::array<std::pair<std::string_view, fmt::terminal_color>, 3> kSeverities{
      {{"note", fmt::terminal_color::cyan},
       {"warning", fmt::terminal_color::magenta},
       {"error", fmt::terminal_color::red}}};
  const auto [label, hue] = kSeverities.at(static_cast<std::size_t>(diagnostic.severity));
  const fmt::text_style bold = colour ? fmt::emphasis::bold : fmt::text_style{};
  const fmt::text_style accent = colour ? bold | fmt::fg(hue) : bold;

  Location at = sources.locate(diagnostic.span);
  trim_around(at);
  const int indent = character_count(printable(at.line_text.substr(0, at.line_offset)));
  const std::size_t length = diagnostic.span.end - diagnostic.span.begin;
  const int width = character_count(printable(at.line_text.substr(at.line_offset, length)));

  std::string text = fmt::format(bold, "{}:{}:{}: ", at.file->path, at.line, at.column);
  text += fmt::format(accent, "{}: ", label) + fmt::format(bold, "{}", printable(diagnostic.message));
  if (!diagnostic.warning.empty()) text += fmt::format(" [-W{}]", diagnostic.warning);
  text += fmt::format("\n{:5} | {}\n      | {:{}}", at.line, printable(at.line_text), "", indent);
  text += fmt::format(accent, "{:~<{}}", '^', width) + '\n';
  for (const std::string& line : diagnostic.details) text += fmt::format("      = {}\n", printable(line));
  for (const Diagnostic& note : diagnostic.notes) text += render(note, sources, colour);
  return text;
}

std::string did_you_mean(std::string_view wrong, std::span<const std::string> candidates) {
  const std::string* best = nullptr;
  std::size_t limit = ((wrong.size() + 1) / 3) + 1;
  for (const std::string& candidate : candidates) {
    if (candidate == wrong ||
        std::max(candidate.size(), wrong.size()) - std::min(candidate.size(), wrong.size()) >= limit)
      continue;
    if (const std::size_t distance = edit_distance(wrong, candidate); distance < limit) {
      limit = distance;
      best = &candidate;
    }
  }
  return best == nullptr ? "" : fmt::format("; did you mean `{}`?", *best);
}

std::string nearest_names(std::string_view wrong, std::span<const std::string_view> candidates) {
  constexpr std::size_t kMost = 3;
  constexpr std::size_t kLongest = 256;
  std::set<std::tuple<bool, std::size_t, std::string_view>> nearest;
  for (const std::string_view candidate : candidates) {
    const bool is_apart = candidate.find(wrong) == std::string_view::npos;
    nearest.emplace(is_apart, edit_distance(wrong.substr(0, kLongest), candidate.substr(0, kLongest)), candidate);
    if (nearest.size() > kMost) nearest.erase(std::prev(nearest.end()));
  }
  if (nearest.empty()) return "";
  return fmt::format("; the nearest {} `{}`", nearest.size() == 1 ? "is" : "are",
                     fmt::join(nearest | std::views::elements<2>, "`, `"));
}

}  // namespace regraft::grammar
