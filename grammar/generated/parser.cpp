// A Bison parser, made by GNU Bison 3.8.2.

// Skeleton implementation for Bison LALR(1) parsers in C++

// Copyright (C) 2002-2015, 2018-2021 Free Software Foundation, Inc.

// This program is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.

// This program is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.

// You should have received a copy of the GNU General Public License
// along with this program.  If not, see <https://www.gnu.org/licenses/>.

// As a special exception, you may create a larger work that contains
// part or all of the Bison parser skeleton and distribute that work
// under terms of your choice, so long as that work isn't itself a
// parser generator using the skeleton or a modified version thereof
// as a parser skeleton.  Alternatively, if you modify or redistribute
// the parser skeleton itself, you may (at your option) remove this
// special exception, which will cause the skeleton and the resulting
// Bison output files to be licensed under the GNU General Public
// License without this special exception.

// This special exception was added by the Free Software Foundation in
// version 2.2 of Bison.

// DO NOT RELY ON FEATURES THAT ARE NOT DOCUMENTED in the manual,
// especially those whose name start with YY_ or yy_.  They are
// private implementation details that can be changed or removed.





#include "parser.hpp"


// Unqualified %code blocks.

namespace {

using regraft::grammar::syntax::Form;
using Verb = regraft::grammar::syntax::Clause::Verb;
using Origin = regraft::grammar::syntax::Function::Origin;

template <class T>
std::vector<T> append(std::vector<T> items, T item) {
  items.push_back(std::move(item));
  return items;
}

template <class T>
std::vector<T> prepend(T item, std::vector<T> items) {
  items.insert(items.begin(), std::move(item));
  return items;
}

}  // namespace



#ifndef YY_
# if defined YYENABLE_NLS && YYENABLE_NLS
#  if ENABLE_NLS
#   include <libintl.h> // FIXME: INFRINGES ON USER NAME SPACE.
#   define YY_(msgid) dgettext ("bison-runtime", msgid)
#  endif
# endif
# ifndef YY_
#  define YY_(msgid) msgid
# endif
#endif


// Whether we are compiled with exception support.
#ifndef YY_EXCEPTIONS
# if defined __GNUC__ && !defined __EXCEPTIONS
#  define YY_EXCEPTIONS 0
# else
#  define YY_EXCEPTIONS 1
# endif
#endif

#define YYRHSLOC(Rhs, K) ((Rhs)[K].location)
/* YYLLOC_DEFAULT -- Set CURRENT to span from RHS[1] to RHS[N].
   If N is 0, then set CURRENT to the empty location which ends
   the previous symbol: RHS[0] (always defined).  */

# ifndef YYLLOC_DEFAULT
#  define YYLLOC_DEFAULT(Current, Rhs, N)                               \
    do                                                                  \
      if (N)                                                            \
        {                                                               \
          (Current).begin  = YYRHSLOC (Rhs, 1).begin;                   \
          (Current).end    = YYRHSLOC (Rhs, N).end;                     \
        }                                                               \
      else                                                              \
        {                                                               \
          (Current).begin = (Current).end = YYRHSLOC (Rhs, 0).end;      \
        }                                                               \
    while (false)
# endif


// Enable debugging if requested.
#if YYDEBUG

// A pseudo ostream that takes yydebug_ into account.
# define YYCDEBUG if (yydebug_) (*yycdebug_)

# define YY_SYMBOL_PRINT(Title, Symbol)         \
  do {                                          \
    if (yydebug_)                               \
    {                                           \
      *yycdebug_ << Title << ' ';               \
      yy_print_ (*yycdebug_, Symbol);           \
      *yycdebug_ << '\n';                       \
    }                                           \
  } while (false)

# define YY_REDUCE_PRINT(Rule)          \
  do {                                  \
    if (yydebug_)                       \
      yy_reduce_print_ (Rule);          \
  } while (false)

# define YY_STACK_PRINT()               \
  do {                                  \
    if (yydebug_)                       \
      yy_stack_print_ ();                \
  } while (false)

#else // !YYDEBUG

# define YYCDEBUG if (false) std::cerr
# define YY_SYMBOL_PRINT(Title, Symbol)  YY_USE (Symbol)
# define YY_REDUCE_PRINT(Rule)           static_cast<void> (0)
# define YY_STACK_PRINT()                static_cast<void> (0)

#endif // !YYDEBUG

#define yyerrok         (yyerrstatus_ = 0)
#define yyclearin       (yyla.clear ())

#define YYACCEPT        goto yyacceptlab
#define YYABORT         goto yyabortlab
#define YYERROR         goto yyerrorlab
#define YYRECOVERING()  (!!yyerrstatus_)

namespace regraft { namespace grammar {

  /// Build a parser object.
  Parser::Parser (ParseState& state_yyarg)
#if YYDEBUG
    : yydebug_ (false),
      yycdebug_ (&std::cerr),
#else
    :
#endif
      yy_lac_established_ (false),
      state (state_yyarg)
  {}

  Parser::~Parser ()
  {}

  Parser::syntax_error::~syntax_error () YY_NOEXCEPT YY_NOTHROW
  {}

  /*---------.
  | symbol.  |
  `---------*/



  // by_state.
  Parser::by_state::by_state () YY_NOEXCEPT
    : state (empty_state)
  {}

  Parser::by_state::by_state (const by_state& that) YY_NOEXCEPT
    : state (that.state)
  {}

  void
  Parser::by_state::clear () YY_NOEXCEPT
  {
    state = empty_state;
  }

  void
  Parser::by_state::move (by_state& that)
  {
    state = that.state;
    that.clear ();
  }

  Parser::by_state::by_state (state_type s) YY_NOEXCEPT
    : state (s)
  {}

  Parser::symbol_kind_type
  Parser::by_state::kind () const YY_NOEXCEPT
  {
    if (state == empty_state)
      return symbol_kind::S_YYEMPTY;
    else
      return YY_CAST (symbol_kind_type, yystos_[+state]);
  }

  Parser::stack_symbol_type::stack_symbol_type ()
  {}

  Parser::stack_symbol_type::stack_symbol_type (YY_RVREF (stack_symbol_type) that)
    : super_type (YY_MOVE (that.state), YY_MOVE (that.location))
  {
    switch (that.kind ())
    {
      case symbol_kind::S_fidelity: // fidelity
        value.YY_MOVE_OR_COPY< Fidelity > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_NAME: // "a name"
      case symbol_kind::S_INTEGER: // "an integer"
      case symbol_kind::S_REAL: // "a number"
      case symbol_kind::S_STRING: // "a string"
      case symbol_kind::S_COMPARISON: // "a comparison"
      case symbol_kind::S_AROUND: // "`around`"
      case symbol_kind::S_PARTITION: // "`partition`"
      case symbol_kind::S_PLACEMENT: // "`placement`"
      case symbol_kind::S_AS: // "`as`"
      case symbol_kind::S_BEFORE: // "`before`"
      case symbol_kind::S_BUILTIN: // "`builtin`"
      case symbol_kind::S_BY: // "`by`"
      case symbol_kind::S_DIALECT: // "`dialect`"
      case symbol_kind::S_EXACT: // "`exact`"
      case symbol_kind::S_EXTEND: // "`extend`"
      case symbol_kind::S_EXTERN: // "`extern`"
      case symbol_kind::S_FACT: // "`fact`"
      case symbol_kind::S_FN: // "`fn`"
      case symbol_kind::S_FRAGILE: // "`fragile`"
      case symbol_kind::S_LOSSY: // "`lossy`"
      case symbol_kind::S_OP: // "`op`"
      case symbol_kind::S_PATTERN: // "`pattern`"
      case symbol_kind::S_PIPELINE: // "`pipeline`"
      case symbol_kind::S_PRIORITY: // "`priority`"
      case symbol_kind::S_REQUIRED: // "`required`"
      case symbol_kind::S_ROUNDING: // "`rounding`"
      case symbol_kind::S_RULE: // "`rule`"
      case symbol_kind::S_SET: // "`set`"
      case symbol_kind::S_SHARING: // "`sharing`"
      case symbol_kind::S_SINCE: // "`since`"
      case symbol_kind::S_TARGET: // "`target`"
      case symbol_kind::S_TEST: // "`test`"
      case symbol_kind::S_TRAIT: // "`trait`"
      case symbol_kind::S_UNCHANGED: // "`unchanged`"
      case symbol_kind::S_USE: // "`use`"
      case symbol_kind::S_WITH: // "`with`"
      case symbol_kind::S_path: // path
      case symbol_kind::S_word: // word
      case symbol_kind::S_label: // label
        value.YY_MOVE_OR_COPY< std::string > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_cases: // cases
        value.YY_MOVE_OR_COPY< std::vector<syntax::Case> > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_block: // block
      case symbol_kind::S_clauses: // clauses
        value.YY_MOVE_OR_COPY< std::vector<syntax::Clause> > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_members: // members
      case symbol_kind::S_names: // names
        value.YY_MOVE_OR_COPY< std::vector<syntax::Name> > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_tests: // tests
        value.YY_MOVE_OR_COPY< std::vector<syntax::Test> > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_clause: // clause
        value.YY_MOVE_OR_COPY< syntax::Clause > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_dialect: // dialect
        value.YY_MOVE_OR_COPY< syntax::Dialect > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_arity: // arity
        value.YY_MOVE_OR_COPY< syntax::Form > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_signature: // signature
      case symbol_kind::S_fact: // fact
        value.YY_MOVE_OR_COPY< syntax::Function > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_name: // name
        value.YY_MOVE_OR_COPY< syntax::Name > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_priority: // priority
      case symbol_kind::S_root: // root
      case symbol_kind::S_sharing: // sharing
      case symbol_kind::S_filter: // filter
      case symbol_kind::S_order: // order
      case symbol_kind::S_statement: // statement
      case symbol_kind::S_let: // let
      case symbol_kind::S_fallback: // fallback
      case symbol_kind::S_since: // since
      case symbol_kind::S_before: // before
      case symbol_kind::S_expression: // expression
      case symbol_kind::S_integer: // integer
      case symbol_kind::S_argument: // argument
      case symbol_kind::S_maybe_optional: // maybe_optional
        value.YY_MOVE_OR_COPY< syntax::Node > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_roots: // roots
      case symbol_kind::S_guards: // guards
      case symbol_kind::S_statements: // statements
      case symbol_kind::S_test_options: // test_options
      case symbol_kind::S_outcome: // outcome
      case symbol_kind::S_options: // options
      case symbol_kind::S_expressions: // expressions
      case symbol_kind::S_choices: // choices
      case symbol_kind::S_arguments: // arguments
      case symbol_kind::S_some_arguments: // some_arguments
        value.YY_MOVE_OR_COPY< syntax::Nodes > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_parameter: // parameter
        value.YY_MOVE_OR_COPY< syntax::Parameter > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_rule_parameters: // rule_parameters
      case symbol_kind::S_parameters: // parameters
      case symbol_kind::S_some_parameters: // some_parameters
      case symbol_kind::S_results: // results
        value.YY_MOVE_OR_COPY< syntax::Parameters > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_rule_head: // rule_head
      case symbol_kind::S_placement_head: // placement_head
      case symbol_kind::S_lines: // lines
        value.YY_MOVE_OR_COPY< syntax::Rule > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_target: // target
        value.YY_MOVE_OR_COPY< syntax::Target > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_test: // test
        value.YY_MOVE_OR_COPY< syntax::Test > (YY_MOVE (that.value));
        break;

      default:
        break;
    }

#if 201103L <= YY_CPLUSPLUS
    // that is emptied.
    that.state = empty_state;
#endif
  }

  Parser::stack_symbol_type::stack_symbol_type (state_type s, YY_MOVE_REF (symbol_type) that)
    : super_type (s, YY_MOVE (that.location))
  {
    switch (that.kind ())
    {
      case symbol_kind::S_fidelity: // fidelity
        value.move< Fidelity > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_NAME: // "a name"
      case symbol_kind::S_INTEGER: // "an integer"
      case symbol_kind::S_REAL: // "a number"
      case symbol_kind::S_STRING: // "a string"
      case symbol_kind::S_COMPARISON: // "a comparison"
      case symbol_kind::S_AROUND: // "`around`"
      case symbol_kind::S_PARTITION: // "`partition`"
      case symbol_kind::S_PLACEMENT: // "`placement`"
      case symbol_kind::S_AS: // "`as`"
      case symbol_kind::S_BEFORE: // "`before`"
      case symbol_kind::S_BUILTIN: // "`builtin`"
      case symbol_kind::S_BY: // "`by`"
      case symbol_kind::S_DIALECT: // "`dialect`"
      case symbol_kind::S_EXACT: // "`exact`"
      case symbol_kind::S_EXTEND: // "`extend`"
      case symbol_kind::S_EXTERN: // "`extern`"
      case symbol_kind::S_FACT: // "`fact`"
      case symbol_kind::S_FN: // "`fn`"
      case symbol_kind::S_FRAGILE: // "`fragile`"
      case symbol_kind::S_LOSSY: // "`lossy`"
      case symbol_kind::S_OP: // "`op`"
      case symbol_kind::S_PATTERN: // "`pattern`"
      case symbol_kind::S_PIPELINE: // "`pipeline`"
      case symbol_kind::S_PRIORITY: // "`priority`"
      case symbol_kind::S_REQUIRED: // "`required`"
      case symbol_kind::S_ROUNDING: // "`rounding`"
      case symbol_kind::S_RULE: // "`rule`"
      case symbol_kind::S_SET: // "`set`"
      case symbol_kind::S_SHARING: // "`sharing`"
      case symbol_kind::S_SINCE: // "`since`"
      case symbol_kind::S_TARGET: // "`target`"
      case symbol_kind::S_TEST: // "`test`"
      case symbol_kind::S_TRAIT: // "`trait`"
      case symbol_kind::S_UNCHANGED: // "`unchanged`"
      case symbol_kind::S_USE: // "`use`"
      case symbol_kind::S_WITH: // "`with`"
      case symbol_kind::S_path: // path
      case symbol_kind::S_word: // word
      case symbol_kind::S_label: // label
        value.move< std::string > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_cases: // cases
        value.move< std::vector<syntax::Case> > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_block: // block
      case symbol_kind::S_clauses: // clauses
        value.move< std::vector<syntax::Clause> > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_members: // members
      case symbol_kind::S_names: // names
        value.move< std::vector<syntax::Name> > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_tests: // tests
        value.move< std::vector<syntax::Test> > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_clause: // clause
        value.move< syntax::Clause > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_dialect: // dialect
        value.move< syntax::Dialect > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_arity: // arity
        value.move< syntax::Form > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_signature: // signature
      case symbol_kind::S_fact: // fact
        value.move< syntax::Function > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_name: // name
        value.move< syntax::Name > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_priority: // priority
      case symbol_kind::S_root: // root
      case symbol_kind::S_sharing: // sharing
      case symbol_kind::S_filter: // filter
      case symbol_kind::S_order: // order
      case symbol_kind::S_statement: // statement
      case symbol_kind::S_let: // let
      case symbol_kind::S_fallback: // fallback
      case symbol_kind::S_since: // since
      case symbol_kind::S_before: // before
      case symbol_kind::S_expression: // expression
      case symbol_kind::S_integer: // integer
      case symbol_kind::S_argument: // argument
      case symbol_kind::S_maybe_optional: // maybe_optional
        value.move< syntax::Node > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_roots: // roots
      case symbol_kind::S_guards: // guards
      case symbol_kind::S_statements: // statements
      case symbol_kind::S_test_options: // test_options
      case symbol_kind::S_outcome: // outcome
      case symbol_kind::S_options: // options
      case symbol_kind::S_expressions: // expressions
      case symbol_kind::S_choices: // choices
      case symbol_kind::S_arguments: // arguments
      case symbol_kind::S_some_arguments: // some_arguments
        value.move< syntax::Nodes > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_parameter: // parameter
        value.move< syntax::Parameter > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_rule_parameters: // rule_parameters
      case symbol_kind::S_parameters: // parameters
      case symbol_kind::S_some_parameters: // some_parameters
      case symbol_kind::S_results: // results
        value.move< syntax::Parameters > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_rule_head: // rule_head
      case symbol_kind::S_placement_head: // placement_head
      case symbol_kind::S_lines: // lines
        value.move< syntax::Rule > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_target: // target
        value.move< syntax::Target > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_test: // test
        value.move< syntax::Test > (YY_MOVE (that.value));
        break;

      default:
        break;
    }

    // that is emptied.
    that.kind_ = symbol_kind::S_YYEMPTY;
  }

#if YY_CPLUSPLUS < 201103L
  Parser::stack_symbol_type&
  Parser::stack_symbol_type::operator= (const stack_symbol_type& that)
  {
    state = that.state;
    switch (that.kind ())
    {
      case symbol_kind::S_fidelity: // fidelity
        value.copy< Fidelity > (that.value);
        break;

      case symbol_kind::S_NAME: // "a name"
      case symbol_kind::S_INTEGER: // "an integer"
      case symbol_kind::S_REAL: // "a number"
      case symbol_kind::S_STRING: // "a string"
      case symbol_kind::S_COMPARISON: // "a comparison"
      case symbol_kind::S_AROUND: // "`around`"
      case symbol_kind::S_PARTITION: // "`partition`"
      case symbol_kind::S_PLACEMENT: // "`placement`"
      case symbol_kind::S_AS: // "`as`"
      case symbol_kind::S_BEFORE: // "`before`"
      case symbol_kind::S_BUILTIN: // "`builtin`"
      case symbol_kind::S_BY: // "`by`"
      case symbol_kind::S_DIALECT: // "`dialect`"
      case symbol_kind::S_EXACT: // "`exact`"
      case symbol_kind::S_EXTEND: // "`extend`"
      case symbol_kind::S_EXTERN: // "`extern`"
      case symbol_kind::S_FACT: // "`fact`"
      case symbol_kind::S_FN: // "`fn`"
      case symbol_kind::S_FRAGILE: // "`fragile`"
      case symbol_kind::S_LOSSY: // "`lossy`"
      case symbol_kind::S_OP: // "`op`"
      case symbol_kind::S_PATTERN: // "`pattern`"
      case symbol_kind::S_PIPELINE: // "`pipeline`"
      case symbol_kind::S_PRIORITY: // "`priority`"
      case symbol_kind::S_REQUIRED: // "`required`"
      case symbol_kind::S_ROUNDING: // "`rounding`"
      case symbol_kind::S_RULE: // "`rule`"
      case symbol_kind::S_SET: // "`set`"
      case symbol_kind::S_SHARING: // "`sharing`"
      case symbol_kind::S_SINCE: // "`since`"
      case symbol_kind::S_TARGET: // "`target`"
      case symbol_kind::S_TEST: // "`test`"
      case symbol_kind::S_TRAIT: // "`trait`"
      case symbol_kind::S_UNCHANGED: // "`unchanged`"
      case symbol_kind::S_USE: // "`use`"
      case symbol_kind::S_WITH: // "`with`"
      case symbol_kind::S_path: // path
      case symbol_kind::S_word: // word
      case symbol_kind::S_label: // label
        value.copy< std::string > (that.value);
        break;

      case symbol_kind::S_cases: // cases
        value.copy< std::vector<syntax::Case> > (that.value);
        break;

      case symbol_kind::S_block: // block
      case symbol_kind::S_clauses: // clauses
        value.copy< std::vector<syntax::Clause> > (that.value);
        break;

      case symbol_kind::S_members: // members
      case symbol_kind::S_names: // names
        value.copy< std::vector<syntax::Name> > (that.value);
        break;

      case symbol_kind::S_tests: // tests
        value.copy< std::vector<syntax::Test> > (that.value);
        break;

      case symbol_kind::S_clause: // clause
        value.copy< syntax::Clause > (that.value);
        break;

      case symbol_kind::S_dialect: // dialect
        value.copy< syntax::Dialect > (that.value);
        break;

      case symbol_kind::S_arity: // arity
        value.copy< syntax::Form > (that.value);
        break;

      case symbol_kind::S_signature: // signature
      case symbol_kind::S_fact: // fact
        value.copy< syntax::Function > (that.value);
        break;

      case symbol_kind::S_name: // name
        value.copy< syntax::Name > (that.value);
        break;

      case symbol_kind::S_priority: // priority
      case symbol_kind::S_root: // root
      case symbol_kind::S_sharing: // sharing
      case symbol_kind::S_filter: // filter
      case symbol_kind::S_order: // order
      case symbol_kind::S_statement: // statement
      case symbol_kind::S_let: // let
      case symbol_kind::S_fallback: // fallback
      case symbol_kind::S_since: // since
      case symbol_kind::S_before: // before
      case symbol_kind::S_expression: // expression
      case symbol_kind::S_integer: // integer
      case symbol_kind::S_argument: // argument
      case symbol_kind::S_maybe_optional: // maybe_optional
        value.copy< syntax::Node > (that.value);
        break;

      case symbol_kind::S_roots: // roots
      case symbol_kind::S_guards: // guards
      case symbol_kind::S_statements: // statements
      case symbol_kind::S_test_options: // test_options
      case symbol_kind::S_outcome: // outcome
      case symbol_kind::S_options: // options
      case symbol_kind::S_expressions: // expressions
      case symbol_kind::S_choices: // choices
      case symbol_kind::S_arguments: // arguments
      case symbol_kind::S_some_arguments: // some_arguments
        value.copy< syntax::Nodes > (that.value);
        break;

      case symbol_kind::S_parameter: // parameter
        value.copy< syntax::Parameter > (that.value);
        break;

      case symbol_kind::S_rule_parameters: // rule_parameters
      case symbol_kind::S_parameters: // parameters
      case symbol_kind::S_some_parameters: // some_parameters
      case symbol_kind::S_results: // results
        value.copy< syntax::Parameters > (that.value);
        break;

      case symbol_kind::S_rule_head: // rule_head
      case symbol_kind::S_placement_head: // placement_head
      case symbol_kind::S_lines: // lines
        value.copy< syntax::Rule > (that.value);
        break;

      case symbol_kind::S_target: // target
        value.copy< syntax::Target > (that.value);
        break;

      case symbol_kind::S_test: // test
        value.copy< syntax::Test > (that.value);
        break;

      default:
        break;
    }

    location = that.location;
    return *this;
  }

  Parser::stack_symbol_type&
  Parser::stack_symbol_type::operator= (stack_symbol_type& that)
  {
    state = that.state;
    switch (that.kind ())
    {
      case symbol_kind::S_fidelity: // fidelity
        value.move< Fidelity > (that.value);
        break;

      case symbol_kind::S_NAME: // "a name"
      case symbol_kind::S_INTEGER: // "an integer"
      case symbol_kind::S_REAL: // "a number"
      case symbol_kind::S_STRING: // "a string"
      case symbol_kind::S_COMPARISON: // "a comparison"
      case symbol_kind::S_AROUND: // "`around`"
      case symbol_kind::S_PARTITION: // "`partition`"
      case symbol_kind::S_PLACEMENT: // "`placement`"
      case symbol_kind::S_AS: // "`as`"
      case symbol_kind::S_BEFORE: // "`before`"
      case symbol_kind::S_BUILTIN: // "`builtin`"
      case symbol_kind::S_BY: // "`by`"
      case symbol_kind::S_DIALECT: // "`dialect`"
      case symbol_kind::S_EXACT: // "`exact`"
      case symbol_kind::S_EXTEND: // "`extend`"
      case symbol_kind::S_EXTERN: // "`extern`"
      case symbol_kind::S_FACT: // "`fact`"
      case symbol_kind::S_FN: // "`fn`"
      case symbol_kind::S_FRAGILE: // "`fragile`"
      case symbol_kind::S_LOSSY: // "`lossy`"
      case symbol_kind::S_OP: // "`op`"
      case symbol_kind::S_PATTERN: // "`pattern`"
      case symbol_kind::S_PIPELINE: // "`pipeline`"
      case symbol_kind::S_PRIORITY: // "`priority`"
      case symbol_kind::S_REQUIRED: // "`required`"
      case symbol_kind::S_ROUNDING: // "`rounding`"
      case symbol_kind::S_RULE: // "`rule`"
      case symbol_kind::S_SET: // "`set`"
      case symbol_kind::S_SHARING: // "`sharing`"
      case symbol_kind::S_SINCE: // "`since`"
      case symbol_kind::S_TARGET: // "`target`"
      case symbol_kind::S_TEST: // "`test`"
      case symbol_kind::S_TRAIT: // "`trait`"
      case symbol_kind::S_UNCHANGED: // "`unchanged`"
      case symbol_kind::S_USE: // "`use`"
      case symbol_kind::S_WITH: // "`with`"
      case symbol_kind::S_path: // path
      case symbol_kind::S_word: // word
      case symbol_kind::S_label: // label
        value.move< std::string > (that.value);
        break;

      case symbol_kind::S_cases: // cases
        value.move< std::vector<syntax::Case> > (that.value);
        break;

      case symbol_kind::S_block: // block
      case symbol_kind::S_clauses: // clauses
        value.move< std::vector<syntax::Clause> > (that.value);
        break;

      case symbol_kind::S_members: // members
      case symbol_kind::S_names: // names
        value.move< std::vector<syntax::Name> > (that.value);
        break;

      case symbol_kind::S_tests: // tests
        value.move< std::vector<syntax::Test> > (that.value);
        break;

      case symbol_kind::S_clause: // clause
        value.move< syntax::Clause > (that.value);
        break;

      case symbol_kind::S_dialect: // dialect
        value.move< syntax::Dialect > (that.value);
        break;

      case symbol_kind::S_arity: // arity
        value.move< syntax::Form > (that.value);
        break;

      case symbol_kind::S_signature: // signature
      case symbol_kind::S_fact: // fact
        value.move< syntax::Function > (that.value);
        break;

      case symbol_kind::S_name: // name
        value.move< syntax::Name > (that.value);
        break;

      case symbol_kind::S_priority: // priority
      case symbol_kind::S_root: // root
      case symbol_kind::S_sharing: // sharing
      case symbol_kind::S_filter: // filter
      case symbol_kind::S_order: // order
      case symbol_kind::S_statement: // statement
      case symbol_kind::S_let: // let
      case symbol_kind::S_fallback: // fallback
      case symbol_kind::S_since: // since
      case symbol_kind::S_before: // before
      case symbol_kind::S_expression: // expression
      case symbol_kind::S_integer: // integer
      case symbol_kind::S_argument: // argument
      case symbol_kind::S_maybe_optional: // maybe_optional
        value.move< syntax::Node > (that.value);
        break;

      case symbol_kind::S_roots: // roots
      case symbol_kind::S_guards: // guards
      case symbol_kind::S_statements: // statements
      case symbol_kind::S_test_options: // test_options
      case symbol_kind::S_outcome: // outcome
      case symbol_kind::S_options: // options
      case symbol_kind::S_expressions: // expressions
      case symbol_kind::S_choices: // choices
      case symbol_kind::S_arguments: // arguments
      case symbol_kind::S_some_arguments: // some_arguments
        value.move< syntax::Nodes > (that.value);
        break;

      case symbol_kind::S_parameter: // parameter
        value.move< syntax::Parameter > (that.value);
        break;

      case symbol_kind::S_rule_parameters: // rule_parameters
      case symbol_kind::S_parameters: // parameters
      case symbol_kind::S_some_parameters: // some_parameters
      case symbol_kind::S_results: // results
        value.move< syntax::Parameters > (that.value);
        break;

      case symbol_kind::S_rule_head: // rule_head
      case symbol_kind::S_placement_head: // placement_head
      case symbol_kind::S_lines: // lines
        value.move< syntax::Rule > (that.value);
        break;

      case symbol_kind::S_target: // target
        value.move< syntax::Target > (that.value);
        break;

      case symbol_kind::S_test: // test
        value.move< syntax::Test > (that.value);
        break;

      default:
        break;
    }

    location = that.location;
    // that is emptied.
    that.state = empty_state;
    return *this;
  }
#endif

  template <typename Base>
  void
  Parser::yy_destroy_ (const char* yymsg, basic_symbol<Base>& yysym) const
  {
    if (yymsg)
      YY_SYMBOL_PRINT (yymsg, yysym);
  }

#if YYDEBUG
  template <typename Base>
  void
  Parser::yy_print_ (std::ostream& yyo, const basic_symbol<Base>& yysym) const
  {
    std::ostream& yyoutput = yyo;
    YY_USE (yyoutput);
    if (yysym.empty ())
      yyo << "empty symbol";
    else
      {
        symbol_kind_type yykind = yysym.kind ();
        yyo << (yykind < YYNTOKENS ? "token" : "nterm")
            << ' ' << yysym.name () << " ("
            << yysym.location << ": ";
        YY_USE (yykind);
        yyo << ')';
      }
  }
#endif

  void
  Parser::yypush_ (const char* m, YY_MOVE_REF (stack_symbol_type) sym)
  {
    if (m)
      YY_SYMBOL_PRINT (m, sym);
    yystack_.push (YY_MOVE (sym));
  }

  void
  Parser::yypush_ (const char* m, state_type s, YY_MOVE_REF (symbol_type) sym)
  {
#if 201103L <= YY_CPLUSPLUS
    yypush_ (m, stack_symbol_type (s, std::move (sym)));
#else
    stack_symbol_type ss (s, sym);
    yypush_ (m, ss);
#endif
  }

  void
  Parser::yypop_ (int n) YY_NOEXCEPT
  {
    yystack_.pop (n);
  }

#if YYDEBUG
  std::ostream&
  Parser::debug_stream () const
  {
    return *yycdebug_;
  }

  void
  Parser::set_debug_stream (std::ostream& o)
  {
    yycdebug_ = &o;
  }


  Parser::debug_level_type
  Parser::debug_level () const
  {
    return yydebug_;
  }

  void
  Parser::set_debug_level (debug_level_type l)
  {
    yydebug_ = l;
  }
#endif // YYDEBUG

  Parser::state_type
  Parser::yy_lr_goto_state_ (state_type yystate, int yysym)
  {
    int yyr = yypgoto_[yysym - YYNTOKENS] + yystate;
    if (0 <= yyr && yyr <= yylast_ && yycheck_[yyr] == yystate)
      return yytable_[yyr];
    else
      return yydefgoto_[yysym - YYNTOKENS];
  }

  bool
  Parser::yy_pact_value_is_default_ (int yyvalue) YY_NOEXCEPT
  {
    return yyvalue == yypact_ninf_;
  }

  bool
  Parser::yy_table_value_is_error_ (int yyvalue) YY_NOEXCEPT
  {
    return yyvalue == yytable_ninf_;
  }

  int
  Parser::operator() ()
  {
    return parse ();
  }

  int
  Parser::parse ()
  {
    int yyn;
    /// Length of the RHS of the rule being reduced.
    int yylen = 0;

    // Error handling.
    int yynerrs_ = 0;
    int yyerrstatus_ = 0;

    /// The lookahead symbol.
    symbol_type yyla;

    /// The locations where the error started and ended.
    stack_symbol_type yyerror_range[3];

    /// The return value of parse ().
    int yyresult;

    // Discard the LAC context in case there still is one left from a
    // previous invocation.
    yy_lac_discard_ ("init");

#if YY_EXCEPTIONS
    try
#endif // YY_EXCEPTIONS
      {
    YYCDEBUG << "Starting parse\n";


    /* Initialize the stack.  The initial state will be set in
       yynewstate, since the latter expects the semantical and the
       location values to have been already stored, initialize these
       stacks with a primary value.  */
    yystack_.clear ();
    yypush_ (YY_NULLPTR, 0, YY_MOVE (yyla));

  /*-----------------------------------------------.
  | yynewstate -- push a new symbol on the stack.  |
  `-----------------------------------------------*/
  yynewstate:
    YYCDEBUG << "Entering state " << int (yystack_[0].state) << '\n';
    YY_STACK_PRINT ();

    // Accept?
    if (yystack_[0].state == yyfinal_)
      YYACCEPT;

    goto yybackup;


  /*-----------.
  | yybackup.  |
  `-----------*/
  yybackup:
    // Try to take a decision without lookahead.
    yyn = yypact_[+yystack_[0].state];
    if (yy_pact_value_is_default_ (yyn))
      goto yydefault;

    // Read a lookahead token.
    if (yyla.empty ())
      {
        YYCDEBUG << "Reading a token\n";
#if YY_EXCEPTIONS
        try
#endif // YY_EXCEPTIONS
          {
            symbol_type yylookahead (yylex (state));
            yyla.move (yylookahead);
          }
#if YY_EXCEPTIONS
        catch (const syntax_error& yyexc)
          {
            YYCDEBUG << "Caught exception: " << yyexc.what() << '\n';
            error (yyexc);
            goto yyerrlab1;
          }
#endif // YY_EXCEPTIONS
      }
    YY_SYMBOL_PRINT ("Next token is", yyla);

    if (yyla.kind () == symbol_kind::S_YYerror)
    {
      // The scanner already issued an error message, process directly
      // to error recovery.  But do not keep the error token as
      // lookahead, it is too special and may lead us to an endless
      // loop in error recovery. */
      yyla.kind_ = symbol_kind::S_YYUNDEF;
      goto yyerrlab1;
    }

    /* If the proper action on seeing token YYLA.TYPE is to reduce or
       to detect an error, take that action.  */
    yyn += yyla.kind ();
    if (yyn < 0 || yylast_ < yyn || yycheck_[yyn] != yyla.kind ())
      {
        if (!yy_lac_establish_ (yyla.kind ()))
          goto yyerrlab;
        goto yydefault;
      }

    // Reduce or error.
    yyn = yytable_[yyn];
    if (yyn <= 0)
      {
        if (yy_table_value_is_error_ (yyn))
          goto yyerrlab;
        if (!yy_lac_establish_ (yyla.kind ()))
          goto yyerrlab;

        yyn = -yyn;
        goto yyreduce;
      }

    // Count tokens shifted since error; after three, turn off error status.
    if (yyerrstatus_)
      --yyerrstatus_;

    // Shift the lookahead token.
    yypush_ ("Shifting", state_type (yyn), YY_MOVE (yyla));
    yy_lac_discard_ ("shift");
    goto yynewstate;


  /*-----------------------------------------------------------.
  | yydefault -- do the default action for the current state.  |
  `-----------------------------------------------------------*/
  yydefault:
    yyn = yydefact_[+yystack_[0].state];
    if (yyn == 0)
      goto yyerrlab;
    goto yyreduce;


  /*-----------------------------.
  | yyreduce -- do a reduction.  |
  `-----------------------------*/
  yyreduce:
    yylen = yyr2_[yyn];
    {
      stack_symbol_type yylhs;
      yylhs.state = yy_lr_goto_state_ (yystack_[yylen].state, yyr1_[yyn]);
      /* Variants are always initialized to an empty instance of the
         correct type. The default '$$ = $1' action is NOT applied
         when using variants.  */
      switch (yyr1_[yyn])
    {
      case symbol_kind::S_fidelity: // fidelity
        yylhs.value.emplace< Fidelity > ();
        break;

      case symbol_kind::S_NAME: // "a name"
      case symbol_kind::S_INTEGER: // "an integer"
      case symbol_kind::S_REAL: // "a number"
      case symbol_kind::S_STRING: // "a string"
      case symbol_kind::S_COMPARISON: // "a comparison"
      case symbol_kind::S_AROUND: // "`around`"
      case symbol_kind::S_PARTITION: // "`partition`"
      case symbol_kind::S_PLACEMENT: // "`placement`"
      case symbol_kind::S_AS: // "`as`"
      case symbol_kind::S_BEFORE: // "`before`"
      case symbol_kind::S_BUILTIN: // "`builtin`"
      case symbol_kind::S_BY: // "`by`"
      case symbol_kind::S_DIALECT: // "`dialect`"
      case symbol_kind::S_EXACT: // "`exact`"
      case symbol_kind::S_EXTEND: // "`extend`"
      case symbol_kind::S_EXTERN: // "`extern`"
      case symbol_kind::S_FACT: // "`fact`"
      case symbol_kind::S_FN: // "`fn`"
      case symbol_kind::S_FRAGILE: // "`fragile`"
      case symbol_kind::S_LOSSY: // "`lossy`"
      case symbol_kind::S_OP: // "`op`"
      case symbol_kind::S_PATTERN: // "`pattern`"
      case symbol_kind::S_PIPELINE: // "`pipeline`"
      case symbol_kind::S_PRIORITY: // "`priority`"
      case symbol_kind::S_REQUIRED: // "`required`"
      case symbol_kind::S_ROUNDING: // "`rounding`"
      case symbol_kind::S_RULE: // "`rule`"
      case symbol_kind::S_SET: // "`set`"
      case symbol_kind::S_SHARING: // "`sharing`"
      case symbol_kind::S_SINCE: // "`since`"
      case symbol_kind::S_TARGET: // "`target`"
      case symbol_kind::S_TEST: // "`test`"
      case symbol_kind::S_TRAIT: // "`trait`"
      case symbol_kind::S_UNCHANGED: // "`unchanged`"
      case symbol_kind::S_USE: // "`use`"
      case symbol_kind::S_WITH: // "`with`"
      case symbol_kind::S_path: // path
      case symbol_kind::S_word: // word
      case symbol_kind::S_label: // label
        yylhs.value.emplace< std::string > ();
        break;

      case symbol_kind::S_cases: // cases
        yylhs.value.emplace< std::vector<syntax::Case> > ();
        break;

      case symbol_kind::S_block: // block
      case symbol_kind::S_clauses: // clauses
        yylhs.value.emplace< std::vector<syntax::Clause> > ();
        break;

      case symbol_kind::S_members: // members
      case symbol_kind::S_names: // names
        yylhs.value.emplace< std::vector<syntax::Name> > ();
        break;

      case symbol_kind::S_tests: // tests
        yylhs.value.emplace< std::vector<syntax::Test> > ();
        break;

      case symbol_kind::S_clause: // clause
        yylhs.value.emplace< syntax::Clause > ();
        break;

      case symbol_kind::S_dialect: // dialect
        yylhs.value.emplace< syntax::Dialect > ();
        break;

      case symbol_kind::S_arity: // arity
        yylhs.value.emplace< syntax::Form > ();
        break;

      case symbol_kind::S_signature: // signature
      case symbol_kind::S_fact: // fact
        yylhs.value.emplace< syntax::Function > ();
        break;

      case symbol_kind::S_name: // name
        yylhs.value.emplace< syntax::Name > ();
        break;

      case symbol_kind::S_priority: // priority
      case symbol_kind::S_root: // root
      case symbol_kind::S_sharing: // sharing
      case symbol_kind::S_filter: // filter
      case symbol_kind::S_order: // order
      case symbol_kind::S_statement: // statement
      case symbol_kind::S_let: // let
      case symbol_kind::S_fallback: // fallback
      case symbol_kind::S_since: // since
      case symbol_kind::S_before: // before
      case symbol_kind::S_expression: // expression
      case symbol_kind::S_integer: // integer
      case symbol_kind::S_argument: // argument
      case symbol_kind::S_maybe_optional: // maybe_optional
        yylhs.value.emplace< syntax::Node > ();
        break;

      case symbol_kind::S_roots: // roots
      case symbol_kind::S_guards: // guards
      case symbol_kind::S_statements: // statements
      case symbol_kind::S_test_options: // test_options
      case symbol_kind::S_outcome: // outcome
      case symbol_kind::S_options: // options
      case symbol_kind::S_expressions: // expressions
      case symbol_kind::S_choices: // choices
      case symbol_kind::S_arguments: // arguments
      case symbol_kind::S_some_arguments: // some_arguments
        yylhs.value.emplace< syntax::Nodes > ();
        break;

      case symbol_kind::S_parameter: // parameter
        yylhs.value.emplace< syntax::Parameter > ();
        break;

      case symbol_kind::S_rule_parameters: // rule_parameters
      case symbol_kind::S_parameters: // parameters
      case symbol_kind::S_some_parameters: // some_parameters
      case symbol_kind::S_results: // results
        yylhs.value.emplace< syntax::Parameters > ();
        break;

      case symbol_kind::S_rule_head: // rule_head
      case symbol_kind::S_placement_head: // placement_head
      case symbol_kind::S_lines: // lines
        yylhs.value.emplace< syntax::Rule > ();
        break;

      case symbol_kind::S_target: // target
        yylhs.value.emplace< syntax::Target > ();
        break;

      case symbol_kind::S_test: // test
        yylhs.value.emplace< syntax::Test > ();
        break;

      default:
        break;
    }


      // Default location.
      {
        stack_type::slice range (yystack_, yylen);
        YYLLOC_DEFAULT (yylhs.location, range, yylen);
        yyerror_range[1].location = yylhs.location;
      }

      // Perform the reduction.
      YY_REDUCE_PRINT (yyn);
#if YY_EXCEPTIONS
      try
#endif // YY_EXCEPTIONS
        {
          switch (yyn)
            {
  case 4: // item: "`use`" path ';'
                 { state.file.imports.push_back({YY_MOVE (yystack_[1].value.as < std::string > ()) + ".rules", yystack_[1].location}); }
    break;

  case 5: // item: "`use`" "a string" ';'
                   { state.file.imports.push_back({YY_MOVE (yystack_[1].value.as < std::string > ()), yystack_[1].location}); }
    break;

  case 6: // item: rule_head '{' roots guards "`=>`" statements ';' tests '}'
                                                                {
      syntax::Rule rule = YY_MOVE (yystack_[8].value.as < syntax::Rule > ());
      rule.roots = YY_MOVE (yystack_[6].value.as < syntax::Nodes > ()), rule.guards = YY_MOVE (yystack_[5].value.as < syntax::Nodes > ()), rule.result = YY_MOVE (yystack_[3].value.as < syntax::Nodes > ()), rule.tests = YY_MOVE (yystack_[1].value.as < std::vector<syntax::Test> > ());
      state.file.rules.push_back(std::move(rule));
    }
    break;

  case 7: // item: rule_head '{' error ';' tests '}'
                                      {}
    break;

  case 8: // item: lines '}'
              { state.file.rules.push_back(YY_MOVE (yystack_[1].value.as < syntax::Rule > ())); }
    break;

  case 9: // item: "`pattern`" name '(' arguments ')' '=' expression guards ';'
                                                             {
      state.file.patterns.push_back({state.item(yylhs.location, YY_MOVE (yystack_[7].value.as < syntax::Name > ())), YY_MOVE (yystack_[5].value.as < syntax::Nodes > ()), YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[1].value.as < syntax::Nodes > ())});
    }
    break;

  case 10: // item: signature '=' statements ';'
                                 { state.file.functions.emplace_back(YY_MOVE (yystack_[3].value.as < syntax::Function > ())).body = YY_MOVE (yystack_[1].value.as < syntax::Nodes > ()); }
    break;

  case 11: // item: "`extern`" signature ';'
                         { state.file.functions.emplace_back(YY_MOVE (yystack_[1].value.as < syntax::Function > ())).origin = Origin::host; state.file.functions.back().doc = state.docs[yystack_[2].location.begin]; }
    break;

  case 12: // item: "`builtin`" signature ';'
                          { state.file.functions.emplace_back(YY_MOVE (yystack_[1].value.as < syntax::Function > ())).origin = Origin::engine; state.file.functions.back().doc = state.docs[yystack_[2].location.begin]; }
    break;

  case 13: // item: fact '=' statements ';'
                            { state.file.functions.emplace_back(YY_MOVE (yystack_[3].value.as < syntax::Function > ())).body = YY_MOVE (yystack_[1].value.as < syntax::Nodes > ()); }
    break;

  case 14: // item: fact '{' cases '}'
                       { state.file.functions.emplace_back(YY_MOVE (yystack_[3].value.as < syntax::Function > ())).cases = YY_MOVE (yystack_[1].value.as < std::vector<syntax::Case> > ()); }
    break;

  case 15: // item: target '}'
               { state.file.targets.push_back(YY_MOVE (yystack_[1].value.as < syntax::Target > ())); }
    break;

  case 16: // item: "`fragile`" expression guards ';'
                                  { state.file.fragile.push_back({state.item(yylhs.location, {YY_MOVE (yystack_[3].value.as < std::string > ()), yystack_[3].location}), {YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[1].value.as < syntax::Nodes > ())}}); }
    break;

  case 17: // item: "`set`" name '{' members '}'
                             { state.file.groups.push_back({state.item(yylhs.location, YY_MOVE (yystack_[3].value.as < syntax::Name > ())), false, YY_MOVE (yystack_[1].value.as < std::vector<syntax::Name> > ())}); }
    break;

  case 18: // item: "`pipeline`" name '{' members '}'
                                  { state.file.groups.push_back({state.item(yylhs.location, YY_MOVE (yystack_[3].value.as < syntax::Name > ())), true, YY_MOVE (yystack_[1].value.as < std::vector<syntax::Name> > ())}); }
    break;

  case 19: // item: dialect '}'
                { state.file.dialects.push_back(YY_MOVE (yystack_[1].value.as < syntax::Dialect > ())); }
    break;

  case 20: // item: test
         { state.file.tests.push_back(YY_MOVE (yystack_[0].value.as < syntax::Test > ())); }
    break;

  case 22: // item: error ';'
              {}
    break;

  case 23: // item: error '}'
              {}
    break;

  case 24: // path: word
      { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 25: // path: path '.' word
                           { yylhs.value.as < std::string > () = YY_MOVE (yystack_[2].value.as < std::string > ()) + "/" + YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 26: // members: %empty
                {}
    break;

  case 27: // members: members name ';'
                                      { yylhs.value.as < std::vector<syntax::Name> > () = append(YY_MOVE (yystack_[2].value.as < std::vector<syntax::Name> > ()), YY_MOVE (yystack_[1].value.as < syntax::Name > ())); }
    break;

  case 28: // rule_head: fidelity "`rule`" name rule_parameters priority
                                                { yylhs.value.as < syntax::Rule > () = {state.item(yylhs.location, YY_MOVE (yystack_[2].value.as < syntax::Name > ())), YY_MOVE (yystack_[4].value.as < Fidelity > ()), YY_MOVE (yystack_[1].value.as < syntax::Parameters > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())}; }
    break;

  case 29: // rule_head: "`required`" fidelity "`rule`" name rule_parameters priority
                                                         {
      yylhs.value.as < syntax::Rule > () = {state.item(yylhs.location, YY_MOVE (yystack_[2].value.as < syntax::Name > ())), YY_MOVE (yystack_[4].value.as < Fidelity > ()), YY_MOVE (yystack_[1].value.as < syntax::Parameters > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())};
      yylhs.value.as < syntax::Rule > ().is_required = true;
    }
    break;

  case 30: // rule_head: "`rule`" name rule_parameters priority
                                       {
      state.diagnostics.error(yystack_[3].location, "a rule states its fidelity: write `exact`, `rounding` or `lossy` before `rule`");
    }
    break;

  case 31: // fidelity: "`exact`"
                { yylhs.value.as < Fidelity > () = Fidelity::exact; }
    break;

  case 32: // fidelity: "`rounding`"
                                                     { yylhs.value.as < Fidelity > () = Fidelity::rounding; }
    break;

  case 33: // fidelity: "`lossy`"
                                                                                          { yylhs.value.as < Fidelity > () = Fidelity::lossy; }
    break;

  case 34: // rule_parameters: %empty
                        {}
    break;

  case 35: // rule_parameters: '(' parameters ')'
                                                { yylhs.value.as < syntax::Parameters > () = YY_MOVE (yystack_[1].value.as < syntax::Parameters > ()); }
    break;

  case 36: // priority: %empty
                 {}
    break;

  case 37: // priority: "`priority`" expression
                                          { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 38: // roots: root
            { yylhs.value.as < syntax::Nodes > () = append({}, YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 39: // roots: roots ',' root
                                                      { yylhs.value.as < syntax::Nodes > () = append(YY_MOVE (yystack_[2].value.as < syntax::Nodes > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 40: // root: expression
    { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 41: // root: "`each`" expression sharing filter order
                                         { yylhs.value.as < syntax::Node > () = state.node(Form::each, yylhs.location, "", YY_MOVE (yystack_[3].value.as < syntax::Node > ()), YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[1].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 42: // root: "`each`" expression "`for`" word "`in`" expression filter
                                                  {
      yylhs.value.as < syntax::Node > () = state.node(Form::each_for, yylhs.location, "", YY_MOVE (yystack_[5].value.as < syntax::Node > ()), state.node(Form::name, yystack_[3].location, YY_MOVE (yystack_[3].value.as < std::string > ())), YY_MOVE (yystack_[0].value.as < syntax::Node > ()), YY_MOVE (yystack_[1].value.as < syntax::Node > ()));
    }
    break;

  case 43: // sharing: %empty
                {}
    break;

  case 44: // sharing: "`sharing`" expression
                                        { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 45: // filter: %empty
               {}
    break;

  case 46: // filter: "`if`" expression
                                  { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 47: // order: %empty
              {}
    break;

  case 48: // order: "`by`" expression
                                 { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 49: // guards: %empty
               {}
    break;

  case 50: // guards: "`where`" statements
                                     { yylhs.value.as < syntax::Nodes > () = YY_MOVE (yystack_[0].value.as < syntax::Nodes > ()); }
    break;

  case 51: // statements: statement
                      { yylhs.value.as < syntax::Nodes > () = append({}, YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 52: // statements: statements ',' statement
                                                                          { yylhs.value.as < syntax::Nodes > () = append(YY_MOVE (yystack_[2].value.as < syntax::Nodes > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 53: // statement: expression
           { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 54: // statement: let
                        { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 55: // let: "`let`" expression '=' expression
                                   { yylhs.value.as < syntax::Node > () = state.node(Form::let, yylhs.location, "", YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 56: // tests: %empty
              {}
    break;

  case 57: // tests: tests test
                              { yylhs.value.as < std::vector<syntax::Test> > () = append(YY_MOVE (yystack_[1].value.as < std::vector<syntax::Test> > ()), YY_MOVE (yystack_[0].value.as < syntax::Test > ())); }
    break;

  case 58: // tests: tests broken_test
                                                                           { yylhs.value.as < std::vector<syntax::Test> > () = YY_MOVE (yystack_[1].value.as < std::vector<syntax::Test> > ()); }
    break;

  case 59: // test: "`test`" '(' arguments ')' statements "`=>`" statements test_options ';'
                                                                          { yylhs.value.as < syntax::Test > () = {yylhs.location, YY_MOVE (yystack_[6].value.as < syntax::Nodes > ()), YY_MOVE (yystack_[4].value.as < syntax::Nodes > ()), YY_MOVE (yystack_[2].value.as < syntax::Nodes > ()), YY_MOVE (yystack_[1].value.as < syntax::Nodes > ())}; }
    break;

  case 60: // test: "`test`" '(' arguments ')' statements "`unchanged`" test_options ';'
                                                                 { yylhs.value.as < syntax::Test > () = {yylhs.location, YY_MOVE (yystack_[5].value.as < syntax::Nodes > ()), YY_MOVE (yystack_[3].value.as < syntax::Nodes > ()), {}, YY_MOVE (yystack_[1].value.as < syntax::Nodes > ())}; }
    break;

  case 62: // test_options: %empty
                     {}
    break;

  case 63: // test_options: "`with`" some_arguments
                                              { yylhs.value.as < syntax::Nodes > () = YY_MOVE (yystack_[0].value.as < syntax::Nodes > ()); }
    break;

  case 64: // placement_head: fidelity "`placement`" name rule_parameters
                                            {
      yylhs.value.as < syntax::Rule > () = {state.item(yylhs.location, YY_MOVE (yystack_[1].value.as < syntax::Name > ())), YY_MOVE (yystack_[3].value.as < Fidelity > ()), YY_MOVE (yystack_[0].value.as < syntax::Parameters > ())};
      yylhs.value.as < syntax::Rule > ().strategy = Strategy::placement;
    }
    break;

  case 65: // placement_head: "`required`" fidelity "`placement`" name rule_parameters
                                                     {
      yylhs.value.as < syntax::Rule > () = {state.item(yylhs.location, YY_MOVE (yystack_[1].value.as < syntax::Name > ())), YY_MOVE (yystack_[3].value.as < Fidelity > ()), YY_MOVE (yystack_[0].value.as < syntax::Parameters > ())};
      yylhs.value.as < syntax::Rule > ().strategy = Strategy::placement, yylhs.value.as < syntax::Rule > ().is_required = true;
    }
    break;

  case 66: // placement_head: "`placement`" name rule_parameters
                                   {
      state.diagnostics.error(yystack_[2].location, "a placement states its fidelity: write `exact`, `rounding` or `lossy` before `placement`");
    }
    break;

  case 67: // lines: placement_head '{'
                       { yylhs.value.as < syntax::Rule > () = YY_MOVE (yystack_[1].value.as < syntax::Rule > ()); }
    break;

  case 68: // lines: "`partition`" name rule_parameters '{'
                                       {
      yylhs.value.as < syntax::Rule > () = {state.item(yylhs.location, YY_MOVE (yystack_[2].value.as < syntax::Name > ())), Fidelity::exact, YY_MOVE (yystack_[1].value.as < syntax::Parameters > ())};
      yylhs.value.as < syntax::Rule > ().strategy = Strategy::partition;
    }
    break;

  case 69: // lines: lines "a name" expression guards outcome ';'
                                             { yylhs.value.as < syntax::Rule > () = YY_MOVE (yystack_[5].value.as < syntax::Rule > ()); yylhs.value.as < syntax::Rule > ().lines.push_back({state.item(yystack_[4].location, {YY_MOVE (yystack_[4].value.as < std::string > ()), yystack_[4].location}), {YY_MOVE (yystack_[3].value.as < syntax::Node > ()), YY_MOVE (yystack_[2].value.as < syntax::Nodes > ()), YY_MOVE (yystack_[1].value.as < syntax::Nodes > ())}}); }
    break;

  case 70: // lines: lines "a name" expression '=' statements ';'
                                             { yylhs.value.as < syntax::Rule > () = YY_MOVE (yystack_[5].value.as < syntax::Rule > ()); yylhs.value.as < syntax::Rule > ().conversions.push_back({{YY_MOVE (yystack_[4].value.as < std::string > ()), yystack_[4].location}, YY_MOVE (yystack_[3].value.as < syntax::Node > ()), YY_MOVE (yystack_[1].value.as < syntax::Nodes > ())}); }
    break;

  case 71: // lines: lines "`for`" name "`in`" expression "`around`" expression guards ';'
                                                              { yylhs.value.as < syntax::Rule > () = YY_MOVE (yystack_[8].value.as < syntax::Rule > ()); yylhs.value.as < syntax::Rule > ().seeds.push_back({{YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[1].value.as < syntax::Nodes > ()), append({}, YY_MOVE (yystack_[4].value.as < syntax::Node > ()))}, YY_MOVE (yystack_[6].value.as < syntax::Name > ())}); }
    break;

  case 72: // lines: lines test
               { yylhs.value.as < syntax::Rule > () = YY_MOVE (yystack_[1].value.as < syntax::Rule > ()); yylhs.value.as < syntax::Rule > ().tests.push_back(YY_MOVE (yystack_[0].value.as < syntax::Test > ())); }
    break;

  case 73: // lines: lines error ';'
                    { yylhs.value.as < syntax::Rule > () = YY_MOVE (yystack_[2].value.as < syntax::Rule > ()); }
    break;

  case 74: // outcome: %empty
                {}
    break;

  case 75: // outcome: "`=>`" statements
                                        { yylhs.value.as < syntax::Nodes > () = YY_MOVE (yystack_[0].value.as < syntax::Nodes > ()); }
    break;

  case 76: // signature: "`fn`" name '(' parameters ')' "`->`" maybe_optional
                                                           { yylhs.value.as < syntax::Function > () = {state.item(yylhs.location, YY_MOVE (yystack_[5].value.as < syntax::Name > ())), Origin::rules, YY_MOVE (yystack_[3].value.as < syntax::Parameters > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())}; }
    break;

  case 77: // parameters: %empty
                   {}
    break;

  case 78: // parameters: some_parameters
                        { yylhs.value.as < syntax::Parameters > () = YY_MOVE (yystack_[0].value.as < syntax::Parameters > ()); }
    break;

  case 79: // parameters: some_parameters ','
                                                              { yylhs.value.as < syntax::Parameters > () = YY_MOVE (yystack_[1].value.as < syntax::Parameters > ()); }
    break;

  case 80: // some_parameters: parameter
                           { yylhs.value.as < syntax::Parameters > () = append({}, YY_MOVE (yystack_[0].value.as < syntax::Parameter > ())); }
    break;

  case 81: // some_parameters: some_parameters ',' parameter
                                                                                    { yylhs.value.as < syntax::Parameters > () = append(YY_MOVE (yystack_[2].value.as < syntax::Parameters > ()), YY_MOVE (yystack_[0].value.as < syntax::Parameter > ())); }
    break;

  case 82: // parameter: label arity ':' maybe_optional fallback
                                                   { yylhs.value.as < syntax::Parameter > () = {{YY_MOVE (yystack_[4].value.as < std::string > ()), yystack_[4].location}, YY_MOVE (yystack_[3].value.as < syntax::Form > ()), YY_MOVE (yystack_[1].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())}; }
    break;

  case 83: // arity: %empty
              { yylhs.value.as < syntax::Form > () = Form::absent; }
    break;

  case 84: // arity: '?'
                                           { yylhs.value.as < syntax::Form > () = Form::optional; }
    break;

  case 85: // arity: "`...`"
                                                                             { yylhs.value.as < syntax::Form > () = Form::spread; }
    break;

  case 86: // fallback: %empty
                 {}
    break;

  case 87: // fallback: '=' expression
                                     { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 88: // fact: "`fact`" name '(' parameters ')' "`->`" expression
                                                    { yylhs.value.as < syntax::Function > () = {state.item(yylhs.location, YY_MOVE (yystack_[5].value.as < syntax::Name > ())), Origin::fact, YY_MOVE (yystack_[3].value.as < syntax::Parameters > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())}; }
    break;

  case 89: // cases: %empty
           {}
    break;

  case 90: // cases: cases expression guards "`=>`" statements ';'
                                                   { yylhs.value.as < std::vector<syntax::Case> > () = append(YY_MOVE (yystack_[5].value.as < std::vector<syntax::Case> > ()), {YY_MOVE (yystack_[4].value.as < syntax::Node > ()), YY_MOVE (yystack_[3].value.as < syntax::Nodes > ()), YY_MOVE (yystack_[1].value.as < syntax::Nodes > ())}); }
    break;

  case 91: // cases: cases error ';'
                    { yylhs.value.as < std::vector<syntax::Case> > () = YY_MOVE (yystack_[2].value.as < std::vector<syntax::Case> > ()); }
    break;

  case 92: // target: "`target`" name '{'
                    { yylhs.value.as < syntax::Target > () = {state.item(yylhs.location, YY_MOVE (yystack_[1].value.as < syntax::Name > ()))}; }
    break;

  case 93: // target: target name ';'
                    { yylhs.value.as < syntax::Target > () = YY_MOVE (yystack_[2].value.as < syntax::Target > ()); yylhs.value.as < syntax::Target > ().included.push_back(YY_MOVE (yystack_[1].value.as < syntax::Name > ())); }
    break;

  case 94: // target: target name expression guards outcome ';'
                                              { yylhs.value.as < syntax::Target > () = YY_MOVE (yystack_[5].value.as < syntax::Target > ()); yylhs.value.as < syntax::Target > ().claims.push_back({state.item(yystack_[4].location, YY_MOVE (yystack_[4].value.as < syntax::Name > ())), {YY_MOVE (yystack_[3].value.as < syntax::Node > ()), YY_MOVE (yystack_[2].value.as < syntax::Nodes > ()), YY_MOVE (yystack_[1].value.as < syntax::Nodes > ())}}); }
    break;

  case 95: // target: target error ';'
                     { yylhs.value.as < syntax::Target > () = YY_MOVE (yystack_[2].value.as < syntax::Target > ()); }
    break;

  case 96: // dialect: "`dialect`" name options '{'
                             { yylhs.value.as < syntax::Dialect > () = {state.item(yylhs.location, YY_MOVE (yystack_[2].value.as < syntax::Name > ())), YY_MOVE (yystack_[1].value.as < syntax::Nodes > ())}; }
    break;

  case 97: // dialect: dialect "`trait`" name ';'
                           { yylhs.value.as < syntax::Dialect > () = YY_MOVE (yystack_[3].value.as < syntax::Dialect > ()); yylhs.value.as < syntax::Dialect > ().traits.push_back(YY_MOVE (yystack_[1].value.as < syntax::Name > ())); }
    break;

  case 98: // dialect: dialect let ';'
                    { yylhs.value.as < syntax::Dialect > () = YY_MOVE (yystack_[2].value.as < syntax::Dialect > ()); yylhs.value.as < syntax::Dialect > ().lets.push_back(YY_MOVE (yystack_[1].value.as < syntax::Node > ())); }
    break;

  case 99: // dialect: dialect "`op`" label since '(' parameters ')' results block
                                                            {
      yylhs.value.as < syntax::Dialect > () = YY_MOVE (yystack_[8].value.as < syntax::Dialect > ());
      yylhs.value.as < syntax::Dialect > ().operators.push_back({state.item(yystack_[7].location, {YY_MOVE (yystack_[6].value.as < std::string > ()), yystack_[6].location}), YY_MOVE (yystack_[5].value.as < syntax::Node > ()), YY_MOVE (yystack_[3].value.as < syntax::Parameters > ()), YY_MOVE (yystack_[1].value.as < syntax::Parameters > ()), YY_MOVE (yystack_[0].value.as < std::vector<syntax::Clause> > ())});
    }
    break;

  case 100: // dialect: dialect "`extend`" names since before block
                                            { yylhs.value.as < syntax::Dialect > () = YY_MOVE (yystack_[5].value.as < syntax::Dialect > ()); yylhs.value.as < syntax::Dialect > ().extensions.push_back({YY_MOVE (yystack_[3].value.as < std::vector<syntax::Name> > ()), YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[1].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < std::vector<syntax::Clause> > ())}); }
    break;

  case 101: // dialect: dialect error block
                        { yylhs.value.as < syntax::Dialect > () = YY_MOVE (yystack_[2].value.as < syntax::Dialect > ()); }
    break;

  case 102: // options: %empty
                {}
    break;

  case 103: // options: '(' arguments ')'
                                       { yylhs.value.as < syntax::Nodes > () = YY_MOVE (yystack_[1].value.as < syntax::Nodes > ()); }
    break;

  case 104: // names: name
            { yylhs.value.as < std::vector<syntax::Name> > () = append({}, YY_MOVE (yystack_[0].value.as < syntax::Name > ())); }
    break;

  case 105: // names: names ',' name
                                                      { yylhs.value.as < std::vector<syntax::Name> > () = append(YY_MOVE (yystack_[2].value.as < std::vector<syntax::Name> > ()), YY_MOVE (yystack_[0].value.as < syntax::Name > ())); }
    break;

  case 106: // since: %empty
              {}
    break;

  case 107: // since: "`since`" integer
                                 { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 108: // before: %empty
               {}
    break;

  case 109: // before: "`before`" integer
                                   { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 110: // results: %empty
                {}
    break;

  case 111: // results: "`->`" '(' parameters ')'
                                              { yylhs.value.as < syntax::Parameters > () = YY_MOVE (yystack_[1].value.as < syntax::Parameters > ()); }
    break;

  case 112: // block: ';'
           {}
    break;

  case 113: // block: '{' clauses '}'
                                { yylhs.value.as < std::vector<syntax::Clause> > () = YY_MOVE (yystack_[1].value.as < std::vector<syntax::Clause> > ()); }
    break;

  case 114: // clauses: %empty
                {}
    break;

  case 115: // clauses: clauses clause ';'
                                        { yylhs.value.as < std::vector<syntax::Clause> > () = append(YY_MOVE (yystack_[2].value.as < std::vector<syntax::Clause> > ()), YY_MOVE (yystack_[1].value.as < syntax::Clause > ())); }
    break;

  case 116: // clause: expression
               { yylhs.value.as < syntax::Clause > () = {Verb::state, YY_MOVE (yystack_[0].value.as < syntax::Node > ())}; }
    break;

  case 117: // clause: expression '=' expression
                              { yylhs.value.as < syntax::Clause > () = {Verb::assign, YY_MOVE (yystack_[2].value.as < syntax::Node > ()), append({}, YY_MOVE (yystack_[0].value.as < syntax::Node > ()))}; }
    break;

  case 118: // clause: expression "`if`" expression
                             { yylhs.value.as < syntax::Clause > () = {Verb::condition, YY_MOVE (yystack_[2].value.as < syntax::Node > ()), append({}, YY_MOVE (yystack_[0].value.as < syntax::Node > ()))}; }
    break;

  case 119: // clause: expression "`as`" word
                       { yylhs.value.as < syntax::Clause > () = {Verb::rename, YY_MOVE (yystack_[2].value.as < syntax::Node > ()), append({}, state.node(Form::name, yystack_[0].location, YY_MOVE (yystack_[0].value.as < std::string > ())))}; }
    break;

  case 120: // clause: "`=>`" statements
                       { yylhs.value.as < syntax::Clause > () = {Verb::body, {.span = yystack_[1].location}, YY_MOVE (yystack_[0].value.as < syntax::Nodes > ())}; }
    break;

  case 121: // clause: error
          {}
    break;

  case 122: // expression: word
         { yylhs.value.as < syntax::Node > () = state.node(Form::name, yylhs.location, YY_MOVE (yystack_[0].value.as < std::string > ())); }
    break;

  case 123: // expression: integer
    { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 124: // expression: "a number"
         { yylhs.value.as < syntax::Node > () = state.node(Form::real, yylhs.location, YY_MOVE (yystack_[0].value.as < std::string > ())); }
    break;

  case 125: // expression: "a string"
           { yylhs.value.as < syntax::Node > () = state.node(Form::string, yylhs.location, YY_MOVE (yystack_[0].value.as < std::string > ())); }
    break;

  case 126: // expression: '$' word
             { yylhs.value.as < syntax::Node > () = state.node(Form::any_operator, yylhs.location, YY_MOVE (yystack_[0].value.as < std::string > ())); }
    break;

  case 127: // expression: '{' choices '}'
                    { yylhs.value.as < syntax::Node > () = state.node(Form::operators, yylhs.location, "", YY_MOVE (yystack_[1].value.as < syntax::Nodes > ())); }
    break;

  case 128: // expression: '(' arguments ')'
                      {
      syntax::Nodes items = YY_MOVE (yystack_[1].value.as < syntax::Nodes > ());
      const bool groups = items.size() == 1 && items[0].form < Form::optional;
      yylhs.value.as < syntax::Node > () = groups ? std::move(items[0]) : state.node(Form::tuple, yylhs.location, "", std::move(items));
    }
    break;

  case 129: // expression: '[' arguments ']'
                      { yylhs.value.as < syntax::Node > () = state.node(Form::list, yylhs.location, "", YY_MOVE (yystack_[1].value.as < syntax::Nodes > ())); }
    break;

  case 130: // expression: '[' expression "`for`" names "`in`" expressions filter ']'
                                                       {
      syntax::Nodes variables;
      for (syntax::Name& name : YY_MOVE (yystack_[4].value.as < std::vector<syntax::Name> > ())) variables.push_back(state.node(Form::name, name.span, std::move(name.text)));
      yylhs.value.as < syntax::Node > () = state.node(Form::comprehension, yylhs.location, "", YY_MOVE (yystack_[6].value.as < syntax::Node > ()), state.node(Form::tuple, yystack_[4].location, "", std::move(variables)),
                      state.node(Form::tuple, yystack_[2].location, "", YY_MOVE (yystack_[2].value.as < syntax::Nodes > ())), YY_MOVE (yystack_[1].value.as < syntax::Node > ()));
    }
    break;

  case 131: // expression: expression '(' arguments ')'
                                 { yylhs.value.as < syntax::Node > () = state.node(Form::call, yylhs.location, "", prepend(YY_MOVE (yystack_[3].value.as < syntax::Node > ()), YY_MOVE (yystack_[1].value.as < syntax::Nodes > ()))); }
    break;

  case 132: // expression: expression '[' arguments ']'
                                 { yylhs.value.as < syntax::Node > () = state.node(Form::index, yylhs.location, "", prepend(YY_MOVE (yystack_[3].value.as < syntax::Node > ()), YY_MOVE (yystack_[1].value.as < syntax::Nodes > ()))); }
    break;

  case 133: // expression: expression '.' label
                         { yylhs.value.as < syntax::Node > () = state.node(Form::member, yylhs.location, YY_MOVE (yystack_[0].value.as < std::string > ()), YY_MOVE (yystack_[2].value.as < syntax::Node > ())); }
    break;

  case 134: // expression: '-' expression
                                { yylhs.value.as < syntax::Node > () = state.node(Form::unary, yylhs.location, "-", YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 135: // expression: '!' expression
                                { yylhs.value.as < syntax::Node > () = state.node(Form::unary, yylhs.location, "!", YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 136: // expression: '~' expression
                                { yylhs.value.as < syntax::Node > () = state.node(Form::unary, yylhs.location, "~", YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 137: // expression: "`const`" expression
                                  { yylhs.value.as < syntax::Node > () = state.node(Form::unary, yylhs.location, "const", YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 138: // expression: "`sole`" expression
                                 { yylhs.value.as < syntax::Node > () = state.node(Form::unary, yylhs.location, "sole", YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 139: // expression: expression '*' expression
                              { yylhs.value.as < syntax::Node > () = state.node(Form::binary, yylhs.location, "*", YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 140: // expression: expression '/' expression
                              { yylhs.value.as < syntax::Node > () = state.node(Form::binary, yylhs.location, "/", YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 141: // expression: expression '%' expression
                              { yylhs.value.as < syntax::Node > () = state.node(Form::binary, yylhs.location, "%", YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 142: // expression: expression '+' expression
                              { yylhs.value.as < syntax::Node > () = state.node(Form::binary, yylhs.location, "+", YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 143: // expression: expression '-' expression
                              { yylhs.value.as < syntax::Node > () = state.node(Form::binary, yylhs.location, "-", YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 144: // expression: expression "`is`" expression
                             { yylhs.value.as < syntax::Node > () = state.node(Form::binary, yylhs.location, "is", YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 145: // expression: expression '|' expression
                              { yylhs.value.as < syntax::Node > () = state.node(Form::binary, yylhs.location, "|", YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 146: // expression: expression "a comparison" expression
                                     { yylhs.value.as < syntax::Node > () = state.node(Form::binary, yylhs.location, YY_MOVE (yystack_[1].value.as < std::string > ()), YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 147: // expression: expression "`in`" expression
                             { yylhs.value.as < syntax::Node > () = state.node(Form::binary, yylhs.location, "in", YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 148: // expression: expression "`&&`" expression
                              { yylhs.value.as < syntax::Node > () = state.node(Form::binary, yylhs.location, "&&", YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 149: // expression: expression "`||`" expression
                             { yylhs.value.as < syntax::Node > () = state.node(Form::binary, yylhs.location, "||", YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 150: // expression: expression '?' expression ':' expression
                                             { yylhs.value.as < syntax::Node > () = state.node(Form::conditional, yylhs.location, "", YY_MOVE (yystack_[4].value.as < syntax::Node > ()), YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 151: // expression: expression '@' expression
                              { yylhs.value.as < syntax::Node > () = state.node(Form::binary, yylhs.location, "@", YY_MOVE (yystack_[2].value.as < syntax::Node > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 152: // integer: "an integer"
                 { yylhs.value.as < syntax::Node > () = state.node(Form::integer, yylhs.location, YY_MOVE (yystack_[0].value.as < std::string > ())); }
    break;

  case 153: // expressions: expression
                        { yylhs.value.as < syntax::Nodes > () = append({}, YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 154: // expressions: expressions ',' expression
                                                                              { yylhs.value.as < syntax::Nodes > () = append(YY_MOVE (yystack_[2].value.as < syntax::Nodes > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 155: // choices: word
         { yylhs.value.as < syntax::Nodes > () = append({}, state.node(Form::name, yystack_[0].location, YY_MOVE (yystack_[0].value.as < std::string > ()))); }
    break;

  case 156: // choices: choices '.' word
                     { yylhs.value.as < syntax::Nodes > () = YY_MOVE (yystack_[2].value.as < syntax::Nodes > ()); yylhs.value.as < syntax::Nodes > ().back() = state.node(Form::member, {yylhs.value.as < syntax::Nodes > ().back().span.begin, yystack_[0].location.end}, YY_MOVE (yystack_[0].value.as < std::string > ()), yylhs.value.as < syntax::Nodes > ().back()); }
    break;

  case 157: // choices: choices '|' word
                     { yylhs.value.as < syntax::Nodes > () = append(YY_MOVE (yystack_[2].value.as < syntax::Nodes > ()), state.node(Form::name, yystack_[0].location, YY_MOVE (yystack_[0].value.as < std::string > ()))); }
    break;

  case 158: // arguments: %empty
                  {}
    break;

  case 159: // arguments: some_arguments
                       { yylhs.value.as < syntax::Nodes > () = YY_MOVE (yystack_[0].value.as < syntax::Nodes > ()); }
    break;

  case 160: // arguments: some_arguments ','
                                                           { yylhs.value.as < syntax::Nodes > () = YY_MOVE (yystack_[1].value.as < syntax::Nodes > ()); }
    break;

  case 161: // some_arguments: argument
                         { yylhs.value.as < syntax::Nodes > () = append({}, YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 162: // some_arguments: some_arguments ',' argument
                                                                                { yylhs.value.as < syntax::Nodes > () = append(YY_MOVE (yystack_[2].value.as < syntax::Nodes > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 163: // argument: maybe_optional
    { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 164: // argument: expression "`...`"
                      { yylhs.value.as < syntax::Node > () = state.node(Form::spread, yylhs.location, "", YY_MOVE (yystack_[1].value.as < syntax::Node > ())); }
    break;

  case 165: // argument: label ':' maybe_optional
                             { yylhs.value.as < syntax::Node > () = state.node(Form::labelled, yylhs.location, YY_MOVE (yystack_[2].value.as < std::string > ()), YY_MOVE (yystack_[0].value.as < syntax::Node > ())); }
    break;

  case 166: // argument: label ':' '(' arguments ')' "`=>`" expression
                                                   {
      yylhs.value.as < syntax::Node > () = state.node(Form::labelled, yylhs.location, YY_MOVE (yystack_[6].value.as < std::string > ()), state.node(Form::subgraph, {yystack_[4].location.begin, yystack_[0].location.end}, "", prepend(YY_MOVE (yystack_[0].value.as < syntax::Node > ()), YY_MOVE (yystack_[3].value.as < syntax::Nodes > ()))));
    }
    break;

  case 167: // argument: "`..`"
         { yylhs.value.as < syntax::Node > () = state.node(Form::rest, yylhs.location); }
    break;

  case 168: // argument: "`..`" word
              { yylhs.value.as < syntax::Node > () = state.node(Form::rest, yylhs.location, YY_MOVE (yystack_[0].value.as < std::string > ())); }
    break;

  case 169: // maybe_optional: expression
                { yylhs.value.as < syntax::Node > () = YY_MOVE (yystack_[0].value.as < syntax::Node > ()); }
    break;

  case 170: // maybe_optional: expression '?'
                                            { yylhs.value.as < syntax::Node > () = state.node(Form::optional, yylhs.location, "", YY_MOVE (yystack_[1].value.as < syntax::Node > ())); }
    break;

  case 171: // name: word
           { yylhs.value.as < syntax::Name > () = {YY_MOVE (yystack_[0].value.as < std::string > ()), yystack_[0].location}; }
    break;

  case 172: // word: "a name"
    { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 173: // word: "`as`"
           { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 174: // word: "`before`"
                { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 175: // word: "`builtin`"
                         { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 176: // word: "`by`"
                                   { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 177: // word: "`dialect`"
                                        { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 178: // word: "`exact`"
                                                  { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 179: // word: "`extend`"
                                                          { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 180: // word: "`extern`"
                                                                   { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 181: // word: "`fact`"
                                                                            { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 182: // word: "`fn`"
                                                                                   { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 183: // word: "`fragile`"
                                                                                        { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 184: // word: "`lossy`"
                                                                                                  { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 185: // word: "`op`"
                                                                                                          { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 186: // word: "`pattern`"
                                                                                                               { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 187: // word: "`pipeline`"
    { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 188: // word: "`priority`"
               { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 189: // word: "`required`"
                          { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 190: // word: "`rounding`"
                                     { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 191: // word: "`rule`"
                                                { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 192: // word: "`set`"
                                                       { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 193: // word: "`sharing`"
                                                             { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 194: // word: "`since`"
                                                                       { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 195: // word: "`target`"
                                                                               { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 196: // word: "`test`"
                                                                                        { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 197: // word: "`trait`"
                                                                                               { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 198: // word: "`unchanged`"
                                                                                                       { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 199: // word: "`use`"
                                                                                                                   { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 200: // word: "`with`"
    { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 201: // word: "`around`"
           { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 202: // word: "`partition`"
                    { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 203: // word: "`placement`"
                                { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 204: // label: word
    { yylhs.value.as < std::string > () = YY_MOVE (yystack_[0].value.as < std::string > ()); }
    break;

  case 205: // label: "`const`"
          { yylhs.value.as < std::string > () = "const"; }
    break;

  case 206: // label: "`each`"
                                   { yylhs.value.as < std::string > () = "each"; }
    break;

  case 207: // label: "`for`"
                                                          { yylhs.value.as < std::string > () = "for"; }
    break;

  case 208: // label: "`if`"
                                                                               { yylhs.value.as < std::string > () = "if"; }
    break;

  case 209: // label: "`in`"
                                                                                                   { yylhs.value.as < std::string > () = "in"; }
    break;

  case 210: // label: "`is`"
       { yylhs.value.as < std::string > () = "is"; }
    break;

  case 211: // label: "`let`"
                            { yylhs.value.as < std::string > () = "let"; }
    break;

  case 212: // label: "`sole`"
                                                   { yylhs.value.as < std::string > () = "sole"; }
    break;

  case 213: // label: "`where`"
                                                                            { yylhs.value.as < std::string > () = "where"; }
    break;



            default:
              break;
            }
        }
#if YY_EXCEPTIONS
      catch (const syntax_error& yyexc)
        {
          YYCDEBUG << "Caught exception: " << yyexc.what() << '\n';
          error (yyexc);
          YYERROR;
        }
#endif // YY_EXCEPTIONS
      YY_SYMBOL_PRINT ("-> $$ =", yylhs);
      yypop_ (yylen);
      yylen = 0;

      // Shift the result of the reduction.
      yypush_ (YY_NULLPTR, YY_MOVE (yylhs));
    }
    goto yynewstate;


  /*--------------------------------------.
  | yyerrlab -- here on detecting error.  |
  `--------------------------------------*/
  yyerrlab:
    // If not already recovering from an error, report this error.
    if (!yyerrstatus_)
      {
        ++yynerrs_;
        context yyctx (*this, yyla);
        report_syntax_error (yyctx);
      }


    yyerror_range[1].location = yyla.location;
    if (yyerrstatus_ == 3)
      {
        /* If just tried and failed to reuse lookahead token after an
           error, discard it.  */

        // Return failure if at end of input.
        if (yyla.kind () == symbol_kind::S_YYEOF)
          YYABORT;
        else if (!yyla.empty ())
          {
            yy_destroy_ ("Error: discarding", yyla);
            yyla.clear ();
          }
      }

    // Else will try to reuse lookahead token after shifting the error token.
    goto yyerrlab1;


  /*---------------------------------------------------.
  | yyerrorlab -- error raised explicitly by YYERROR.  |
  `---------------------------------------------------*/
  yyerrorlab:
    /* Pacify compilers when the user code never invokes YYERROR and
       the label yyerrorlab therefore never appears in user code.  */
    if (false)
      YYERROR;

    /* Do not reclaim the symbols of the rule whose action triggered
       this YYERROR.  */
    yypop_ (yylen);
    yylen = 0;
    YY_STACK_PRINT ();
    goto yyerrlab1;


  /*-------------------------------------------------------------.
  | yyerrlab1 -- common code for both syntax error and YYERROR.  |
  `-------------------------------------------------------------*/
  yyerrlab1:
    yyerrstatus_ = 3;   // Each real token shifted decrements this.
    // Pop stack until we find a state that shifts the error token.
    for (;;)
      {
        yyn = yypact_[+yystack_[0].state];
        if (!yy_pact_value_is_default_ (yyn))
          {
            yyn += symbol_kind::S_YYerror;
            if (0 <= yyn && yyn <= yylast_
                && yycheck_[yyn] == symbol_kind::S_YYerror)
              {
                yyn = yytable_[yyn];
                if (0 < yyn)
                  break;
              }
          }

        // Pop the current state because it cannot handle the error token.
        if (yystack_.size () == 1)
          YYABORT;

        yyerror_range[1].location = yystack_[0].location;
        yy_destroy_ ("Error: popping", yystack_[0]);
        yypop_ ();
        YY_STACK_PRINT ();
      }
    {
      stack_symbol_type error_token;

      yyerror_range[2].location = yyla.location;
      YYLLOC_DEFAULT (error_token.location, yyerror_range, 2);

      // Shift the error token.
      yy_lac_discard_ ("error recovery");
      error_token.state = state_type (yyn);
      yypush_ ("Shifting", YY_MOVE (error_token));
    }
    goto yynewstate;


  /*-------------------------------------.
  | yyacceptlab -- YYACCEPT comes here.  |
  `-------------------------------------*/
  yyacceptlab:
    yyresult = 0;
    goto yyreturn;


  /*-----------------------------------.
  | yyabortlab -- YYABORT comes here.  |
  `-----------------------------------*/
  yyabortlab:
    yyresult = 1;
    goto yyreturn;


  /*-----------------------------------------------------.
  | yyreturn -- parsing is finished, return the result.  |
  `-----------------------------------------------------*/
  yyreturn:
    if (!yyla.empty ())
      yy_destroy_ ("Cleanup: discarding lookahead", yyla);

    /* Do not reclaim the symbols of the rule whose action triggered
       this YYABORT or YYACCEPT.  */
    yypop_ (yylen);
    YY_STACK_PRINT ();
    while (1 < yystack_.size ())
      {
        yy_destroy_ ("Cleanup: popping", yystack_[0]);
        yypop_ ();
      }

    return yyresult;
  }
#if YY_EXCEPTIONS
    catch (...)
      {
        YYCDEBUG << "Exception caught: cleaning lookahead and stack\n";
        // Do not try to display the values of the reclaimed symbols,
        // as their printers might throw an exception.
        if (!yyla.empty ())
          yy_destroy_ (YY_NULLPTR, yyla);

        while (1 < yystack_.size ())
          {
            yy_destroy_ (YY_NULLPTR, yystack_[0]);
            yypop_ ();
          }
        throw;
      }
#endif // YY_EXCEPTIONS
  }

  void
  Parser::error (const syntax_error& yyexc)
  {
    error (yyexc.location, yyexc.what ());
  }

  const char *
  Parser::symbol_name (symbol_kind_type yysymbol)
  {
    static const char *const yy_sname[] =
    {
    "the end of the file", "error", "invalid token", "a name", "an integer",
  "a number", "a string", "a comparison", "`=>`", "`->`", "`...`", "`..`",
  "`&&`", "`||`", "`const`", "`each`", "`for`", "`if`", "`in`", "`is`",
  "`let`", "`sole`", "`where`", "`around`", "`partition`", "`placement`",
  "`as`", "`before`", "`builtin`", "`by`", "`dialect`", "`exact`",
  "`extend`", "`extern`", "`fact`", "`fn`", "`fragile`", "`lossy`", "`op`",
  "`pattern`", "`pipeline`", "`priority`", "`required`", "`rounding`",
  "`rule`", "`set`", "`sharing`", "`since`", "`target`", "`test`",
  "`trait`", "`unchanged`", "`use`", "`with`", "'@'", "'?'", "':'", "'|'",
  "'+'", "'-'", "'*'", "'/'", "'%'", "PREFIX", "'('", "'['", "'.'", "';'",
  "'{'", "'}'", "')'", "'='", "','", "'$'", "']'", "'!'", "'~'", "$accept",
  "file", "item", "path", "members", "rule_head", "fidelity",
  "rule_parameters", "priority", "roots", "root", "sharing", "filter",
  "order", "guards", "statements", "statement", "let", "tests", "test",
  "broken_test", "test_options", "placement_head", "lines", "outcome",
  "signature", "parameters", "some_parameters", "parameter", "arity",
  "fallback", "fact", "cases", "target", "dialect", "options", "names",
  "since", "before", "results", "block", "clauses", "clause", "expression",
  "integer", "expressions", "choices", "arguments", "some_arguments",
  "argument", "maybe_optional", "name", "word", "label", YY_NULLPTR
    };
    return yy_sname[yysymbol];
  }



  // Parser::context.
  Parser::context::context (const Parser& yyparser, const symbol_type& yyla)
    : yyparser_ (yyparser)
    , yyla_ (yyla)
  {}

  int
  Parser::context::expected_tokens (symbol_kind_type yyarg[], int yyargn) const
  {
    // Actual number of expected tokens
    int yycount = 0;

#if YYDEBUG
    // Execute LAC once. We don't care if it is successful, we
    // only do it for the sake of debugging output.
    if (!yyparser_.yy_lac_established_)
      yyparser_.yy_lac_check_ (yyla_.kind ());
#endif

    for (int yyx = 0; yyx < YYNTOKENS; ++yyx)
      {
        symbol_kind_type yysym = YY_CAST (symbol_kind_type, yyx);
        if (yysym != symbol_kind::S_YYerror
            && yysym != symbol_kind::S_YYUNDEF
            && yyparser_.yy_lac_check_ (yysym))
          {
            if (!yyarg)
              ++yycount;
            else if (yycount == yyargn)
              return 0;
            else
              yyarg[yycount++] = yysym;
          }
      }
    if (yyarg && yycount == 0 && 0 < yyargn)
      yyarg[0] = symbol_kind::S_YYEMPTY;
    return yycount;
  }




  bool
  Parser::yy_lac_check_ (symbol_kind_type yytoken) const
  {
    // Logically, the yylac_stack's lifetime is confined to this function.
    // Clear it, to get rid of potential left-overs from previous call.
    yylac_stack_.clear ();
    // Reduce until we encounter a shift and thereby accept the token.
#if YYDEBUG
    YYCDEBUG << "LAC: checking lookahead " << symbol_name (yytoken) << ':';
#endif
    std::ptrdiff_t lac_top = 0;
    while (true)
      {
        state_type top_state = (yylac_stack_.empty ()
                                ? yystack_[lac_top].state
                                : yylac_stack_.back ());
        int yyrule = yypact_[+top_state];
        if (yy_pact_value_is_default_ (yyrule)
            || (yyrule += yytoken) < 0 || yylast_ < yyrule
            || yycheck_[yyrule] != yytoken)
          {
            // Use the default action.
            yyrule = yydefact_[+top_state];
            if (yyrule == 0)
              {
                YYCDEBUG << " Err\n";
                return false;
              }
          }
        else
          {
            // Use the action from yytable.
            yyrule = yytable_[yyrule];
            if (yy_table_value_is_error_ (yyrule))
              {
                YYCDEBUG << " Err\n";
                return false;
              }
            if (0 < yyrule)
              {
                YYCDEBUG << " S" << yyrule << '\n';
                return true;
              }
            yyrule = -yyrule;
          }
        // By now we know we have to simulate a reduce.
        YYCDEBUG << " R" << yyrule - 1;
        // Pop the corresponding number of values from the stack.
        {
          std::ptrdiff_t yylen = yyr2_[yyrule];
          // First pop from the LAC stack as many tokens as possible.
          std::ptrdiff_t lac_size = std::ptrdiff_t (yylac_stack_.size ());
          if (yylen < lac_size)
            {
              yylac_stack_.resize (std::size_t (lac_size - yylen));
              yylen = 0;
            }
          else if (lac_size)
            {
              yylac_stack_.clear ();
              yylen -= lac_size;
            }
          // Only afterwards look at the main stack.
          // We simulate popping elements by incrementing lac_top.
          lac_top += yylen;
        }
        // Keep top_state in sync with the updated stack.
        top_state = (yylac_stack_.empty ()
                     ? yystack_[lac_top].state
                     : yylac_stack_.back ());
        // Push the resulting state of the reduction.
        state_type state = yy_lr_goto_state_ (top_state, yyr1_[yyrule]);
        YYCDEBUG << " G" << int (state);
        yylac_stack_.push_back (state);
      }
  }

  // Establish the initial context if no initial context currently exists.
  bool
  Parser::yy_lac_establish_ (symbol_kind_type yytoken)
  {
    /* Establish the initial context for the current lookahead if no initial
       context is currently established.

       We define a context as a snapshot of the parser stacks.  We define
       the initial context for a lookahead as the context in which the
       parser initially examines that lookahead in order to select a
       syntactic action.  Thus, if the lookahead eventually proves
       syntactically unacceptable (possibly in a later context reached via a
       series of reductions), the initial context can be used to determine
       the exact set of tokens that would be syntactically acceptable in the
       lookahead's place.  Moreover, it is the context after which any
       further semantic actions would be erroneous because they would be
       determined by a syntactically unacceptable token.

       yy_lac_establish_ should be invoked when a reduction is about to be
       performed in an inconsistent state (which, for the purposes of LAC,
       includes consistent states that don't know they're consistent because
       their default reductions have been disabled).

       For parse.lac=full, the implementation of yy_lac_establish_ is as
       follows.  If no initial context is currently established for the
       current lookahead, then check if that lookahead can eventually be
       shifted if syntactic actions continue from the current context.  */
    if (yy_lac_established_)
      return true;
    else
      {
#if YYDEBUG
        YYCDEBUG << "LAC: initial context established for "
                 << symbol_name (yytoken) << '\n';
#endif
        yy_lac_established_ = true;
        return yy_lac_check_ (yytoken);
      }
  }

  // Discard any previous initial lookahead context.
  void
  Parser::yy_lac_discard_ (const char* event)
  {
   /* Discard any previous initial lookahead context because of Event,
      which may be a lookahead change or an invalidation of the currently
      established initial context for the current lookahead.

      The most common example of a lookahead change is a shift.  An example
      of both cases is syntax error recovery.  That is, a syntax error
      occurs when the lookahead is syntactically erroneous for the
      currently established initial context, so error recovery manipulates
      the parser stacks to try to find a new initial context in which the
      current lookahead is syntactically acceptable.  If it fails to find
      such a context, it discards the lookahead.  */
    if (yy_lac_established_)
      {
        YYCDEBUG << "LAC: initial context discarded due to "
                 << event << '\n';
        yy_lac_established_ = false;
      }
  }




  const short Parser::yypact_ninf_ = -338;

  const short Parser::yytable_ninf_ = -205;

  const short
  Parser::yypact_[] =
  {
    -338,  1488,  -338,   112,  1633,  1633,    21,  1633,  -338,    21,
    1633,  1633,   976,  -338,  1633,  1633,    93,  -338,  1633,  1633,
    1633,    12,  1582,  -338,     6,    28,  -338,  -338,    37,    41,
      -8,    63,  1087,    16,  -338,  -338,  -338,  -338,  -338,  -338,
    -338,  -338,  -338,  -338,  -338,  -338,  -338,  -338,  -338,  -338,
    -338,  -338,  -338,  -338,  -338,  -338,  -338,  -338,  -338,  -338,
    -338,  -338,  -338,  -338,  -338,  -338,  -338,  -338,    48,  -338,
      48,    70,    81,    85,   101,   105,  -338,  -338,  -338,   976,
     976,   976,   748,   748,  1633,  1633,   976,   976,  1237,  -338,
    -338,   118,   108,    44,    48,   116,   119,   122,   748,   123,
      53,  -338,   617,  1633,  1633,  -338,   132,   976,  1633,   134,
    -338,  -338,   805,  -338,   805,   138,  -338,   862,    30,   976,
    1633,  1531,  1633,  -338,   145,  1531,   151,  -338,  -338,   748,
     153,  -338,  1531,  1531,   152,   152,   152,  1633,   976,  -338,
    -338,  -338,  -338,  -338,  -338,   976,  -338,  1139,   155,   150,
    -338,  -338,   170,   172,   349,   168,   117,  -338,  -338,   152,
     152,   976,   976,   976,   976,   976,   805,   976,   976,   976,
     976,   976,   976,   976,   976,   748,   748,  1531,   162,   748,
    -338,  1633,  1633,   205,  -338,  -338,  -338,   177,  -338,  1633,
    -338,   181,   976,     3,  -338,  1332,    48,    48,  -338,    89,
     231,    -7,  -338,  -338,  1332,   674,    -5,  -338,  -338,  1237,
    -338,  -338,  -338,   149,    -2,  -338,  -338,  -338,  -338,   204,
     185,  -338,   184,   183,  -338,    40,  -338,   188,  -338,   189,
     193,  -338,  -338,   976,  -338,   748,  1033,  1633,  -338,  1633,
    1633,  -338,  1411,  1421,   366,  1411,   208,   199,  1332,  1250,
     452,   131,   131,   152,   152,   152,   206,   209,  -338,  -338,
     212,  1138,    48,    48,   976,  -338,  1189,   805,  -338,  -338,
     429,   919,   270,  -338,   205,   805,   271,   976,  -338,   805,
     219,  -338,  1237,  -338,   271,   560,   976,   284,  1633,   263,
     227,  -338,  -338,  1531,  -338,  -338,   236,  -338,   289,   292,
    -338,   748,  1345,  -338,    14,  -338,  -338,   976,  -338,  -338,
     222,  -338,   235,  -338,   205,  1332,  -338,     1,    22,  1633,
     976,   291,  -338,   805,  -338,    42,   805,   242,  1263,  -338,
    -338,   302,   244,  -338,   805,  -338,   249,   287,  1332,  -338,
    -338,   284,    30,  1531,  -338,   976,   976,   976,   247,   976,
    1401,   976,  -338,  -338,   805,   265,  -338,  -338,  -338,   306,
    1332,   976,   307,    68,  -338,   199,  -338,   976,   805,  -338,
     199,  -338,   976,  1633,   976,  -338,  -338,   268,   264,  1332,
    -338,   332,  1332,    10,  1237,    31,   748,   276,   976,  1332,
     976,  -338,  -338,  1237,    92,  1332,  -338,  1332,   345,   976,
    -338,   976,   976,   281,   290,   293,   294,  -338,  1319,  1332,
      57,   297,  -338,   308,    30,  1332,  1332,  1332,  -338,  -338,
    -338,   748,  -338,  -338,  -338,  1531,  -338,   300,  -338
  };

  const unsigned char
  Parser::yydefact_[] =
  {
       2,     0,     1,     0,     0,     0,     0,     0,    31,     0,
       0,     0,     0,    33,     0,     0,     0,    32,     0,     0,
       0,     0,     0,     3,     0,     0,    20,    21,     0,     0,
       0,     0,     0,     0,    22,    23,   172,   201,   202,   203,
     173,   174,   175,   176,   177,   178,   179,   180,   181,   182,
     183,   184,   185,   186,   187,   188,   189,   190,   191,   192,
     193,   194,   195,   196,   197,   198,   199,   200,    34,   171,
      34,     0,   102,     0,     0,     0,   152,   124,   125,     0,
       0,     0,   158,   158,     0,     0,     0,     0,    49,   123,
     122,     0,     0,     0,    34,     0,     0,     0,   158,     0,
       0,    24,     0,     0,     0,    67,     0,     0,     0,     0,
       8,    72,     0,    89,     0,     0,    15,     0,     0,     0,
       0,     0,     0,    19,     0,    77,     0,    66,    12,   158,
       0,    11,    77,    77,   137,   138,   134,   167,   205,   206,
     207,   208,   209,   210,   211,   212,   213,   169,     0,   159,
     161,   163,   122,     0,   169,     0,     0,   155,   126,   135,
     136,     0,     0,     0,     0,     0,     0,     0,     0,     0,
       0,     0,     0,     0,     0,   158,   158,     0,     0,   158,
      26,     0,     0,    36,    26,    92,    61,     0,     5,     0,
       4,     0,     0,    49,    38,    40,    34,    34,    73,    49,
       0,     0,    51,    54,    53,     0,     0,    95,    93,    49,
     112,   114,   101,     0,   106,   104,   205,   212,   204,   106,
       0,    98,     0,    78,    80,    83,    68,     0,    96,     0,
       0,   168,   164,   170,   128,   160,     0,     0,   129,     0,
       0,   127,   146,   148,   149,   147,   144,    50,   151,     0,
     145,   142,   143,   139,   140,   141,     0,     0,   133,    16,
       0,     0,    34,    34,     0,    30,     0,     0,    25,    56,
      43,     0,     0,    64,    36,     0,    74,     0,    10,     0,
       0,    14,    49,    13,    74,     0,     0,     0,     0,   108,
       0,    97,    35,    79,    85,    84,     0,   103,     0,     0,
     162,   158,   169,   165,     0,   157,   156,     0,   131,   132,
       0,    18,     0,    65,    36,    37,    17,     0,     0,     0,
       0,    45,    39,     0,    28,     0,     0,     0,     0,    52,
      91,     0,     0,   121,     0,   113,     0,   116,    55,   107,
     105,     0,     0,    77,    81,     0,     0,     0,     0,     0,
     150,     0,    27,    29,     0,    62,     7,    57,    58,     0,
      44,     0,    47,     0,    70,    75,    69,     0,     0,    94,
     120,   115,     0,     0,     0,   109,   100,     0,    86,    88,
      76,   128,   153,    45,    49,    62,     0,     0,     0,    46,
       0,    41,    56,    49,     0,   118,   119,   117,   110,     0,
      82,     0,     0,     0,     0,     0,    63,    60,    45,    48,
       0,     0,    90,     0,     0,    87,   166,   154,   130,     9,
      59,     0,    42,     6,    71,    77,    99,     0,   111
  };

  const short
  Parser::yypgoto_[] =
  {
    -338,  -338,  -338,  -338,   187,  -338,   358,   -39,  -227,  -338,
     104,  -338,  -325,  -338,  -150,   -73,    97,   344,   -13,    39,
     379,     2,  -338,  -338,    99,   157,  -111,  -338,    88,  -338,
    -338,  -338,  -338,  -338,  -338,  -338,   159,   167,  -338,  -338,
    -337,  -338,  -338,   158,  -252,  -338,  -338,   -37,     4,  -233,
    -232,    19,    -4,  -113
  };

  const short
  Parser::yydefgoto_[] =
  {
       0,     1,    23,   100,   261,    24,    25,   126,   265,   193,
     194,   321,   362,   391,   178,   201,   202,   203,   318,   357,
     358,   387,    28,    29,   327,    30,   222,   223,   224,   296,
     400,    31,   205,    32,    33,   130,   214,   289,   342,   414,
     212,   285,   336,   204,    89,   383,   156,   148,   149,   150,
     151,   215,    90,   153
  };

  const short
  Parser::yytable_[] =
  {
      69,    69,   300,    69,   303,   376,    69,    69,   219,   354,
      69,    69,   225,    97,    69,    69,    69,   118,   101,   225,
     225,   229,   230,    68,    70,   166,    72,   361,    69,    74,
      75,   127,   349,    91,    92,   339,   119,    94,    95,    96,
      26,   206,   106,   272,   107,   287,   155,   324,   120,   276,
     294,   117,   355,   103,   121,   183,    11,   108,   403,   284,
     278,   187,   283,   112,   258,   279,   122,   279,   111,   181,
     288,    21,   104,   279,   102,   271,    98,   426,   152,   152,
     157,   158,   402,   422,   386,   123,   288,   353,   182,   375,
     109,   356,   227,   247,   152,   295,   161,   210,   211,    69,
      69,   162,   163,   279,    69,   105,    21,   164,   165,   364,
     110,   166,   125,   378,   279,   380,    69,   218,    69,   189,
     190,   218,   196,   197,     8,   152,   423,   200,   218,   218,
      13,   113,   331,   231,   114,   392,    17,   128,   256,   257,
     279,   220,   260,   167,   168,   129,   169,   170,   171,   172,
     173,   174,   131,   175,   176,   177,   161,   273,   274,   412,
     275,   162,   163,    71,   279,   132,    73,   164,   165,   133,
      88,   152,   152,   218,   239,   152,   180,    69,    69,    34,
     225,    35,   179,   240,   184,   268,   241,   185,   300,   186,
     188,   172,   173,   174,   317,   175,   176,   177,    98,   198,
     262,   263,   325,   167,   168,   207,   169,   170,   171,   172,
     173,   174,   221,   175,   176,   177,   175,   176,   177,   226,
     286,   228,   235,   313,   314,   234,  -204,  -205,   236,   259,
     225,   152,   377,    69,   404,   305,   306,   134,   135,   136,
     147,   154,   238,   411,   159,   160,   264,   267,   269,   277,
     363,   287,   291,   365,   292,   293,   147,    69,   297,   298,
     195,   370,    69,   299,   348,   199,   170,   171,   172,   173,
     174,   279,   175,   176,   177,   209,   308,   213,   323,   326,
     312,   385,   310,   309,    69,   312,   330,   147,    76,   218,
     341,   343,   345,   351,   161,   394,   134,   152,   346,   162,
     163,   347,   352,   135,   372,   164,   165,   340,   361,   366,
     368,   369,   225,   373,   427,   359,   371,   381,   386,   242,
     243,   244,   245,   246,   388,   248,   249,   250,   251,   252,
     253,   254,   255,   147,   147,   399,   390,   147,   398,   218,
     401,   167,   168,   407,   169,   170,   171,   172,   173,   174,
     270,   175,   176,   177,   413,   418,   161,   419,   374,   232,
     420,   162,   163,   282,   424,   237,   421,   164,   165,   396,
     428,   266,   425,   161,    93,   322,   329,   124,   162,   410,
      27,   344,   152,   332,   164,   165,   290,   405,     0,     0,
     406,   249,     0,   147,   302,     0,   304,     0,     0,     0,
       0,     0,     0,   167,   233,     0,   169,   170,   171,   172,
     173,   174,     0,   175,   176,   177,     0,   152,     0,     0,
       0,   218,   315,   169,   170,   171,   172,   173,   174,   195,
     175,   176,   177,     0,     0,   328,   161,     0,     0,     0,
       0,   162,   163,   337,   338,   319,     0,   164,   165,     0,
       0,     0,     0,     0,     0,     0,     0,     0,     0,   147,
       0,     0,     0,     0,     0,   350,     0,     0,     0,     0,
       0,   165,     0,     0,     0,   320,     0,     0,   360,     0,
       0,     0,     0,   167,   168,     0,   169,   170,   171,   172,
     173,   174,     0,   175,   176,   177,     0,     0,     0,     0,
       0,     0,     0,   302,   379,   302,     0,   382,     0,   384,
     170,   171,   172,   173,   174,     0,   175,   176,   177,   389,
       0,     0,     0,     0,     0,   393,     0,     0,     0,     0,
     395,     0,   397,     0,     0,     0,     0,     0,     0,     0,
       0,     0,     0,     0,   147,     0,   408,     0,   409,     0,
       0,     0,     0,     0,     0,     0,     0,   415,     0,   416,
     417,   333,     0,    36,    76,    77,    78,     0,   334,     0,
       0,     0,     0,     0,    79,     0,     0,     0,     0,   147,
       0,    80,     0,    37,    38,    39,    40,    41,    42,    43,
      44,    45,    46,    47,    48,    49,    50,    51,    52,    53,
      54,    55,    56,    57,    58,    59,    60,    61,    62,    63,
      64,    65,    66,    67,     0,     0,     0,     0,   191,    81,
      36,    76,    77,    78,    82,    83,     0,     0,    84,   335,
       0,    79,   192,    85,     0,    86,    87,     0,    80,     0,
      37,    38,    39,    40,    41,    42,    43,    44,    45,    46,
      47,    48,    49,    50,    51,    52,    53,    54,    55,    56,
      57,    58,    59,    60,    61,    62,    63,    64,    65,    66,
      67,     0,     0,     0,     0,   280,    81,    36,    76,    77,
      78,    82,    83,     0,     0,    84,     0,     0,    79,     0,
      85,     0,    86,    87,     0,    80,     0,    37,    38,    39,
      40,    41,    42,    43,    44,    45,    46,    47,    48,    49,
      50,    51,    52,    53,    54,    55,    56,    57,    58,    59,
      60,    61,    62,    63,    64,    65,    66,    67,     0,     0,
       0,     0,     0,    81,     0,     0,     0,     0,    82,    83,
       0,     0,    84,   281,     0,     0,     0,    85,     0,    86,
      87,    36,    76,    77,    78,     0,     0,     0,     0,   137,
       0,     0,   138,   139,   140,   141,   142,   143,   144,   145,
     146,    37,    38,    39,    40,    41,    42,    43,    44,    45,
      46,    47,    48,    49,    50,    51,    52,    53,    54,    55,
      56,    57,    58,    59,    60,    61,    62,    63,    64,    65,
      66,    67,     0,     0,     0,     0,     0,    81,    36,    76,
      77,    78,    82,    83,     0,     0,    84,     0,     0,    79,
       0,    85,     0,    86,    87,   119,    80,     0,    37,    38,
      39,    40,    41,    42,    43,    44,    45,    46,    47,    48,
      49,    50,    51,    52,    53,    54,    55,    56,    57,    58,
      59,    60,    61,    62,    63,    64,    65,    66,    67,     0,
       0,     0,     0,     0,    81,    36,    76,    77,    78,    82,
      83,     0,     0,    84,     0,     0,    79,     0,    85,     0,
      86,    87,     0,    80,     0,    37,    38,    39,    40,    41,
      42,    43,    44,    45,    46,    47,    48,    49,    50,    51,
      52,    53,    54,    55,    56,    57,    58,    59,    60,    61,
      62,    63,    64,    65,    66,    67,     0,     0,     0,     0,
       0,    81,    36,    76,    77,    78,    82,    83,     0,   208,
      84,     0,     0,    79,   192,    85,     0,    86,    87,     0,
      80,     0,    37,    38,    39,    40,    41,    42,    43,    44,
      45,    46,    47,    48,    49,    50,    51,    52,    53,    54,
      55,    56,    57,    58,    59,    60,    61,    62,    63,    64,
      65,    66,    67,     0,     0,     0,     0,     0,    81,    36,
      76,    77,    78,    82,    83,     0,     0,    84,     0,     0,
      79,     0,    85,     0,    86,    87,     0,    80,     0,    37,
      38,    39,    40,    41,    42,    43,    44,    45,    46,    47,
      48,    49,    50,    51,    52,    53,    54,    55,    56,    57,
      58,    59,    60,    61,    62,    63,    64,    65,    66,    67,
       0,     0,     0,     0,     0,    81,    36,    76,    77,    78,
      82,    83,     0,     0,    84,     0,     0,    79,     0,    85,
       0,    86,    87,     0,    80,     0,    37,    38,    39,    40,
      41,    42,    43,    44,    45,    46,    47,    48,    49,    50,
      51,    52,    53,    54,    55,    56,    57,    58,    59,    60,
      61,    62,    63,    64,    65,    66,    67,     0,   115,     0,
      36,     0,    81,     0,     0,     0,     0,   301,    83,     0,
       0,    84,     0,     0,     0,     0,    85,     0,    86,    87,
      37,    38,    39,    40,    41,    42,    43,    44,    45,    46,
      47,    48,    49,    50,    51,    52,    53,    54,    55,    56,
      57,    58,    59,    60,    61,    62,    63,    64,    65,    66,
      67,    36,     0,     0,     0,     0,   161,     0,     0,   232,
       0,   162,   163,     0,     0,     0,   116,   164,   165,     0,
       0,    37,    38,    39,    40,    41,    42,    43,    44,    45,
      46,    47,    48,    49,    50,    51,    52,    53,    54,    55,
      56,    57,    58,    59,    60,    61,    62,    63,    64,    65,
      66,    67,    36,   167,   233,     0,   169,   170,   171,   172,
     173,   174,     0,   175,   176,   177,     0,   311,     0,     0,
       0,     0,    37,    38,    39,    40,    41,    42,    43,    44,
      45,    46,    47,    48,    49,    50,    51,    52,    53,    54,
      55,    56,    57,    58,    59,    60,    61,    62,    63,    64,
      65,    66,    67,     0,   161,     0,     0,     0,     0,   162,
     163,     0,     0,     0,     0,   164,   165,   161,   316,   166,
       0,     0,   162,   163,     0,     0,     0,     0,   164,   165,
     161,     0,     0,     0,     0,   162,   163,     0,     0,     0,
       0,   164,   165,     0,     0,     0,   367,     0,     0,     0,
       0,   167,   168,     0,   169,   170,   171,   172,   173,   174,
       0,   175,   176,   177,   167,   168,   307,   169,   170,   171,
     172,   173,   174,     0,   175,   176,   177,   167,   168,     0,
     169,   170,   171,   172,   173,   174,   161,   175,   176,   177,
       0,   162,   163,     0,     0,     0,   361,   164,   165,   161,
       0,     0,     0,     0,   162,   163,     0,     0,     0,     0,
     164,   165,   161,     0,     0,     0,     0,   162,   163,     0,
       0,     0,     0,   164,   165,     0,     0,     0,     0,     0,
       0,     0,     0,   167,   168,     0,   169,   170,   171,   172,
     173,   174,     0,   175,   176,   177,   167,   168,     0,   169,
     170,   171,   172,   173,   174,     0,   175,   176,   177,   167,
     233,     0,   169,   170,   171,   172,   173,   174,   161,   175,
     176,   177,     0,   162,   163,     0,     0,     0,  -205,   164,
     165,     0,     0,     0,     0,     0,     0,     0,   161,  -205,
     165,     0,     0,     0,     0,     0,     0,     0,     0,   164,
     165,     0,     0,     0,     0,     0,     0,     0,     0,     0,
       0,     0,     0,     0,     0,     0,   168,     0,   169,   170,
     171,   172,   173,   174,     0,   175,   176,   177,   169,   170,
     171,   172,   173,   174,     0,   175,   176,   177,   169,   170,
     171,   172,   173,   174,     0,   175,   176,   177,     2,     3,
       0,     0,     0,     0,     0,     0,     0,     0,     0,     0,
       0,     0,     0,     0,     0,     0,     0,     0,     0,     0,
       0,     0,     4,     5,     0,     0,     6,     0,     7,     8,
       0,     9,    10,    11,    12,    13,     0,    14,    15,     0,
      16,    17,    18,    19,    36,     0,    20,    21,     0,     0,
      22,     0,     0,     0,     0,   216,   139,   140,   141,   142,
     143,   144,   217,   146,    37,    38,    39,    40,    41,    42,
      43,    44,    45,    46,    47,    48,    49,    50,    51,    52,
      53,    54,    55,    56,    57,    58,    59,    60,    61,    62,
      63,    64,    65,    66,    67,    36,     0,     0,    99,     0,
       0,     0,     0,     0,     0,     0,     0,     0,     0,     0,
       0,     0,     0,     0,     0,    37,    38,    39,    40,    41,
      42,    43,    44,    45,    46,    47,    48,    49,    50,    51,
      52,    53,    54,    55,    56,    57,    58,    59,    60,    61,
      62,    63,    64,    65,    66,    67,    36,     0,     0,     0,
       0,     0,     0,     0,     0,     0,     0,     0,     0,     0,
       0,     0,     0,     0,     0,     0,    37,    38,    39,    40,
      41,    42,    43,    44,    45,    46,    47,    48,    49,    50,
      51,    52,    53,    54,    55,    56,    57,    58,    59,    60,
      61,    62,    63,    64,    65,    66,    67
  };

  const short
  Parser::yycheck_[] =
  {
       4,     5,   235,     7,   236,   342,    10,    11,   121,     8,
      14,    15,   125,     1,    18,    19,    20,     1,    22,   132,
     133,   132,   133,     4,     5,    22,     7,    17,    32,    10,
      11,    70,    18,    14,    15,   287,    20,    18,    19,    20,
       1,   114,     1,   193,     3,    47,    83,   274,    32,   199,
      10,    32,    51,    25,    38,    94,    35,    16,   383,   209,
      67,    98,    67,    71,   177,    72,    50,    72,    29,    25,
      72,    49,    44,    72,    68,    72,    64,   414,    82,    83,
      84,    85,    72,   408,    53,    69,    72,   314,    44,   341,
      49,    69,   129,   166,    98,    55,     7,    67,    68,   103,
     104,    12,    13,    72,   108,    68,    49,    18,    19,    67,
      69,    22,    64,   345,    72,   347,   120,   121,   122,    66,
      67,   125,   103,   104,    31,   129,    69,   108,   132,   133,
      37,    68,   282,   137,    71,    67,    43,    67,   175,   176,
      72,   122,   179,    54,    55,    64,    57,    58,    59,    60,
      61,    62,    67,    64,    65,    66,     7,   196,   197,    67,
      71,    12,    13,     6,    72,    64,     9,    18,    19,    64,
      12,   175,   176,   177,    57,   179,    68,   181,   182,    67,
     293,    69,    64,    66,    68,   189,    69,    68,   421,    67,
      67,    60,    61,    62,   267,    64,    65,    66,    64,    67,
     181,   182,   275,    54,    55,    67,    57,    58,    59,    60,
      61,    62,    67,    64,    65,    66,    64,    65,    66,    68,
      71,    68,    72,   262,   263,    70,    56,    19,    56,    67,
     343,   235,   343,   237,   384,   239,   240,    79,    80,    81,
      82,    83,    74,   393,    86,    87,    41,    70,    67,    18,
     323,    47,    67,   326,    70,    72,    98,   261,    70,    70,
     102,   334,   266,    70,   301,   107,    58,    59,    60,    61,
      62,    72,    64,    65,    66,   117,    70,   119,     8,     8,
     261,   354,    70,    74,   288,   266,    67,   129,     4,   293,
      27,    64,    56,    71,     7,   368,   138,   301,     9,    12,
      13,     9,    67,   145,    17,    18,    19,   288,    17,    67,
       8,    67,   425,    26,   425,   319,    67,    70,    53,   161,
     162,   163,   164,   165,    18,   167,   168,   169,   170,   171,
     172,   173,   174,   175,   176,    71,    29,   179,    70,   343,
       8,    54,    55,    67,    57,    58,    59,    60,    61,    62,
     192,    64,    65,    66,     9,    74,     7,    67,    71,    10,
      67,    12,    13,   205,    67,    16,    72,    18,    19,   373,
      70,   184,    64,     7,    16,   271,   279,    33,    12,   392,
       1,   293,   386,   284,    18,    19,   219,   385,    -1,    -1,
     386,   233,    -1,   235,   236,    -1,   237,    -1,    -1,    -1,
      -1,    -1,    -1,    54,    55,    -1,    57,    58,    59,    60,
      61,    62,    -1,    64,    65,    66,    -1,   421,    -1,    -1,
      -1,   425,   264,    57,    58,    59,    60,    61,    62,   271,
      64,    65,    66,    -1,    -1,   277,     7,    -1,    -1,    -1,
      -1,    12,    13,   285,   286,    16,    -1,    18,    19,    -1,
      -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,   301,
      -1,    -1,    -1,    -1,    -1,   307,    -1,    -1,    -1,    -1,
      -1,    19,    -1,    -1,    -1,    46,    -1,    -1,   320,    -1,
      -1,    -1,    -1,    54,    55,    -1,    57,    58,    59,    60,
      61,    62,    -1,    64,    65,    66,    -1,    -1,    -1,    -1,
      -1,    -1,    -1,   345,   346,   347,    -1,   349,    -1,   351,
      58,    59,    60,    61,    62,    -1,    64,    65,    66,   361,
      -1,    -1,    -1,    -1,    -1,   367,    -1,    -1,    -1,    -1,
     372,    -1,   374,    -1,    -1,    -1,    -1,    -1,    -1,    -1,
      -1,    -1,    -1,    -1,   386,    -1,   388,    -1,   390,    -1,
      -1,    -1,    -1,    -1,    -1,    -1,    -1,   399,    -1,   401,
     402,     1,    -1,     3,     4,     5,     6,    -1,     8,    -1,
      -1,    -1,    -1,    -1,    14,    -1,    -1,    -1,    -1,   421,
      -1,    21,    -1,    23,    24,    25,    26,    27,    28,    29,
      30,    31,    32,    33,    34,    35,    36,    37,    38,    39,
      40,    41,    42,    43,    44,    45,    46,    47,    48,    49,
      50,    51,    52,    53,    -1,    -1,    -1,    -1,     1,    59,
       3,     4,     5,     6,    64,    65,    -1,    -1,    68,    69,
      -1,    14,    15,    73,    -1,    75,    76,    -1,    21,    -1,
      23,    24,    25,    26,    27,    28,    29,    30,    31,    32,
      33,    34,    35,    36,    37,    38,    39,    40,    41,    42,
      43,    44,    45,    46,    47,    48,    49,    50,    51,    52,
      53,    -1,    -1,    -1,    -1,     1,    59,     3,     4,     5,
       6,    64,    65,    -1,    -1,    68,    -1,    -1,    14,    -1,
      73,    -1,    75,    76,    -1,    21,    -1,    23,    24,    25,
      26,    27,    28,    29,    30,    31,    32,    33,    34,    35,
      36,    37,    38,    39,    40,    41,    42,    43,    44,    45,
      46,    47,    48,    49,    50,    51,    52,    53,    -1,    -1,
      -1,    -1,    -1,    59,    -1,    -1,    -1,    -1,    64,    65,
      -1,    -1,    68,    69,    -1,    -1,    -1,    73,    -1,    75,
      76,     3,     4,     5,     6,    -1,    -1,    -1,    -1,    11,
      -1,    -1,    14,    15,    16,    17,    18,    19,    20,    21,
      22,    23,    24,    25,    26,    27,    28,    29,    30,    31,
      32,    33,    34,    35,    36,    37,    38,    39,    40,    41,
      42,    43,    44,    45,    46,    47,    48,    49,    50,    51,
      52,    53,    -1,    -1,    -1,    -1,    -1,    59,     3,     4,
       5,     6,    64,    65,    -1,    -1,    68,    -1,    -1,    14,
      -1,    73,    -1,    75,    76,    20,    21,    -1,    23,    24,
      25,    26,    27,    28,    29,    30,    31,    32,    33,    34,
      35,    36,    37,    38,    39,    40,    41,    42,    43,    44,
      45,    46,    47,    48,    49,    50,    51,    52,    53,    -1,
      -1,    -1,    -1,    -1,    59,     3,     4,     5,     6,    64,
      65,    -1,    -1,    68,    -1,    -1,    14,    -1,    73,    -1,
      75,    76,    -1,    21,    -1,    23,    24,    25,    26,    27,
      28,    29,    30,    31,    32,    33,    34,    35,    36,    37,
      38,    39,    40,    41,    42,    43,    44,    45,    46,    47,
      48,    49,    50,    51,    52,    53,    -1,    -1,    -1,    -1,
      -1,    59,     3,     4,     5,     6,    64,    65,    -1,    67,
      68,    -1,    -1,    14,    15,    73,    -1,    75,    76,    -1,
      21,    -1,    23,    24,    25,    26,    27,    28,    29,    30,
      31,    32,    33,    34,    35,    36,    37,    38,    39,    40,
      41,    42,    43,    44,    45,    46,    47,    48,    49,    50,
      51,    52,    53,    -1,    -1,    -1,    -1,    -1,    59,     3,
       4,     5,     6,    64,    65,    -1,    -1,    68,    -1,    -1,
      14,    -1,    73,    -1,    75,    76,    -1,    21,    -1,    23,
      24,    25,    26,    27,    28,    29,    30,    31,    32,    33,
      34,    35,    36,    37,    38,    39,    40,    41,    42,    43,
      44,    45,    46,    47,    48,    49,    50,    51,    52,    53,
      -1,    -1,    -1,    -1,    -1,    59,     3,     4,     5,     6,
      64,    65,    -1,    -1,    68,    -1,    -1,    14,    -1,    73,
      -1,    75,    76,    -1,    21,    -1,    23,    24,    25,    26,
      27,    28,    29,    30,    31,    32,    33,    34,    35,    36,
      37,    38,    39,    40,    41,    42,    43,    44,    45,    46,
      47,    48,    49,    50,    51,    52,    53,    -1,     1,    -1,
       3,    -1,    59,    -1,    -1,    -1,    -1,    64,    65,    -1,
      -1,    68,    -1,    -1,    -1,    -1,    73,    -1,    75,    76,
      23,    24,    25,    26,    27,    28,    29,    30,    31,    32,
      33,    34,    35,    36,    37,    38,    39,    40,    41,    42,
      43,    44,    45,    46,    47,    48,    49,    50,    51,    52,
      53,     3,    -1,    -1,    -1,    -1,     7,    -1,    -1,    10,
      -1,    12,    13,    -1,    -1,    -1,    69,    18,    19,    -1,
      -1,    23,    24,    25,    26,    27,    28,    29,    30,    31,
      32,    33,    34,    35,    36,    37,    38,    39,    40,    41,
      42,    43,    44,    45,    46,    47,    48,    49,    50,    51,
      52,    53,     3,    54,    55,    -1,    57,    58,    59,    60,
      61,    62,    -1,    64,    65,    66,    -1,    69,    -1,    -1,
      -1,    -1,    23,    24,    25,    26,    27,    28,    29,    30,
      31,    32,    33,    34,    35,    36,    37,    38,    39,    40,
      41,    42,    43,    44,    45,    46,    47,    48,    49,    50,
      51,    52,    53,    -1,     7,    -1,    -1,    -1,    -1,    12,
      13,    -1,    -1,    -1,    -1,    18,    19,     7,    69,    22,
      -1,    -1,    12,    13,    -1,    -1,    -1,    -1,    18,    19,
       7,    -1,    -1,    -1,    -1,    12,    13,    -1,    -1,    -1,
      -1,    18,    19,    -1,    -1,    -1,    23,    -1,    -1,    -1,
      -1,    54,    55,    -1,    57,    58,    59,    60,    61,    62,
      -1,    64,    65,    66,    54,    55,    56,    57,    58,    59,
      60,    61,    62,    -1,    64,    65,    66,    54,    55,    -1,
      57,    58,    59,    60,    61,    62,     7,    64,    65,    66,
      -1,    12,    13,    -1,    -1,    -1,    17,    18,    19,     7,
      -1,    -1,    -1,    -1,    12,    13,    -1,    -1,    -1,    -1,
      18,    19,     7,    -1,    -1,    -1,    -1,    12,    13,    -1,
      -1,    -1,    -1,    18,    19,    -1,    -1,    -1,    -1,    -1,
      -1,    -1,    -1,    54,    55,    -1,    57,    58,    59,    60,
      61,    62,    -1,    64,    65,    66,    54,    55,    -1,    57,
      58,    59,    60,    61,    62,    -1,    64,    65,    66,    54,
      55,    -1,    57,    58,    59,    60,    61,    62,     7,    64,
      65,    66,    -1,    12,    13,    -1,    -1,    -1,     7,    18,
      19,    -1,    -1,    -1,    -1,    -1,    -1,    -1,     7,    18,
      19,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    18,
      19,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,
      -1,    -1,    -1,    -1,    -1,    -1,    55,    -1,    57,    58,
      59,    60,    61,    62,    -1,    64,    65,    66,    57,    58,
      59,    60,    61,    62,    -1,    64,    65,    66,    57,    58,
      59,    60,    61,    62,    -1,    64,    65,    66,     0,     1,
      -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,
      -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,
      -1,    -1,    24,    25,    -1,    -1,    28,    -1,    30,    31,
      -1,    33,    34,    35,    36,    37,    -1,    39,    40,    -1,
      42,    43,    44,    45,     3,    -1,    48,    49,    -1,    -1,
      52,    -1,    -1,    -1,    -1,    14,    15,    16,    17,    18,
      19,    20,    21,    22,    23,    24,    25,    26,    27,    28,
      29,    30,    31,    32,    33,    34,    35,    36,    37,    38,
      39,    40,    41,    42,    43,    44,    45,    46,    47,    48,
      49,    50,    51,    52,    53,     3,    -1,    -1,     6,    -1,
      -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,
      -1,    -1,    -1,    -1,    -1,    23,    24,    25,    26,    27,
      28,    29,    30,    31,    32,    33,    34,    35,    36,    37,
      38,    39,    40,    41,    42,    43,    44,    45,    46,    47,
      48,    49,    50,    51,    52,    53,     3,    -1,    -1,    -1,
      -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,
      -1,    -1,    -1,    -1,    -1,    -1,    23,    24,    25,    26,
      27,    28,    29,    30,    31,    32,    33,    34,    35,    36,
      37,    38,    39,    40,    41,    42,    43,    44,    45,    46,
      47,    48,    49,    50,    51,    52,    53
  };

  const unsigned char
  Parser::yystos_[] =
  {
       0,    78,     0,     1,    24,    25,    28,    30,    31,    33,
      34,    35,    36,    37,    39,    40,    42,    43,    44,    45,
      48,    49,    52,    79,    82,    83,    96,    97,    99,   100,
     102,   108,   110,   111,    67,    69,     3,    23,    24,    25,
      26,    27,    28,    29,    30,    31,    32,    33,    34,    35,
      36,    37,    38,    39,    40,    41,    42,    43,    44,    45,
      46,    47,    48,    49,    50,    51,    52,    53,   128,   129,
     128,   102,   128,   102,   128,   128,     4,     5,     6,    14,
      21,    59,    64,    65,    68,    73,    75,    76,   120,   121,
     129,   128,   128,    83,   128,   128,   128,     1,    64,     6,
      80,   129,    68,    25,    44,    68,     1,     3,    16,    49,
      69,    96,    71,    68,    71,     1,    69,   128,     1,    20,
      32,    38,    50,    69,    94,    64,    84,    84,    67,    64,
     112,    67,    64,    64,   120,   120,   120,    11,    14,    15,
      16,    17,    18,    19,    20,    21,    22,   120,   124,   125,
     126,   127,   129,   130,   120,   124,   123,   129,   129,   120,
     120,     7,    12,    13,    18,    19,    22,    54,    55,    57,
      58,    59,    60,    61,    62,    64,    65,    66,    91,    64,
      68,    25,    44,    84,    68,    68,    67,   124,    67,    66,
      67,     1,    15,    86,    87,   120,   128,   128,    67,   120,
     128,    92,    93,    94,   120,   109,    92,    67,    67,   120,
      67,    68,   117,   120,   113,   128,    14,    21,   129,   130,
     128,    67,   103,   104,   105,   130,    68,   124,    68,   103,
     103,   129,    10,    55,    70,    72,    56,    16,    74,    57,
      66,    69,   120,   120,   120,   120,   120,    92,   120,   120,
     120,   120,   120,   120,   120,   120,   124,   124,   130,    67,
     124,    81,   128,   128,    41,    85,    81,    70,   129,    67,
     120,    72,    91,    84,    84,    71,    91,    18,    67,    72,
       1,    69,   120,    67,    91,   118,    71,    47,    72,   114,
     114,    67,    70,    72,    10,    55,   106,    70,    70,    70,
     126,    64,   120,   127,   113,   129,   129,    56,    70,    74,
      70,    69,   128,    84,    84,   120,    69,    92,    95,    16,
      46,    88,    87,     8,    85,    92,     8,   101,   120,    93,
      67,    91,   101,     1,     8,    69,   119,   120,   120,   121,
     128,    27,   115,    64,   105,    56,     9,     9,   124,    18,
     120,    71,    67,    85,     8,    51,    69,    96,    97,   129,
     120,    17,    89,    92,    67,    92,    67,    23,     8,    67,
      92,    67,    17,    26,    71,   121,   117,   103,   127,   120,
     127,    70,   120,   122,   120,    92,    53,    98,    18,   120,
      29,    90,    67,   120,    92,   120,   129,   120,    70,    71,
     107,     8,    72,    89,    91,    98,   125,    67,   120,   120,
      95,    91,    67,     9,   116,   120,   120,   120,    74,    67,
      67,    72,    89,    69,    67,    64,   117,   103,    70
  };

  const unsigned char
  Parser::yyr1_[] =
  {
       0,    77,    78,    78,    79,    79,    79,    79,    79,    79,
      79,    79,    79,    79,    79,    79,    79,    79,    79,    79,
      79,    79,    79,    79,    80,    80,    81,    81,    82,    82,
      82,    83,    83,    83,    84,    84,    85,    85,    86,    86,
      87,    87,    87,    88,    88,    89,    89,    90,    90,    91,
      91,    92,    92,    93,    93,    94,    95,    95,    95,    96,
      96,    97,    98,    98,    99,    99,    99,   100,   100,   100,
     100,   100,   100,   100,   101,   101,   102,   103,   103,   103,
     104,   104,   105,   106,   106,   106,   107,   107,   108,   109,
     109,   109,   110,   110,   110,   110,   111,   111,   111,   111,
     111,   111,   112,   112,   113,   113,   114,   114,   115,   115,
     116,   116,   117,   117,   118,   118,   119,   119,   119,   119,
     119,   119,   120,   120,   120,   120,   120,   120,   120,   120,
     120,   120,   120,   120,   120,   120,   120,   120,   120,   120,
     120,   120,   120,   120,   120,   120,   120,   120,   120,   120,
     120,   120,   121,   122,   122,   123,   123,   123,   124,   124,
     124,   125,   125,   126,   126,   126,   126,   126,   126,   127,
     127,   128,   129,   129,   129,   129,   129,   129,   129,   129,
     129,   129,   129,   129,   129,   129,   129,   129,   129,   129,
     129,   129,   129,   129,   129,   129,   129,   129,   129,   129,
     129,   129,   129,   129,   130,   130,   130,   130,   130,   130,
     130,   130,   130,   130
  };

  const signed char
  Parser::yyr2_[] =
  {
       0,     2,     0,     2,     3,     3,     9,     6,     2,     9,
       4,     3,     3,     4,     4,     2,     4,     5,     5,     2,
       1,     1,     2,     2,     1,     3,     0,     3,     5,     6,
       4,     1,     1,     1,     0,     3,     0,     2,     1,     3,
       1,     5,     7,     0,     2,     0,     2,     0,     2,     0,
       2,     1,     3,     1,     1,     4,     0,     2,     2,     9,
       8,     3,     0,     2,     4,     5,     3,     2,     4,     6,
       6,     9,     2,     3,     0,     2,     7,     0,     1,     2,
       1,     3,     5,     0,     1,     1,     0,     2,     7,     0,
       6,     3,     3,     3,     6,     3,     4,     4,     3,     9,
       6,     3,     0,     3,     1,     3,     0,     2,     0,     2,
       0,     4,     1,     3,     0,     3,     1,     3,     3,     3,
       2,     1,     1,     1,     1,     1,     2,     3,     3,     3,
       8,     4,     4,     3,     2,     2,     2,     2,     2,     3,
       3,     3,     3,     3,     3,     3,     3,     3,     3,     3,
       5,     3,     1,     1,     3,     1,     3,     3,     0,     1,
       2,     1,     3,     1,     2,     3,     7,     1,     2,     1,
       2,     1,     1,     1,     1,     1,     1,     1,     1,     1,
       1,     1,     1,     1,     1,     1,     1,     1,     1,     1,
       1,     1,     1,     1,     1,     1,     1,     1,     1,     1,
       1,     1,     1,     1,     1,     1,     1,     1,     1,     1,
       1,     1,     1,     1
  };




#if YYDEBUG
  const short
  Parser::yyrline_[] =
  {
       0,    97,    97,    97,   100,   101,   102,   107,   108,   109,
     112,   113,   114,   115,   116,   117,   118,   119,   120,   121,
     122,   123,   124,   125,   128,   128,   129,   129,   134,   135,
     139,   143,   143,   143,   144,   144,   145,   145,   147,   147,
     149,   150,   151,   155,   155,   156,   156,   157,   157,   158,
     158,   160,   160,   161,   161,   162,   164,   164,   164,   166,
     167,   169,   170,   170,   175,   179,   183,   188,   189,   193,
     194,   195,   196,   197,   199,   199,   203,   204,   204,   204,
     205,   205,   206,   207,   207,   207,   208,   208,   212,   214,
     215,   216,   220,   221,   222,   223,   229,   230,   231,   232,
     236,   237,   239,   239,   240,   240,   241,   241,   242,   242,
     243,   243,   244,   244,   245,   245,   247,   248,   249,   250,
     251,   252,   258,   259,   260,   261,   262,   263,   264,   269,
     270,   276,   277,   278,   279,   280,   281,   282,   283,   284,
     285,   286,   287,   288,   289,   290,   291,   292,   293,   294,
     295,   296,   298,   299,   299,   301,   302,   303,   306,   306,
     306,   307,   307,   309,   310,   311,   312,   315,   316,   318,
     318,   320,   322,   322,   322,   322,   322,   322,   322,   322,
     322,   322,   322,   322,   322,   322,   322,   323,   323,   323,
     323,   323,   323,   323,   323,   323,   323,   323,   323,   323,
     324,   324,   324,   324,   328,   329,   329,   329,   329,   329,
     330,   330,   330,   330
  };

  void
  Parser::yy_stack_print_ () const
  {
    *yycdebug_ << "Stack now";
    for (stack_type::const_iterator
           i = yystack_.begin (),
           i_end = yystack_.end ();
         i != i_end; ++i)
      *yycdebug_ << ' ' << int (i->state);
    *yycdebug_ << '\n';
  }

  void
  Parser::yy_reduce_print_ (int yyrule) const
  {
    int yylno = yyrline_[yyrule];
    int yynrhs = yyr2_[yyrule];
    // Print the symbols being reduced, and their result.
    *yycdebug_ << "Reducing stack by rule " << yyrule - 1
               << " (line " << yylno << "):\n";
    // The symbols being reduced.
    for (int yyi = 0; yyi < yynrhs; yyi++)
      YY_SYMBOL_PRINT ("   $" << yyi + 1 << " =",
                       yystack_[(yynrhs) - (yyi + 1)]);
  }
#endif // YYDEBUG


} } // regraft::grammar

