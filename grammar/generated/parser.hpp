// A Bison parser, made by GNU Bison 3.8.2.

// Skeleton interface for Bison LALR(1) parsers in C++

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


/**
 ** \file parser.hpp
 ** Define the regraft::grammar::parser class.
 */

// C++ LALR(1) parser skeleton written by Akim Demaille.

// DO NOT RELY ON FEATURES THAT ARE NOT DOCUMENTED in the manual,
// especially those whose name start with YY_ or yy_.  They are
// private implementation details that can be changed or removed.

#ifndef YY_YY_PARSER_HPP_INCLUDED
# define YY_YY_PARSER_HPP_INCLUDED
// "%code requires" blocks.

#include "grammar/parse_state.hpp"



# include <cstdlib> // std::abort
# include <iostream>
# include <stdexcept>
# include <string>
# include <vector>

#if defined __cplusplus
# define YY_CPLUSPLUS __cplusplus
#else
# define YY_CPLUSPLUS 199711L
#endif

// Support move semantics when possible.
#if 201103L <= YY_CPLUSPLUS
# define YY_MOVE           std::move
# define YY_MOVE_OR_COPY   move
# define YY_MOVE_REF(Type) Type&&
# define YY_RVREF(Type)    Type&&
# define YY_COPY(Type)     Type
#else
# define YY_MOVE
# define YY_MOVE_OR_COPY   copy
# define YY_MOVE_REF(Type) Type&
# define YY_RVREF(Type)    const Type&
# define YY_COPY(Type)     const Type&
#endif

// Support noexcept when possible.
#if 201103L <= YY_CPLUSPLUS
# define YY_NOEXCEPT noexcept
# define YY_NOTHROW
#else
# define YY_NOEXCEPT
# define YY_NOTHROW throw ()
#endif

// Support constexpr when possible.
#if 201703 <= YY_CPLUSPLUS
# define YY_CONSTEXPR constexpr
#else
# define YY_CONSTEXPR
#endif



#ifndef YY_ATTRIBUTE_PURE
# if defined __GNUC__ && 2 < __GNUC__ + (96 <= __GNUC_MINOR__)
#  define YY_ATTRIBUTE_PURE __attribute__ ((__pure__))
# else
#  define YY_ATTRIBUTE_PURE
# endif
#endif

#ifndef YY_ATTRIBUTE_UNUSED
# if defined __GNUC__ && 2 < __GNUC__ + (7 <= __GNUC_MINOR__)
#  define YY_ATTRIBUTE_UNUSED __attribute__ ((__unused__))
# else
#  define YY_ATTRIBUTE_UNUSED
# endif
#endif

/* Suppress unused-variable warnings by "using" E.  */
#if ! defined lint || defined __GNUC__
# define YY_USE(E) ((void) (E))
#else
# define YY_USE(E) /* empty */
#endif

/* Suppress an incorrect diagnostic about yylval being uninitialized.  */
#if defined __GNUC__ && ! defined __ICC && 406 <= __GNUC__ * 100 + __GNUC_MINOR__
# if __GNUC__ * 100 + __GNUC_MINOR__ < 407
#  define YY_IGNORE_MAYBE_UNINITIALIZED_BEGIN                           \
    _Pragma ("GCC diagnostic push")                                     \
    _Pragma ("GCC diagnostic ignored \"-Wuninitialized\"")
# else
#  define YY_IGNORE_MAYBE_UNINITIALIZED_BEGIN                           \
    _Pragma ("GCC diagnostic push")                                     \
    _Pragma ("GCC diagnostic ignored \"-Wuninitialized\"")              \
    _Pragma ("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")
# endif
# define YY_IGNORE_MAYBE_UNINITIALIZED_END      \
    _Pragma ("GCC diagnostic pop")
#else
# define YY_INITIAL_VALUE(Value) Value
#endif
#ifndef YY_IGNORE_MAYBE_UNINITIALIZED_BEGIN
# define YY_IGNORE_MAYBE_UNINITIALIZED_BEGIN
# define YY_IGNORE_MAYBE_UNINITIALIZED_END
#endif
#ifndef YY_INITIAL_VALUE
# define YY_INITIAL_VALUE(Value) /* Nothing. */
#endif

#if defined __cplusplus && defined __GNUC__ && ! defined __ICC && 6 <= __GNUC__
# define YY_IGNORE_USELESS_CAST_BEGIN                          \
    _Pragma ("GCC diagnostic push")                            \
    _Pragma ("GCC diagnostic ignored \"-Wuseless-cast\"")
# define YY_IGNORE_USELESS_CAST_END            \
    _Pragma ("GCC diagnostic pop")
#endif
#ifndef YY_IGNORE_USELESS_CAST_BEGIN
# define YY_IGNORE_USELESS_CAST_BEGIN
# define YY_IGNORE_USELESS_CAST_END
#endif

# ifndef YY_CAST
#  ifdef __cplusplus
#   define YY_CAST(Type, Val) static_cast<Type> (Val)
#   define YY_REINTERPRET_CAST(Type, Val) reinterpret_cast<Type> (Val)
#  else
#   define YY_CAST(Type, Val) ((Type) (Val))
#   define YY_REINTERPRET_CAST(Type, Val) ((Type) (Val))
#  endif
# endif
# ifndef YY_NULLPTR
#  if defined __cplusplus
#   if 201103L <= __cplusplus
#    define YY_NULLPTR nullptr
#   else
#    define YY_NULLPTR 0
#   endif
#  else
#   define YY_NULLPTR ((void*)0)
#  endif
# endif

/* Debug traces.  */
#ifndef YYDEBUG
# define YYDEBUG 0
#endif

namespace regraft { namespace grammar {




  /// A Bison parser.
  class Parser
  {
  public:
#ifdef YYSTYPE
# ifdef __GNUC__
#  pragma GCC message "bison: do not #define YYSTYPE in C++, use %define api.value.type"
# endif
    typedef YYSTYPE value_type;
#else
  /// A buffer to store and retrieve objects.
  ///
  /// Sort of a variant, but does not keep track of the nature
  /// of the stored data, since that knowledge is available
  /// via the current parser state.
  class value_type
  {
  public:
    /// Type of *this.
    typedef value_type self_type;

    /// Empty construction.
    value_type () YY_NOEXCEPT
      : yyraw_ ()
    {}

    /// Construct and fill.
    template <typename T>
    value_type (YY_RVREF (T) t)
    {
      new (yyas_<T> ()) T (YY_MOVE (t));
    }

#if 201103L <= YY_CPLUSPLUS
    /// Non copyable.
    value_type (const self_type&) = delete;
    /// Non copyable.
    self_type& operator= (const self_type&) = delete;
#endif

    /// Destruction, allowed only if empty.
    ~value_type () YY_NOEXCEPT
    {}

# if 201103L <= YY_CPLUSPLUS
    /// Instantiate a \a T in here from \a t.
    template <typename T, typename... U>
    T&
    emplace (U&&... u)
    {
      return *new (yyas_<T> ()) T (std::forward <U>(u)...);
    }
# else
    /// Instantiate an empty \a T in here.
    template <typename T>
    T&
    emplace ()
    {
      return *new (yyas_<T> ()) T ();
    }

    /// Instantiate a \a T in here from \a t.
    template <typename T>
    T&
    emplace (const T& t)
    {
      return *new (yyas_<T> ()) T (t);
    }
# endif

    /// Instantiate an empty \a T in here.
    /// Obsolete, use emplace.
    template <typename T>
    T&
    build ()
    {
      return emplace<T> ();
    }

    /// Instantiate a \a T in here from \a t.
    /// Obsolete, use emplace.
    template <typename T>
    T&
    build (const T& t)
    {
      return emplace<T> (t);
    }

    /// Accessor to a built \a T.
    template <typename T>
    T&
    as () YY_NOEXCEPT
    {
      return *yyas_<T> ();
    }

    /// Const accessor to a built \a T (for %printer).
    template <typename T>
    const T&
    as () const YY_NOEXCEPT
    {
      return *yyas_<T> ();
    }

    /// Swap the content with \a that, of same type.
    ///
    /// Both variants must be built beforehand, because swapping the actual
    /// data requires reading it (with as()), and this is not possible on
    /// unconstructed variants: it would require some dynamic testing, which
    /// should not be the variant's responsibility.
    /// Swapping between built and (possibly) non-built is done with
    /// self_type::move ().
    template <typename T>
    void
    swap (self_type& that) YY_NOEXCEPT
    {
      std::swap (as<T> (), that.as<T> ());
    }

    /// Move the content of \a that to this.
    ///
    /// Destroys \a that.
    template <typename T>
    void
    move (self_type& that)
    {
# if 201103L <= YY_CPLUSPLUS
      emplace<T> (std::move (that.as<T> ()));
# else
      emplace<T> ();
      swap<T> (that);
# endif
      that.destroy<T> ();
    }

# if 201103L <= YY_CPLUSPLUS
    /// Move the content of \a that to this.
    template <typename T>
    void
    move (self_type&& that)
    {
      emplace<T> (std::move (that.as<T> ()));
      that.destroy<T> ();
    }
#endif

    /// Copy the content of \a that to this.
    template <typename T>
    void
    copy (const self_type& that)
    {
      emplace<T> (that.as<T> ());
    }

    /// Destroy the stored \a T.
    template <typename T>
    void
    destroy ()
    {
      as<T> ().~T ();
    }

  private:
#if YY_CPLUSPLUS < 201103L
    /// Non copyable.
    value_type (const self_type&);
    /// Non copyable.
    self_type& operator= (const self_type&);
#endif

    /// Accessor to raw memory as \a T.
    template <typename T>
    T*
    yyas_ () YY_NOEXCEPT
    {
      void *yyp = yyraw_;
      return static_cast<T*> (yyp);
     }

    /// Const accessor to raw memory as \a T.
    template <typename T>
    const T*
    yyas_ () const YY_NOEXCEPT
    {
      const void *yyp = yyraw_;
      return static_cast<const T*> (yyp);
     }

    /// An auxiliary type to compute the largest semantic type.
    union union_type
    {
      // fidelity
      char dummy1[sizeof (Fidelity)];

      // "a name"
      // "an integer"
      // "a number"
      // "a string"
      // "a comparison"
      // "`around`"
      // "`partition`"
      // "`placement`"
      // "`as`"
      // "`before`"
      // "`builtin`"
      // "`by`"
      // "`dialect`"
      // "`exact`"
      // "`extend`"
      // "`extern`"
      // "`fact`"
      // "`fn`"
      // "`fragile`"
      // "`lossy`"
      // "`op`"
      // "`pattern`"
      // "`pipeline`"
      // "`priority`"
      // "`required`"
      // "`rounding`"
      // "`rule`"
      // "`set`"
      // "`sharing`"
      // "`since`"
      // "`target`"
      // "`test`"
      // "`trait`"
      // "`unchanged`"
      // "`use`"
      // "`with`"
      // path
      // word
      // label
      char dummy2[sizeof (std::string)];

      // cases
      char dummy3[sizeof (std::vector<syntax::Case>)];

      // block
      // clauses
      char dummy4[sizeof (std::vector<syntax::Clause>)];

      // members
      // names
      char dummy5[sizeof (std::vector<syntax::Name>)];

      // tests
      char dummy6[sizeof (std::vector<syntax::Test>)];

      // clause
      char dummy7[sizeof (syntax::Clause)];

      // dialect
      char dummy8[sizeof (syntax::Dialect)];

      // arity
      char dummy9[sizeof (syntax::Form)];

      // signature
      // fact
      char dummy10[sizeof (syntax::Function)];

      // name
      char dummy11[sizeof (syntax::Name)];

      // priority
      // root
      // sharing
      // filter
      // order
      // statement
      // let
      // fallback
      // since
      // before
      // expression
      // integer
      // argument
      // maybe_optional
      char dummy12[sizeof (syntax::Node)];

      // roots
      // guards
      // statements
      // test_options
      // outcome
      // options
      // expressions
      // choices
      // arguments
      // some_arguments
      char dummy13[sizeof (syntax::Nodes)];

      // parameter
      char dummy14[sizeof (syntax::Parameter)];

      // rule_parameters
      // parameters
      // some_parameters
      // results
      char dummy15[sizeof (syntax::Parameters)];

      // rule_head
      // placement_head
      // lines
      char dummy16[sizeof (syntax::Rule)];

      // target
      char dummy17[sizeof (syntax::Target)];

      // test
      char dummy18[sizeof (syntax::Test)];
    };

    /// The size of the largest semantic type.
    enum { size = sizeof (union_type) };

    /// A buffer to store semantic values.
    union
    {
      /// Strongest alignment constraints.
      long double yyalign_me_;
      /// A buffer large enough to store any of the semantic values.
      char yyraw_[size];
    };
  };

#endif
    /// Backward compatibility (Bison 3.8).
    typedef value_type semantic_type;

    /// Symbol locations.
    typedef Span location_type;

    /// Syntax errors thrown from user actions.
    struct syntax_error : std::runtime_error
    {
      syntax_error (const location_type& l, const std::string& m)
        : std::runtime_error (m)
        , location (l)
      {}

      syntax_error (const syntax_error& s)
        : std::runtime_error (s.what ())
        , location (s.location)
      {}

      ~syntax_error () YY_NOEXCEPT YY_NOTHROW;

      location_type location;
    };

    /// Token kinds.
    struct token
    {
      enum token_kind_type
      {
        YYEMPTY = -2,
    YYEOF = 0,                     // "the end of the file"
    YYerror = 256,                 // error
    YYUNDEF = 257,                 // "invalid token"
    NAME = 258,                    // "a name"
    INTEGER = 259,                 // "an integer"
    REAL = 260,                    // "a number"
    STRING = 261,                  // "a string"
    COMPARISON = 262,              // "a comparison"
    BECOMES = 263,                 // "`=>`"
    GIVES = 264,                   // "`->`"
    SPREAD = 265,                  // "`...`"
    REST = 266,                    // "`..`"
    AND = 267,                     // "`&&`"
    OR = 268,                      // "`||`"
    CONST = 269,                   // "`const`"
    EACH = 270,                    // "`each`"
    FOR = 271,                     // "`for`"
    IF = 272,                      // "`if`"
    IN = 273,                      // "`in`"
    IS = 274,                      // "`is`"
    LET = 275,                     // "`let`"
    SOLE = 276,                    // "`sole`"
    WHERE = 277,                   // "`where`"
    AROUND = 278,                  // "`around`"
    PARTITION = 279,               // "`partition`"
    PLACEMENT = 280,               // "`placement`"
    AS = 281,                      // "`as`"
    BEFORE = 282,                  // "`before`"
    BUILTIN = 283,                 // "`builtin`"
    BY = 284,                      // "`by`"
    DIALECT = 285,                 // "`dialect`"
    EXACT = 286,                   // "`exact`"
    EXTEND = 287,                  // "`extend`"
    EXTERN = 288,                  // "`extern`"
    FACT = 289,                    // "`fact`"
    FN = 290,                      // "`fn`"
    FRAGILE = 291,                 // "`fragile`"
    LOSSY = 292,                   // "`lossy`"
    OP = 293,                      // "`op`"
    PATTERN = 294,                 // "`pattern`"
    PIPELINE = 295,                // "`pipeline`"
    PRIORITY = 296,                // "`priority`"
    REQUIRED = 297,                // "`required`"
    ROUNDING = 298,                // "`rounding`"
    RULE = 299,                    // "`rule`"
    SET = 300,                     // "`set`"
    SHARING = 301,                 // "`sharing`"
    SINCE = 302,                   // "`since`"
    TARGET = 303,                  // "`target`"
    TEST = 304,                    // "`test`"
    TRAIT = 305,                   // "`trait`"
    UNCHANGED = 306,               // "`unchanged`"
    USE = 307,                     // "`use`"
    WITH = 308,                    // "`with`"
    PREFIX = 309                   // PREFIX
      };
      /// Backward compatibility alias (Bison 3.6).
      typedef token_kind_type yytokentype;
    };

    /// Token kind, as returned by yylex.
    typedef token::token_kind_type token_kind_type;

    /// Backward compatibility alias (Bison 3.6).
    typedef token_kind_type token_type;

    /// Symbol kinds.
    struct symbol_kind
    {
      enum symbol_kind_type
      {
        YYNTOKENS = 77, ///< Number of tokens.
        S_YYEMPTY = -2,
        S_YYEOF = 0,                             // "the end of the file"
        S_YYerror = 1,                           // error
        S_YYUNDEF = 2,                           // "invalid token"
        S_NAME = 3,                              // "a name"
        S_INTEGER = 4,                           // "an integer"
        S_REAL = 5,                              // "a number"
        S_STRING = 6,                            // "a string"
        S_COMPARISON = 7,                        // "a comparison"
        S_BECOMES = 8,                           // "`=>`"
        S_GIVES = 9,                             // "`->`"
        S_SPREAD = 10,                           // "`...`"
        S_REST = 11,                             // "`..`"
        S_AND = 12,                              // "`&&`"
        S_OR = 13,                               // "`||`"
        S_CONST = 14,                            // "`const`"
        S_EACH = 15,                             // "`each`"
        S_FOR = 16,                              // "`for`"
        S_IF = 17,                               // "`if`"
        S_IN = 18,                               // "`in`"
        S_IS = 19,                               // "`is`"
        S_LET = 20,                              // "`let`"
        S_SOLE = 21,                             // "`sole`"
        S_WHERE = 22,                            // "`where`"
        S_AROUND = 23,                           // "`around`"
        S_PARTITION = 24,                        // "`partition`"
        S_PLACEMENT = 25,                        // "`placement`"
        S_AS = 26,                               // "`as`"
        S_BEFORE = 27,                           // "`before`"
        S_BUILTIN = 28,                          // "`builtin`"
        S_BY = 29,                               // "`by`"
        S_DIALECT = 30,                          // "`dialect`"
        S_EXACT = 31,                            // "`exact`"
        S_EXTEND = 32,                           // "`extend`"
        S_EXTERN = 33,                           // "`extern`"
        S_FACT = 34,                             // "`fact`"
        S_FN = 35,                               // "`fn`"
        S_FRAGILE = 36,                          // "`fragile`"
        S_LOSSY = 37,                            // "`lossy`"
        S_OP = 38,                               // "`op`"
        S_PATTERN = 39,                          // "`pattern`"
        S_PIPELINE = 40,                         // "`pipeline`"
        S_PRIORITY = 41,                         // "`priority`"
        S_REQUIRED = 42,                         // "`required`"
        S_ROUNDING = 43,                         // "`rounding`"
        S_RULE = 44,                             // "`rule`"
        S_SET = 45,                              // "`set`"
        S_SHARING = 46,                          // "`sharing`"
        S_SINCE = 47,                            // "`since`"
        S_TARGET = 48,                           // "`target`"
        S_TEST = 49,                             // "`test`"
        S_TRAIT = 50,                            // "`trait`"
        S_UNCHANGED = 51,                        // "`unchanged`"
        S_USE = 52,                              // "`use`"
        S_WITH = 53,                             // "`with`"
        S_54_ = 54,                              // '@'
        S_55_ = 55,                              // '?'
        S_56_ = 56,                              // ':'
        S_57_ = 57,                              // '|'
        S_58_ = 58,                              // '+'
        S_59_ = 59,                              // '-'
        S_60_ = 60,                              // '*'
        S_61_ = 61,                              // '/'
        S_62_ = 62,                              // '%'
        S_PREFIX = 63,                           // PREFIX
        S_64_ = 64,                              // '('
        S_65_ = 65,                              // '['
        S_66_ = 66,                              // '.'
        S_67_ = 67,                              // ';'
        S_68_ = 68,                              // '{'
        S_69_ = 69,                              // '}'
        S_70_ = 70,                              // ')'
        S_71_ = 71,                              // '='
        S_72_ = 72,                              // ','
        S_73_ = 73,                              // '$'
        S_74_ = 74,                              // ']'
        S_75_ = 75,                              // '!'
        S_76_ = 76,                              // '~'
        S_YYACCEPT = 77,                         // $accept
        S_file = 78,                             // file
        S_item = 79,                             // item
        S_path = 80,                             // path
        S_members = 81,                          // members
        S_rule_head = 82,                        // rule_head
        S_fidelity = 83,                         // fidelity
        S_rule_parameters = 84,                  // rule_parameters
        S_priority = 85,                         // priority
        S_roots = 86,                            // roots
        S_root = 87,                             // root
        S_sharing = 88,                          // sharing
        S_filter = 89,                           // filter
        S_order = 90,                            // order
        S_guards = 91,                           // guards
        S_statements = 92,                       // statements
        S_statement = 93,                        // statement
        S_let = 94,                              // let
        S_tests = 95,                            // tests
        S_test = 96,                             // test
        S_broken_test = 97,                      // broken_test
        S_test_options = 98,                     // test_options
        S_placement_head = 99,                   // placement_head
        S_lines = 100,                           // lines
        S_outcome = 101,                         // outcome
        S_signature = 102,                       // signature
        S_parameters = 103,                      // parameters
        S_some_parameters = 104,                 // some_parameters
        S_parameter = 105,                       // parameter
        S_arity = 106,                           // arity
        S_fallback = 107,                        // fallback
        S_fact = 108,                            // fact
        S_cases = 109,                           // cases
        S_target = 110,                          // target
        S_dialect = 111,                         // dialect
        S_options = 112,                         // options
        S_names = 113,                           // names
        S_since = 114,                           // since
        S_before = 115,                          // before
        S_results = 116,                         // results
        S_block = 117,                           // block
        S_clauses = 118,                         // clauses
        S_clause = 119,                          // clause
        S_expression = 120,                      // expression
        S_integer = 121,                         // integer
        S_expressions = 122,                     // expressions
        S_choices = 123,                         // choices
        S_arguments = 124,                       // arguments
        S_some_arguments = 125,                  // some_arguments
        S_argument = 126,                        // argument
        S_maybe_optional = 127,                  // maybe_optional
        S_name = 128,                            // name
        S_word = 129,                            // word
        S_label = 130                            // label
      };
    };

    /// (Internal) symbol kind.
    typedef symbol_kind::symbol_kind_type symbol_kind_type;

    /// The number of tokens.
    static const symbol_kind_type YYNTOKENS = symbol_kind::YYNTOKENS;

    /// A complete symbol.
    ///
    /// Expects its Base type to provide access to the symbol kind
    /// via kind ().
    ///
    /// Provide access to semantic value and location.
    template <typename Base>
    struct basic_symbol : Base
    {
      /// Alias to Base.
      typedef Base super_type;

      /// Default constructor.
      basic_symbol () YY_NOEXCEPT
        : value ()
        , location ()
      {}

#if 201103L <= YY_CPLUSPLUS
      /// Move constructor.
      basic_symbol (basic_symbol&& that)
        : Base (std::move (that))
        , value ()
        , location (std::move (that.location))
      {
        switch (this->kind ())
    {
      case symbol_kind::S_fidelity: // fidelity
        value.move< Fidelity > (std::move (that.value));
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
        value.move< std::string > (std::move (that.value));
        break;

      case symbol_kind::S_cases: // cases
        value.move< std::vector<syntax::Case> > (std::move (that.value));
        break;

      case symbol_kind::S_block: // block
      case symbol_kind::S_clauses: // clauses
        value.move< std::vector<syntax::Clause> > (std::move (that.value));
        break;

      case symbol_kind::S_members: // members
      case symbol_kind::S_names: // names
        value.move< std::vector<syntax::Name> > (std::move (that.value));
        break;

      case symbol_kind::S_tests: // tests
        value.move< std::vector<syntax::Test> > (std::move (that.value));
        break;

      case symbol_kind::S_clause: // clause
        value.move< syntax::Clause > (std::move (that.value));
        break;

      case symbol_kind::S_dialect: // dialect
        value.move< syntax::Dialect > (std::move (that.value));
        break;

      case symbol_kind::S_arity: // arity
        value.move< syntax::Form > (std::move (that.value));
        break;

      case symbol_kind::S_signature: // signature
      case symbol_kind::S_fact: // fact
        value.move< syntax::Function > (std::move (that.value));
        break;

      case symbol_kind::S_name: // name
        value.move< syntax::Name > (std::move (that.value));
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
        value.move< syntax::Node > (std::move (that.value));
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
        value.move< syntax::Nodes > (std::move (that.value));
        break;

      case symbol_kind::S_parameter: // parameter
        value.move< syntax::Parameter > (std::move (that.value));
        break;

      case symbol_kind::S_rule_parameters: // rule_parameters
      case symbol_kind::S_parameters: // parameters
      case symbol_kind::S_some_parameters: // some_parameters
      case symbol_kind::S_results: // results
        value.move< syntax::Parameters > (std::move (that.value));
        break;

      case symbol_kind::S_rule_head: // rule_head
      case symbol_kind::S_placement_head: // placement_head
      case symbol_kind::S_lines: // lines
        value.move< syntax::Rule > (std::move (that.value));
        break;

      case symbol_kind::S_target: // target
        value.move< syntax::Target > (std::move (that.value));
        break;

      case symbol_kind::S_test: // test
        value.move< syntax::Test > (std::move (that.value));
        break;

      default:
        break;
    }

      }
#endif

      /// Copy constructor.
      basic_symbol (const basic_symbol& that);

      /// Constructors for typed symbols.
#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, location_type&& l)
        : Base (t)
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const location_type& l)
        : Base (t)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, Fidelity&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const Fidelity& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, std::string&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const std::string& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, std::vector<syntax::Case>&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const std::vector<syntax::Case>& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, std::vector<syntax::Clause>&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const std::vector<syntax::Clause>& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, std::vector<syntax::Name>&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const std::vector<syntax::Name>& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, std::vector<syntax::Test>&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const std::vector<syntax::Test>& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, syntax::Clause&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const syntax::Clause& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, syntax::Dialect&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const syntax::Dialect& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, syntax::Form&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const syntax::Form& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, syntax::Function&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const syntax::Function& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, syntax::Name&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const syntax::Name& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, syntax::Node&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const syntax::Node& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, syntax::Nodes&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const syntax::Nodes& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, syntax::Parameter&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const syntax::Parameter& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, syntax::Parameters&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const syntax::Parameters& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, syntax::Rule&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const syntax::Rule& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, syntax::Target&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const syntax::Target& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

#if 201103L <= YY_CPLUSPLUS
      basic_symbol (typename Base::kind_type t, syntax::Test&& v, location_type&& l)
        : Base (t)
        , value (std::move (v))
        , location (std::move (l))
      {}
#else
      basic_symbol (typename Base::kind_type t, const syntax::Test& v, const location_type& l)
        : Base (t)
        , value (v)
        , location (l)
      {}
#endif

      /// Destroy the symbol.
      ~basic_symbol ()
      {
        clear ();
      }



      /// Destroy contents, and record that is empty.
      void clear () YY_NOEXCEPT
      {
        // User destructor.
        symbol_kind_type yykind = this->kind ();
        basic_symbol<Base>& yysym = *this;
        (void) yysym;
        switch (yykind)
        {
       default:
          break;
        }

        // Value type destructor.
switch (yykind)
    {
      case symbol_kind::S_fidelity: // fidelity
        value.template destroy< Fidelity > ();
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
        value.template destroy< std::string > ();
        break;

      case symbol_kind::S_cases: // cases
        value.template destroy< std::vector<syntax::Case> > ();
        break;

      case symbol_kind::S_block: // block
      case symbol_kind::S_clauses: // clauses
        value.template destroy< std::vector<syntax::Clause> > ();
        break;

      case symbol_kind::S_members: // members
      case symbol_kind::S_names: // names
        value.template destroy< std::vector<syntax::Name> > ();
        break;

      case symbol_kind::S_tests: // tests
        value.template destroy< std::vector<syntax::Test> > ();
        break;

      case symbol_kind::S_clause: // clause
        value.template destroy< syntax::Clause > ();
        break;

      case symbol_kind::S_dialect: // dialect
        value.template destroy< syntax::Dialect > ();
        break;

      case symbol_kind::S_arity: // arity
        value.template destroy< syntax::Form > ();
        break;

      case symbol_kind::S_signature: // signature
      case symbol_kind::S_fact: // fact
        value.template destroy< syntax::Function > ();
        break;

      case symbol_kind::S_name: // name
        value.template destroy< syntax::Name > ();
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
        value.template destroy< syntax::Node > ();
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
        value.template destroy< syntax::Nodes > ();
        break;

      case symbol_kind::S_parameter: // parameter
        value.template destroy< syntax::Parameter > ();
        break;

      case symbol_kind::S_rule_parameters: // rule_parameters
      case symbol_kind::S_parameters: // parameters
      case symbol_kind::S_some_parameters: // some_parameters
      case symbol_kind::S_results: // results
        value.template destroy< syntax::Parameters > ();
        break;

      case symbol_kind::S_rule_head: // rule_head
      case symbol_kind::S_placement_head: // placement_head
      case symbol_kind::S_lines: // lines
        value.template destroy< syntax::Rule > ();
        break;

      case symbol_kind::S_target: // target
        value.template destroy< syntax::Target > ();
        break;

      case symbol_kind::S_test: // test
        value.template destroy< syntax::Test > ();
        break;

      default:
        break;
    }

        Base::clear ();
      }

      /// The user-facing name of this symbol.
      const char *name () const YY_NOEXCEPT
      {
        return Parser::symbol_name (this->kind ());
      }

      /// Backward compatibility (Bison 3.6).
      symbol_kind_type type_get () const YY_NOEXCEPT;

      /// Whether empty.
      bool empty () const YY_NOEXCEPT;

      /// Destructive move, \a s is emptied into this.
      void move (basic_symbol& s);

      /// The semantic value.
      value_type value;

      /// The location.
      location_type location;

    private:
#if YY_CPLUSPLUS < 201103L
      /// Assignment operator.
      basic_symbol& operator= (const basic_symbol& that);
#endif
    };

    /// Type access provider for token (enum) based symbols.
    struct by_kind
    {
      /// The symbol kind as needed by the constructor.
      typedef token_kind_type kind_type;

      /// Default constructor.
      by_kind () YY_NOEXCEPT;

#if 201103L <= YY_CPLUSPLUS
      /// Move constructor.
      by_kind (by_kind&& that) YY_NOEXCEPT;
#endif

      /// Copy constructor.
      by_kind (const by_kind& that) YY_NOEXCEPT;

      /// Constructor from (external) token numbers.
      by_kind (kind_type t) YY_NOEXCEPT;



      /// Record that this symbol is empty.
      void clear () YY_NOEXCEPT;

      /// Steal the symbol kind from \a that.
      void move (by_kind& that);

      /// The (internal) type number (corresponding to \a type).
      /// \a empty when empty.
      symbol_kind_type kind () const YY_NOEXCEPT;

      /// Backward compatibility (Bison 3.6).
      symbol_kind_type type_get () const YY_NOEXCEPT;

      /// The symbol kind.
      /// \a S_YYEMPTY when empty.
      symbol_kind_type kind_;
    };

    /// Backward compatibility for a private implementation detail (Bison 3.6).
    typedef by_kind by_type;

    /// "External" symbols: returned by the scanner.
    struct symbol_type : basic_symbol<by_kind>
    {
      /// Superclass.
      typedef basic_symbol<by_kind> super_type;

      /// Empty symbol.
      symbol_type () YY_NOEXCEPT {}

      /// Constructor for valueless symbols, and symbols from each type.
#if 201103L <= YY_CPLUSPLUS
      symbol_type (int tok, location_type l)
        : super_type (token_kind_type (tok), std::move (l))
#else
      symbol_type (int tok, const location_type& l)
        : super_type (token_kind_type (tok), l)
#endif
      {}
#if 201103L <= YY_CPLUSPLUS
      symbol_type (int tok, std::string v, location_type l)
        : super_type (token_kind_type (tok), std::move (v), std::move (l))
#else
      symbol_type (int tok, const std::string& v, const location_type& l)
        : super_type (token_kind_type (tok), v, l)
#endif
      {}
    };

    /// Build a parser object.
    Parser (ParseState& state_yyarg);
    virtual ~Parser ();

#if 201103L <= YY_CPLUSPLUS
    /// Non copyable.
    Parser (const Parser&) = delete;
    /// Non copyable.
    Parser& operator= (const Parser&) = delete;
#endif

    /// Parse.  An alias for parse ().
    /// \returns  0 iff parsing succeeded.
    int operator() ();

    /// Parse.
    /// \returns  0 iff parsing succeeded.
    virtual int parse ();

#if YYDEBUG
    /// The current debugging stream.
    std::ostream& debug_stream () const YY_ATTRIBUTE_PURE;
    /// Set the current debugging stream.
    void set_debug_stream (std::ostream &);

    /// Type for debugging levels.
    typedef int debug_level_type;
    /// The current debugging level.
    debug_level_type debug_level () const YY_ATTRIBUTE_PURE;
    /// Set the current debugging level.
    void set_debug_level (debug_level_type l);
#endif

    /// Report a syntax error.
    /// \param loc    where the syntax error is found.
    /// \param msg    a description of the syntax error.
    virtual void error (const location_type& loc, const std::string& msg);

    /// Report a syntax error.
    void error (const syntax_error& err);

    /// The user-facing name of the symbol whose (internal) number is
    /// YYSYMBOL.  No bounds checking.
    static const char *symbol_name (symbol_kind_type yysymbol);

    // Implementation of make_symbol for each token kind.
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_YYEOF (location_type l)
      {
        return symbol_type (token::YYEOF, std::move (l));
      }
#else
      static
      symbol_type
      make_YYEOF (const location_type& l)
      {
        return symbol_type (token::YYEOF, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_YYerror (location_type l)
      {
        return symbol_type (token::YYerror, std::move (l));
      }
#else
      static
      symbol_type
      make_YYerror (const location_type& l)
      {
        return symbol_type (token::YYerror, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_YYUNDEF (location_type l)
      {
        return symbol_type (token::YYUNDEF, std::move (l));
      }
#else
      static
      symbol_type
      make_YYUNDEF (const location_type& l)
      {
        return symbol_type (token::YYUNDEF, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_NAME (std::string v, location_type l)
      {
        return symbol_type (token::NAME, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_NAME (const std::string& v, const location_type& l)
      {
        return symbol_type (token::NAME, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_INTEGER (std::string v, location_type l)
      {
        return symbol_type (token::INTEGER, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_INTEGER (const std::string& v, const location_type& l)
      {
        return symbol_type (token::INTEGER, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_REAL (std::string v, location_type l)
      {
        return symbol_type (token::REAL, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_REAL (const std::string& v, const location_type& l)
      {
        return symbol_type (token::REAL, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_STRING (std::string v, location_type l)
      {
        return symbol_type (token::STRING, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_STRING (const std::string& v, const location_type& l)
      {
        return symbol_type (token::STRING, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_COMPARISON (std::string v, location_type l)
      {
        return symbol_type (token::COMPARISON, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_COMPARISON (const std::string& v, const location_type& l)
      {
        return symbol_type (token::COMPARISON, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_BECOMES (location_type l)
      {
        return symbol_type (token::BECOMES, std::move (l));
      }
#else
      static
      symbol_type
      make_BECOMES (const location_type& l)
      {
        return symbol_type (token::BECOMES, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_GIVES (location_type l)
      {
        return symbol_type (token::GIVES, std::move (l));
      }
#else
      static
      symbol_type
      make_GIVES (const location_type& l)
      {
        return symbol_type (token::GIVES, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_SPREAD (location_type l)
      {
        return symbol_type (token::SPREAD, std::move (l));
      }
#else
      static
      symbol_type
      make_SPREAD (const location_type& l)
      {
        return symbol_type (token::SPREAD, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_REST (location_type l)
      {
        return symbol_type (token::REST, std::move (l));
      }
#else
      static
      symbol_type
      make_REST (const location_type& l)
      {
        return symbol_type (token::REST, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_AND (location_type l)
      {
        return symbol_type (token::AND, std::move (l));
      }
#else
      static
      symbol_type
      make_AND (const location_type& l)
      {
        return symbol_type (token::AND, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_OR (location_type l)
      {
        return symbol_type (token::OR, std::move (l));
      }
#else
      static
      symbol_type
      make_OR (const location_type& l)
      {
        return symbol_type (token::OR, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_CONST (location_type l)
      {
        return symbol_type (token::CONST, std::move (l));
      }
#else
      static
      symbol_type
      make_CONST (const location_type& l)
      {
        return symbol_type (token::CONST, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_EACH (location_type l)
      {
        return symbol_type (token::EACH, std::move (l));
      }
#else
      static
      symbol_type
      make_EACH (const location_type& l)
      {
        return symbol_type (token::EACH, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_FOR (location_type l)
      {
        return symbol_type (token::FOR, std::move (l));
      }
#else
      static
      symbol_type
      make_FOR (const location_type& l)
      {
        return symbol_type (token::FOR, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_IF (location_type l)
      {
        return symbol_type (token::IF, std::move (l));
      }
#else
      static
      symbol_type
      make_IF (const location_type& l)
      {
        return symbol_type (token::IF, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_IN (location_type l)
      {
        return symbol_type (token::IN, std::move (l));
      }
#else
      static
      symbol_type
      make_IN (const location_type& l)
      {
        return symbol_type (token::IN, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_IS (location_type l)
      {
        return symbol_type (token::IS, std::move (l));
      }
#else
      static
      symbol_type
      make_IS (const location_type& l)
      {
        return symbol_type (token::IS, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_LET (location_type l)
      {
        return symbol_type (token::LET, std::move (l));
      }
#else
      static
      symbol_type
      make_LET (const location_type& l)
      {
        return symbol_type (token::LET, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_SOLE (location_type l)
      {
        return symbol_type (token::SOLE, std::move (l));
      }
#else
      static
      symbol_type
      make_SOLE (const location_type& l)
      {
        return symbol_type (token::SOLE, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_WHERE (location_type l)
      {
        return symbol_type (token::WHERE, std::move (l));
      }
#else
      static
      symbol_type
      make_WHERE (const location_type& l)
      {
        return symbol_type (token::WHERE, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_AROUND (std::string v, location_type l)
      {
        return symbol_type (token::AROUND, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_AROUND (const std::string& v, const location_type& l)
      {
        return symbol_type (token::AROUND, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_PARTITION (std::string v, location_type l)
      {
        return symbol_type (token::PARTITION, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_PARTITION (const std::string& v, const location_type& l)
      {
        return symbol_type (token::PARTITION, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_PLACEMENT (std::string v, location_type l)
      {
        return symbol_type (token::PLACEMENT, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_PLACEMENT (const std::string& v, const location_type& l)
      {
        return symbol_type (token::PLACEMENT, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_AS (std::string v, location_type l)
      {
        return symbol_type (token::AS, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_AS (const std::string& v, const location_type& l)
      {
        return symbol_type (token::AS, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_BEFORE (std::string v, location_type l)
      {
        return symbol_type (token::BEFORE, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_BEFORE (const std::string& v, const location_type& l)
      {
        return symbol_type (token::BEFORE, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_BUILTIN (std::string v, location_type l)
      {
        return symbol_type (token::BUILTIN, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_BUILTIN (const std::string& v, const location_type& l)
      {
        return symbol_type (token::BUILTIN, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_BY (std::string v, location_type l)
      {
        return symbol_type (token::BY, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_BY (const std::string& v, const location_type& l)
      {
        return symbol_type (token::BY, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_DIALECT (std::string v, location_type l)
      {
        return symbol_type (token::DIALECT, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_DIALECT (const std::string& v, const location_type& l)
      {
        return symbol_type (token::DIALECT, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_EXACT (std::string v, location_type l)
      {
        return symbol_type (token::EXACT, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_EXACT (const std::string& v, const location_type& l)
      {
        return symbol_type (token::EXACT, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_EXTEND (std::string v, location_type l)
      {
        return symbol_type (token::EXTEND, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_EXTEND (const std::string& v, const location_type& l)
      {
        return symbol_type (token::EXTEND, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_EXTERN (std::string v, location_type l)
      {
        return symbol_type (token::EXTERN, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_EXTERN (const std::string& v, const location_type& l)
      {
        return symbol_type (token::EXTERN, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_FACT (std::string v, location_type l)
      {
        return symbol_type (token::FACT, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_FACT (const std::string& v, const location_type& l)
      {
        return symbol_type (token::FACT, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_FN (std::string v, location_type l)
      {
        return symbol_type (token::FN, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_FN (const std::string& v, const location_type& l)
      {
        return symbol_type (token::FN, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_FRAGILE (std::string v, location_type l)
      {
        return symbol_type (token::FRAGILE, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_FRAGILE (const std::string& v, const location_type& l)
      {
        return symbol_type (token::FRAGILE, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_LOSSY (std::string v, location_type l)
      {
        return symbol_type (token::LOSSY, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_LOSSY (const std::string& v, const location_type& l)
      {
        return symbol_type (token::LOSSY, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_OP (std::string v, location_type l)
      {
        return symbol_type (token::OP, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_OP (const std::string& v, const location_type& l)
      {
        return symbol_type (token::OP, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_PATTERN (std::string v, location_type l)
      {
        return symbol_type (token::PATTERN, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_PATTERN (const std::string& v, const location_type& l)
      {
        return symbol_type (token::PATTERN, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_PIPELINE (std::string v, location_type l)
      {
        return symbol_type (token::PIPELINE, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_PIPELINE (const std::string& v, const location_type& l)
      {
        return symbol_type (token::PIPELINE, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_PRIORITY (std::string v, location_type l)
      {
        return symbol_type (token::PRIORITY, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_PRIORITY (const std::string& v, const location_type& l)
      {
        return symbol_type (token::PRIORITY, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_REQUIRED (std::string v, location_type l)
      {
        return symbol_type (token::REQUIRED, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_REQUIRED (const std::string& v, const location_type& l)
      {
        return symbol_type (token::REQUIRED, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_ROUNDING (std::string v, location_type l)
      {
        return symbol_type (token::ROUNDING, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_ROUNDING (const std::string& v, const location_type& l)
      {
        return symbol_type (token::ROUNDING, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_RULE (std::string v, location_type l)
      {
        return symbol_type (token::RULE, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_RULE (const std::string& v, const location_type& l)
      {
        return symbol_type (token::RULE, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_SET (std::string v, location_type l)
      {
        return symbol_type (token::SET, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_SET (const std::string& v, const location_type& l)
      {
        return symbol_type (token::SET, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_SHARING (std::string v, location_type l)
      {
        return symbol_type (token::SHARING, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_SHARING (const std::string& v, const location_type& l)
      {
        return symbol_type (token::SHARING, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_SINCE (std::string v, location_type l)
      {
        return symbol_type (token::SINCE, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_SINCE (const std::string& v, const location_type& l)
      {
        return symbol_type (token::SINCE, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_TARGET (std::string v, location_type l)
      {
        return symbol_type (token::TARGET, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_TARGET (const std::string& v, const location_type& l)
      {
        return symbol_type (token::TARGET, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_TEST (std::string v, location_type l)
      {
        return symbol_type (token::TEST, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_TEST (const std::string& v, const location_type& l)
      {
        return symbol_type (token::TEST, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_TRAIT (std::string v, location_type l)
      {
        return symbol_type (token::TRAIT, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_TRAIT (const std::string& v, const location_type& l)
      {
        return symbol_type (token::TRAIT, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_UNCHANGED (std::string v, location_type l)
      {
        return symbol_type (token::UNCHANGED, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_UNCHANGED (const std::string& v, const location_type& l)
      {
        return symbol_type (token::UNCHANGED, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_USE (std::string v, location_type l)
      {
        return symbol_type (token::USE, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_USE (const std::string& v, const location_type& l)
      {
        return symbol_type (token::USE, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_WITH (std::string v, location_type l)
      {
        return symbol_type (token::WITH, std::move (v), std::move (l));
      }
#else
      static
      symbol_type
      make_WITH (const std::string& v, const location_type& l)
      {
        return symbol_type (token::WITH, v, l);
      }
#endif
#if 201103L <= YY_CPLUSPLUS
      static
      symbol_type
      make_PREFIX (location_type l)
      {
        return symbol_type (token::PREFIX, std::move (l));
      }
#else
      static
      symbol_type
      make_PREFIX (const location_type& l)
      {
        return symbol_type (token::PREFIX, l);
      }
#endif


    class context
    {
    public:
      context (const Parser& yyparser, const symbol_type& yyla);
      const symbol_type& lookahead () const YY_NOEXCEPT { return yyla_; }
      symbol_kind_type token () const YY_NOEXCEPT { return yyla_.kind (); }
      const location_type& location () const YY_NOEXCEPT { return yyla_.location; }

      /// Put in YYARG at most YYARGN of the expected tokens, and return the
      /// number of tokens stored in YYARG.  If YYARG is null, return the
      /// number of expected tokens (guaranteed to be less than YYNTOKENS).
      int expected_tokens (symbol_kind_type yyarg[], int yyargn) const;

    private:
      const Parser& yyparser_;
      const symbol_type& yyla_;
    };

  private:
#if YY_CPLUSPLUS < 201103L
    /// Non copyable.
    Parser (const Parser&);
    /// Non copyable.
    Parser& operator= (const Parser&);
#endif

    /// Check the lookahead yytoken.
    /// \returns  true iff the token will be eventually shifted.
    bool yy_lac_check_ (symbol_kind_type yytoken) const;
    /// Establish the initial context if no initial context currently exists.
    /// \returns  true iff the token will be eventually shifted.
    bool yy_lac_establish_ (symbol_kind_type yytoken);
    /// Discard any previous initial lookahead context because of event.
    /// \param event  the event which caused the lookahead to be discarded.
    ///               Only used for debbuging output.
    void yy_lac_discard_ (const char* event);

    /// Stored state numbers (used for stacks).
    typedef short state_type;

    /// Report a syntax error
    /// \param yyctx     the context in which the error occurred.
    void report_syntax_error (const context& yyctx) const;
    /// Compute post-reduction state.
    /// \param yystate   the current state
    /// \param yysym     the nonterminal to push on the stack
    static state_type yy_lr_goto_state_ (state_type yystate, int yysym);

    /// Whether the given \c yypact_ value indicates a defaulted state.
    /// \param yyvalue   the value to check
    static bool yy_pact_value_is_default_ (int yyvalue) YY_NOEXCEPT;

    /// Whether the given \c yytable_ value indicates a syntax error.
    /// \param yyvalue   the value to check
    static bool yy_table_value_is_error_ (int yyvalue) YY_NOEXCEPT;

    static const short yypact_ninf_;
    static const short yytable_ninf_;

    /// Convert a scanner token kind \a t to a symbol kind.
    /// In theory \a t should be a token_kind_type, but character literals
    /// are valid, yet not members of the token_kind_type enum.
    static symbol_kind_type yytranslate_ (int t) YY_NOEXCEPT;



    // Tables.
    // YYPACT[STATE-NUM] -- Index in YYTABLE of the portion describing
    // STATE-NUM.
    static const short yypact_[];

    // YYDEFACT[STATE-NUM] -- Default reduction number in state STATE-NUM.
    // Performed when YYTABLE does not specify something else to do.  Zero
    // means the default is an error.
    static const unsigned char yydefact_[];

    // YYPGOTO[NTERM-NUM].
    static const short yypgoto_[];

    // YYDEFGOTO[NTERM-NUM].
    static const short yydefgoto_[];

    // YYTABLE[YYPACT[STATE-NUM]] -- What to do in state STATE-NUM.  If
    // positive, shift that token.  If negative, reduce the rule whose
    // number is the opposite.  If YYTABLE_NINF, syntax error.
    static const short yytable_[];

    static const short yycheck_[];

    // YYSTOS[STATE-NUM] -- The symbol kind of the accessing symbol of
    // state STATE-NUM.
    static const unsigned char yystos_[];

    // YYR1[RULE-NUM] -- Symbol kind of the left-hand side of rule RULE-NUM.
    static const unsigned char yyr1_[];

    // YYR2[RULE-NUM] -- Number of symbols on the right-hand side of rule RULE-NUM.
    static const signed char yyr2_[];


#if YYDEBUG
    // YYRLINE[YYN] -- Source line where rule number YYN was defined.
    static const short yyrline_[];
    /// Report on the debug stream that the rule \a r is going to be reduced.
    virtual void yy_reduce_print_ (int r) const;
    /// Print the state stack on the debug stream.
    virtual void yy_stack_print_ () const;

    /// Debugging level.
    int yydebug_;
    /// Debug stream.
    std::ostream* yycdebug_;

    /// \brief Display a symbol kind, value and location.
    /// \param yyo    The output stream.
    /// \param yysym  The symbol.
    template <typename Base>
    void yy_print_ (std::ostream& yyo, const basic_symbol<Base>& yysym) const;
#endif

    /// \brief Reclaim the memory associated to a symbol.
    /// \param yymsg     Why this token is reclaimed.
    ///                  If null, print nothing.
    /// \param yysym     The symbol.
    template <typename Base>
    void yy_destroy_ (const char* yymsg, basic_symbol<Base>& yysym) const;

  private:
    /// Type access provider for state based symbols.
    struct by_state
    {
      /// Default constructor.
      by_state () YY_NOEXCEPT;

      /// The symbol kind as needed by the constructor.
      typedef state_type kind_type;

      /// Constructor.
      by_state (kind_type s) YY_NOEXCEPT;

      /// Copy constructor.
      by_state (const by_state& that) YY_NOEXCEPT;

      /// Record that this symbol is empty.
      void clear () YY_NOEXCEPT;

      /// Steal the symbol kind from \a that.
      void move (by_state& that);

      /// The symbol kind (corresponding to \a state).
      /// \a symbol_kind::S_YYEMPTY when empty.
      symbol_kind_type kind () const YY_NOEXCEPT;

      /// The state number used to denote an empty symbol.
      /// We use the initial state, as it does not have a value.
      enum { empty_state = 0 };

      /// The state.
      /// \a empty when empty.
      state_type state;
    };

    /// "Internal" symbol: element of the stack.
    struct stack_symbol_type : basic_symbol<by_state>
    {
      /// Superclass.
      typedef basic_symbol<by_state> super_type;
      /// Construct an empty symbol.
      stack_symbol_type ();
      /// Move or copy construction.
      stack_symbol_type (YY_RVREF (stack_symbol_type) that);
      /// Steal the contents from \a sym to build this.
      stack_symbol_type (state_type s, YY_MOVE_REF (symbol_type) sym);
#if YY_CPLUSPLUS < 201103L
      /// Assignment, needed by push_back by some old implementations.
      /// Moves the contents of that.
      stack_symbol_type& operator= (stack_symbol_type& that);

      /// Assignment, needed by push_back by other implementations.
      /// Needed by some other old implementations.
      stack_symbol_type& operator= (const stack_symbol_type& that);
#endif
    };

    /// A stack with random access from its top.
    template <typename T, typename S = std::vector<T> >
    class stack
    {
    public:
      // Hide our reversed order.
      typedef typename S::iterator iterator;
      typedef typename S::const_iterator const_iterator;
      typedef typename S::size_type size_type;
      typedef typename std::ptrdiff_t index_type;

      stack (size_type n = 200) YY_NOEXCEPT
        : seq_ (n)
      {}

#if 201103L <= YY_CPLUSPLUS
      /// Non copyable.
      stack (const stack&) = delete;
      /// Non copyable.
      stack& operator= (const stack&) = delete;
#endif

      /// Random access.
      ///
      /// Index 0 returns the topmost element.
      const T&
      operator[] (index_type i) const
      {
        return seq_[size_type (size () - 1 - i)];
      }

      /// Random access.
      ///
      /// Index 0 returns the topmost element.
      T&
      operator[] (index_type i)
      {
        return seq_[size_type (size () - 1 - i)];
      }

      /// Steal the contents of \a t.
      ///
      /// Close to move-semantics.
      void
      push (YY_MOVE_REF (T) t)
      {
        seq_.push_back (T ());
        operator[] (0).move (t);
      }

      /// Pop elements from the stack.
      void
      pop (std::ptrdiff_t n = 1) YY_NOEXCEPT
      {
        for (; 0 < n; --n)
          seq_.pop_back ();
      }

      /// Pop all elements from the stack.
      void
      clear () YY_NOEXCEPT
      {
        seq_.clear ();
      }

      /// Number of elements on the stack.
      index_type
      size () const YY_NOEXCEPT
      {
        return index_type (seq_.size ());
      }

      /// Iterator on top of the stack (going downwards).
      const_iterator
      begin () const YY_NOEXCEPT
      {
        return seq_.begin ();
      }

      /// Bottom of the stack.
      const_iterator
      end () const YY_NOEXCEPT
      {
        return seq_.end ();
      }

      /// Present a slice of the top of a stack.
      class slice
      {
      public:
        slice (const stack& stack, index_type range) YY_NOEXCEPT
          : stack_ (stack)
          , range_ (range)
        {}

        const T&
        operator[] (index_type i) const
        {
          return stack_[range_ - i];
        }

      private:
        const stack& stack_;
        index_type range_;
      };

    private:
#if YY_CPLUSPLUS < 201103L
      /// Non copyable.
      stack (const stack&);
      /// Non copyable.
      stack& operator= (const stack&);
#endif
      /// The wrapped container.
      S seq_;
    };


    /// Stack type.
    typedef stack<stack_symbol_type> stack_type;

    /// The stack.
    stack_type yystack_;
    /// The stack for LAC.
    /// Logically, the yy_lac_stack's lifetime is confined to the function
    /// yy_lac_check_. We just store it as a member of this class to hold
    /// on to the memory and to avoid frequent reallocations.
    /// Since yy_lac_check_ is const, this member must be mutable.
    mutable std::vector<state_type> yylac_stack_;
    /// Whether an initial LAC context was established.
    bool yy_lac_established_;


    /// Push a new state on the stack.
    /// \param m    a debug message to display
    ///             if null, no trace is output.
    /// \param sym  the symbol
    /// \warning the contents of \a s.value is stolen.
    void yypush_ (const char* m, YY_MOVE_REF (stack_symbol_type) sym);

    /// Push a new look ahead token on the state on the stack.
    /// \param m    a debug message to display
    ///             if null, no trace is output.
    /// \param s    the state
    /// \param sym  the symbol (for its value and location).
    /// \warning the contents of \a sym.value is stolen.
    void yypush_ (const char* m, state_type s, YY_MOVE_REF (symbol_type) sym);

    /// Pop \a n symbols from the stack.
    void yypop_ (int n = 1) YY_NOEXCEPT;

    /// Constants.
    enum
    {
      yylast_ = 1686,     ///< Last index in yytable_.
      yynnts_ = 54,  ///< Number of nonterminal symbols.
      yyfinal_ = 2 ///< Termination state number.
    };


    // User arguments.
    ParseState& state;

  };

  inline
  Parser::symbol_kind_type
  Parser::yytranslate_ (int t) YY_NOEXCEPT
  {
    // YYTRANSLATE[TOKEN-NUM] -- Symbol number corresponding to
    // TOKEN-NUM as returned by yylex.
    static
    const signed char
    translate_table[] =
    {
       0,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,    75,     2,     2,    73,    62,     2,     2,
      64,    70,    60,    58,    72,    59,    66,    61,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,    56,    67,
       2,    71,     2,    55,    54,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,    65,     2,    74,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,    68,    57,    69,    76,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     2,     2,     2,     2,
       2,     2,     2,     2,     2,     2,     1,     2,     3,     4,
       5,     6,     7,     8,     9,    10,    11,    12,    13,    14,
      15,    16,    17,    18,    19,    20,    21,    22,    23,    24,
      25,    26,    27,    28,    29,    30,    31,    32,    33,    34,
      35,    36,    37,    38,    39,    40,    41,    42,    43,    44,
      45,    46,    47,    48,    49,    50,    51,    52,    53,    63
    };
    // Last valid token kind.
    const int code_max = 309;

    if (t <= 0)
      return symbol_kind::S_YYEOF;
    else if (t <= code_max)
      return static_cast <symbol_kind_type> (translate_table[t]);
    else
      return symbol_kind::S_YYUNDEF;
  }

  // basic_symbol.
  template <typename Base>
  Parser::basic_symbol<Base>::basic_symbol (const basic_symbol& that)
    : Base (that)
    , value ()
    , location (that.location)
  {
    switch (this->kind ())
    {
      case symbol_kind::S_fidelity: // fidelity
        value.copy< Fidelity > (YY_MOVE (that.value));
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
        value.copy< std::string > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_cases: // cases
        value.copy< std::vector<syntax::Case> > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_block: // block
      case symbol_kind::S_clauses: // clauses
        value.copy< std::vector<syntax::Clause> > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_members: // members
      case symbol_kind::S_names: // names
        value.copy< std::vector<syntax::Name> > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_tests: // tests
        value.copy< std::vector<syntax::Test> > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_clause: // clause
        value.copy< syntax::Clause > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_dialect: // dialect
        value.copy< syntax::Dialect > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_arity: // arity
        value.copy< syntax::Form > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_signature: // signature
      case symbol_kind::S_fact: // fact
        value.copy< syntax::Function > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_name: // name
        value.copy< syntax::Name > (YY_MOVE (that.value));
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
        value.copy< syntax::Node > (YY_MOVE (that.value));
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
        value.copy< syntax::Nodes > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_parameter: // parameter
        value.copy< syntax::Parameter > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_rule_parameters: // rule_parameters
      case symbol_kind::S_parameters: // parameters
      case symbol_kind::S_some_parameters: // some_parameters
      case symbol_kind::S_results: // results
        value.copy< syntax::Parameters > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_rule_head: // rule_head
      case symbol_kind::S_placement_head: // placement_head
      case symbol_kind::S_lines: // lines
        value.copy< syntax::Rule > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_target: // target
        value.copy< syntax::Target > (YY_MOVE (that.value));
        break;

      case symbol_kind::S_test: // test
        value.copy< syntax::Test > (YY_MOVE (that.value));
        break;

      default:
        break;
    }

  }




  template <typename Base>
  Parser::symbol_kind_type
  Parser::basic_symbol<Base>::type_get () const YY_NOEXCEPT
  {
    return this->kind ();
  }


  template <typename Base>
  bool
  Parser::basic_symbol<Base>::empty () const YY_NOEXCEPT
  {
    return this->kind () == symbol_kind::S_YYEMPTY;
  }

  template <typename Base>
  void
  Parser::basic_symbol<Base>::move (basic_symbol& s)
  {
    super_type::move (s);
    switch (this->kind ())
    {
      case symbol_kind::S_fidelity: // fidelity
        value.move< Fidelity > (YY_MOVE (s.value));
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
        value.move< std::string > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_cases: // cases
        value.move< std::vector<syntax::Case> > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_block: // block
      case symbol_kind::S_clauses: // clauses
        value.move< std::vector<syntax::Clause> > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_members: // members
      case symbol_kind::S_names: // names
        value.move< std::vector<syntax::Name> > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_tests: // tests
        value.move< std::vector<syntax::Test> > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_clause: // clause
        value.move< syntax::Clause > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_dialect: // dialect
        value.move< syntax::Dialect > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_arity: // arity
        value.move< syntax::Form > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_signature: // signature
      case symbol_kind::S_fact: // fact
        value.move< syntax::Function > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_name: // name
        value.move< syntax::Name > (YY_MOVE (s.value));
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
        value.move< syntax::Node > (YY_MOVE (s.value));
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
        value.move< syntax::Nodes > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_parameter: // parameter
        value.move< syntax::Parameter > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_rule_parameters: // rule_parameters
      case symbol_kind::S_parameters: // parameters
      case symbol_kind::S_some_parameters: // some_parameters
      case symbol_kind::S_results: // results
        value.move< syntax::Parameters > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_rule_head: // rule_head
      case symbol_kind::S_placement_head: // placement_head
      case symbol_kind::S_lines: // lines
        value.move< syntax::Rule > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_target: // target
        value.move< syntax::Target > (YY_MOVE (s.value));
        break;

      case symbol_kind::S_test: // test
        value.move< syntax::Test > (YY_MOVE (s.value));
        break;

      default:
        break;
    }

    location = YY_MOVE (s.location);
  }

  // by_kind.
  inline
  Parser::by_kind::by_kind () YY_NOEXCEPT
    : kind_ (symbol_kind::S_YYEMPTY)
  {}

#if 201103L <= YY_CPLUSPLUS
  inline
  Parser::by_kind::by_kind (by_kind&& that) YY_NOEXCEPT
    : kind_ (that.kind_)
  {
    that.clear ();
  }
#endif

  inline
  Parser::by_kind::by_kind (const by_kind& that) YY_NOEXCEPT
    : kind_ (that.kind_)
  {}

  inline
  Parser::by_kind::by_kind (token_kind_type t) YY_NOEXCEPT
    : kind_ (yytranslate_ (t))
  {}



  inline
  void
  Parser::by_kind::clear () YY_NOEXCEPT
  {
    kind_ = symbol_kind::S_YYEMPTY;
  }

  inline
  void
  Parser::by_kind::move (by_kind& that)
  {
    kind_ = that.kind_;
    that.clear ();
  }

  inline
  Parser::symbol_kind_type
  Parser::by_kind::kind () const YY_NOEXCEPT
  {
    return kind_;
  }


  inline
  Parser::symbol_kind_type
  Parser::by_kind::type_get () const YY_NOEXCEPT
  {
    return this->kind ();
  }


} } // regraft::grammar


// "%code provides" blocks.

namespace regraft::grammar {
Parser::symbol_type yylex(ParseState& state);
}



#endif // !YY_YY_PARSER_HPP_INCLUDED
