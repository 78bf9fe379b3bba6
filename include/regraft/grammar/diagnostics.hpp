// Errors and warnings as data, and the one place that renders them.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/grammar/source.hpp>
#include <regraft/support/error.hpp>

namespace regraft::grammar {

enum class Severity : std::uint8_t { note, warning, error };

struct Diagnostic {
  Severity severity = Severity::error;
  Span span;
  std::string message;
  std::string_view warning;          ///< The name by which a warning is switched off.
  std::vector<std::string> details;  ///< Lines to show under the caret.
  std::vector<Diagnostic> notes;

  Diagnostic& note(Span at, std::string text);
};

inline constexpr std::string_view kShadowedRule = "shadowed-rule";
inline constexpr std::string_view kUnusedBinding = "unused-binding";
inline constexpr std::string_view kEndlessRule = "endless-rule";
inline constexpr std::array kWarnings{kShadowedRule, kUnusedBinding, kEndlessRule};

struct WarningOptions {
  std::set<std::string, std::less<>> disabled;
  bool as_errors = false;

  /// Takes what follows `-W`: `error`, `NAME` or `no-NAME`. Throws on anything else.
  void apply(std::string_view flag);
};

class Diagnostics {
 public:
  explicit Diagnostics(WarningOptions options = {}) : options_(std::move(options)) {}

  /// The reference is for adding notes.
  template <class... Arguments>
  Diagnostic& error(Span span, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return add({}, span, format.get(), fmt::make_format_args(arguments...));
  }
  template <class... Arguments>
  Diagnostic& warning(std::string_view name, Span span, fmt::format_string<Arguments...> format,
                      Arguments&&... arguments) {
    return add(name, span, format.get(), fmt::make_format_args(arguments...));
  }

  [[nodiscard]] bool has_errors() const { return has_errors_; }
  [[nodiscard]] std::size_t count() const { return all_.size(); }
  /// In the order of the source.
  [[nodiscard]] std::vector<Diagnostic> sorted() const;
  [[nodiscard]] std::string render(const Sources& sources, bool colour) const;

 private:
  Diagnostic& add(std::string_view warning, Span span, fmt::string_view format, fmt::format_args arguments);

  WarningOptions options_;
  std::deque<Diagnostic> all_;
  std::set<std::pair<std::uint32_t, std::string>> seen_;
  Diagnostic ignored_;
  bool has_errors_ = false;
};

/// `path:line:column: error: message`, the source line, a caret, and then the notes.
std::string render(const Diagnostic& diagnostic, const Sources& sources, bool colour);

/// ``; did you mean `Relu`?``, or nothing if no candidate is close.
std::string did_you_mean(std::string_view wrong, std::span<const std::string> candidates);
/// The same with as many as three, however far they are, for the long names of a model's values.
std::string nearest_names(std::string_view wrong, std::span<const std::string_view> candidates);

}  // namespace regraft::grammar
