#include "dialects/pnnx/expression.hpp"

#include "dialects/pnnx/line.hpp"
#include "dialects/pnnx/parameters.hpp"
#include <regraft/support/error.hpp>

namespace regraft::pnnx {
namespace {

/// It reads on after the text has proved not to be arithmetic, since that must be well formed too.
class Parser {
 public:
  Parser(std::size_t input_count, const ir::Dialect& functions) : functions_(functions), is_read_(input_count) {}

  std::optional<std::vector<Term>> parse(std::string_view text) {
    while (!text.empty()) {
      const std::size_t end = std::min(text.find_first_of("()[],"), text.size());
      const std::string_view word = text.substr(0, end);
      const char mark = end < text.size() ? text[end] : ',';
      text.remove_prefix(std::min(end + 1, text.size()));
      if (mark == '(' || mark == '[') {
        open(word, mark == '(' ? ')' : ']');
        continue;
      }
      // pnnx itself writes `add(@0,,mul(@1,2))`, and skips the empty word.
      if (!word.empty()) leaf(word);
      if (mark != ',') close(mark);
    }
    if (!calls_.empty()) throw Error("its expression lacks a `{}`", calls_.back().closer);
    const bool is_one_call = roots_ == 1 && !terms_.empty() && std::holds_alternative<const ir::Schema*>(terms_.back());
    if (!is_arithmetic_ || !is_one_call || !reads_tensor_ || std::ranges::count(is_read_, false) > 0)
      return std::nullopt;
    return std::move(terms_);
  }

 private:
  struct Call {
    const ir::Schema* function;
    char closer;
    std::size_t arguments = 0;
  };

  void open(std::string_view name, char closer) {
    if (calls_.size() == kDeepestExpression) throw Error("its expression nests more than {} deep", kDeepestExpression);
    const ir::Schema* function = closer == ')' ? functions_.find(name, functions_.version) : nullptr;
    is_arithmetic_ &= is_arithmetic(function);
    calls_.push_back({function, closer});
  }

  void close(char closer) {
    if (calls_.empty() || calls_.back().closer != closer) throw Error("its expression has a stray `{}`", closer);
    const Call call = calls_.back();
    calls_.pop_back();
    is_arithmetic_ = is_arithmetic_ && call.arguments == call.function->inputs.size();
    add(call.function);
  }

  void leaf(std::string_view word) {
    if (word[0] != '@') {
      std::optional<ir::Tensor> number = parse_literal(word);
      is_arithmetic_ &= number.has_value();
      return add(std::move(number).value_or(ir::Tensor{}));
    }
    const auto position = static_cast<std::size_t>(parse_integer(word.substr(1)).value_or(-1));
    if (position >= is_read_.size()) throw Error("its expression reads {:.40?}, which is not one of its inputs", word);
    is_read_[position] = true;
    reads_tensor_ |= is_arithmetic_ && !calls_.empty() && calls_.back().function->name != "size";
    add(position);
  }

  void add(Term term) {
    ++(calls_.empty() ? roots_ : calls_.back().arguments);
    if (is_arithmetic_) terms_.push_back(std::move(term));
  }

  const ir::Dialect& functions_;
  std::vector<bool> is_read_;
  std::vector<Call> calls_;
  std::vector<Term> terms_;
  std::size_t roots_ = 0;
  bool is_arithmetic_ = true;
  bool reads_tensor_ = false;
};

}  // namespace

std::optional<std::vector<Term>> parse_expression(std::string_view text, std::size_t input_count,
                                                  const ir::Dialect& functions) {
  return Parser(input_count, functions).parse(text);
}

}  // namespace regraft::pnnx
