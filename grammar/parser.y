// The grammar of rule files.
%require "3.8"
%language "c++"
%define api.namespace {regraft::grammar}
%define api.parser.class {Parser}
%define api.token.constructor
%define api.value.type variant
%define api.value.automove
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%param {ParseState& state}
%expect 0

%code requires {
#include "grammar/parse_state.hpp"
}

%code provides {
namespace regraft::grammar {
Parser::symbol_type yylex(ParseState& state);
}
}

%code {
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
}

%token YYEOF 0 "the end of the file"
%token <std::string> NAME "a name" INTEGER "an integer" REAL "a number" STRING "a string" COMPARISON "a comparison"
%token BECOMES "`=>`" GIVES "`->`" SPREAD "`...`" REST "`..`" AND "`&&`" OR "`||`"
// Reserved words.
%token CONST "`const`" EACH "`each`" FOR "`for`" IF "`if`" IN "`in`" IS "`is`" LET "`let`" SOLE "`sole`" WHERE "`where`"
// Words that are names wherever a name can stand.
%token <std::string>
  AROUND "`around`" PARTITION "`partition`" PLACEMENT "`placement`"
  AS "`as`" BEFORE "`before`" BUILTIN "`builtin`" BY "`by`" DIALECT "`dialect`" EXACT "`exact`" EXTEND "`extend`"
  EXTERN "`extern`" FACT "`fact`" FN "`fn`" FRAGILE "`fragile`" LOSSY "`lossy`" OP "`op`" PATTERN "`pattern`"
  PIPELINE "`pipeline`" PRIORITY "`priority`" REQUIRED "`required`" ROUNDING "`rounding`" RULE "`rule`" SET "`set`"
  SHARING "`sharing`" SINCE "`since`" TARGET "`target`" TEST "`test`" TRAIT "`trait`"
  UNCHANGED "`unchanged`" USE "`use`" WITH "`with`"

%type <std::string> word label path
%type <syntax::Name> name
%type <std::vector<syntax::Name>> names members
%type <syntax::Node> expression maybe_optional argument let statement root integer priority since before fallback
%type <syntax::Node> sharing filter order
%type <syntax::Nodes> arguments some_arguments expressions choices statements guards roots options test_options
%type <syntax::Parameter> parameter
%type <syntax::Parameters> parameters some_parameters rule_parameters results
%type <syntax::Form> arity
%type <Fidelity> fidelity
%type <syntax::Rule> rule_head placement_head lines
%type <syntax::Nodes> outcome
%type <syntax::Test> test
%type <std::vector<syntax::Test>> tests
%type <syntax::Function> signature fact
%type <std::vector<syntax::Case>> cases
%type <syntax::Target> target
%type <syntax::Dialect> dialect
%type <syntax::Clause> clause
%type <std::vector<syntax::Clause>> clauses block

%right '@'
%right '?' ':'
%left OR
%left AND
%nonassoc COMPARISON IN
%left '|'
%nonassoc IS
%left '+' '-'
%left '*' '/' '%'
%precedence PREFIX
%precedence '(' '[' '.'

%%

file: %empty | file item;

item
  : USE path ';' { state.file.imports.push_back({$2 + ".rules", @2}); }
  | USE STRING ';' { state.file.imports.push_back({$2, @2}); }
  | rule_head '{' roots guards BECOMES statements ';' tests '}' {
      syntax::Rule rule = $1;
      rule.roots = $3, rule.guards = $4, rule.result = $6, rule.tests = $8;
      state.file.rules.push_back(std::move(rule));
    }
  | rule_head '{' error ';' tests '}' {}
  | lines '}' { state.file.rules.push_back($1); }
  | PATTERN name '(' arguments ')' '=' expression guards ';' {
      state.file.patterns.push_back({state.item(@$, $2), $4, $7, $8});
    }
  | signature '=' statements ';' { state.file.functions.emplace_back($1).body = $3; }
  | EXTERN signature ';' { state.file.functions.emplace_back($2).origin = Origin::host; state.file.functions.back().doc = state.docs[@1.begin]; }
  | BUILTIN signature ';' { state.file.functions.emplace_back($2).origin = Origin::engine; state.file.functions.back().doc = state.docs[@1.begin]; }
  | fact '=' statements ';' { state.file.functions.emplace_back($1).body = $3; }
  | fact '{' cases '}' { state.file.functions.emplace_back($1).cases = $3; }
  | target '}' { state.file.targets.push_back($1); }
  | FRAGILE expression guards ';' { state.file.fragile.push_back({state.item(@$, {$1, @1}), {$2, $3}}); }
  | SET name '{' members '}' { state.file.groups.push_back({state.item(@$, $2), false, $4}); }
  | PIPELINE name '{' members '}' { state.file.groups.push_back({state.item(@$, $2), true, $4}); }
  | dialect '}' { state.file.dialects.push_back($1); }
  | test { state.file.tests.push_back($1); }
  | broken_test
  | error ';' {}
  | error '}' {}
  ;

path: word | path '.' word { $$ = $1 + "/" + $3; };
members: %empty {} | members name ';' { $$ = append($1, $2); };

// Rules.

rule_head
  : fidelity RULE name rule_parameters priority { $$ = {state.item(@$, $3), $1, $4, $5}; }
  | REQUIRED fidelity RULE name rule_parameters priority {
      $$ = {state.item(@$, $4), $2, $5, $6};
      $$.is_required = true;
    }
  | RULE name rule_parameters priority {
      state.diagnostics.error(@1, "a rule states its fidelity: write `exact`, `rounding` or `lossy` before `rule`");
    }
  ;
fidelity: EXACT { $$ = Fidelity::exact; } | ROUNDING { $$ = Fidelity::rounding; } | LOSSY { $$ = Fidelity::lossy; };
rule_parameters: %empty {} | '(' parameters ')' { $$ = $2; };
priority: %empty {} | PRIORITY expression { $$ = $2; };

roots: root { $$ = append({}, $1); } | roots ',' root { $$ = append($1, $3); };
root
  : expression
  | EACH expression sharing filter order { $$ = state.node(Form::each, @$, "", $2, $3, $4, $5); }
  | EACH expression FOR word IN expression filter {
      $$ = state.node(Form::each_for, @$, "", $2, state.node(Form::name, @4, $4), $7, $6);
    }
  ;
sharing: %empty {} | SHARING expression { $$ = $2; };
filter: %empty {} | IF expression { $$ = $2; };
order: %empty {} | BY expression { $$ = $2; };
guards: %empty {} | WHERE statements { $$ = $2; };

statements: statement { $$ = append({}, $1); } | statements ',' statement { $$ = append($1, $3); };
statement: expression | let;
let: LET expression '=' expression { $$ = state.node(Form::let, @$, "", $2, $4); };

tests: %empty {} | tests test { $$ = append($1, $2); } | tests broken_test { $$ = $1; };
test
  : TEST '(' arguments ')' statements BECOMES statements test_options ';' { $$ = {@$, $3, $5, $7, $8}; }
  | TEST '(' arguments ')' statements UNCHANGED test_options ';' { $$ = {@$, $3, $5, {}, $7}; }
  ;
broken_test: TEST error ';';
test_options: %empty {} | WITH some_arguments { $$ = $2; };

// Placements and partitions.

placement_head
  : fidelity PLACEMENT name rule_parameters {
      $$ = {state.item(@$, $3), $1, $4};
      $$.strategy = Strategy::placement;
    }
  | REQUIRED fidelity PLACEMENT name rule_parameters {
      $$ = {state.item(@$, $4), $2, $5};
      $$.strategy = Strategy::placement, $$.is_required = true;
    }
  | PLACEMENT name rule_parameters {
      state.diagnostics.error(@1, "a placement states its fidelity: write `exact`, `rounding` or `lossy` before `placement`");
    }
  ;
lines
  : placement_head '{' { $$ = $1; }
  | PARTITION name rule_parameters '{' {
      $$ = {state.item(@$, $2), Fidelity::exact, $3};
      $$.strategy = Strategy::partition;
    }
  | lines NAME expression guards outcome ';' { $$ = $1; $$.lines.push_back({state.item(@2, {$2, @2}), {$3, $4, $5}}); }
  | lines NAME expression '=' statements ';' { $$ = $1; $$.conversions.push_back({{$2, @2}, $3, $5}); }
  | lines FOR name IN expression AROUND expression guards ';' { $$ = $1; $$.seeds.push_back({{$7, $8, append({}, $5)}, $3}); }
  | lines test { $$ = $1; $$.tests.push_back($2); }
  | lines error ';' { $$ = $1; }
  ;
outcome: %empty {} | BECOMES statements { $$ = $2; };

// Functions.

signature: FN name '(' parameters ')' GIVES maybe_optional { $$ = {state.item(@$, $2), Origin::rules, $4, $7}; };
parameters: %empty {} | some_parameters | some_parameters ',' { $$ = $1; };
some_parameters: parameter { $$ = append({}, $1); } | some_parameters ',' parameter { $$ = append($1, $3); };
parameter: label arity ':' maybe_optional fallback { $$ = {{$1, @1}, $2, $4, $5}; };
arity: %empty { $$ = Form::absent; } | '?' { $$ = Form::optional; } | SPREAD { $$ = Form::spread; };
fallback: %empty {} | '=' expression { $$ = $2; };

// Facts and targets.

fact: FACT name '(' parameters ')' GIVES expression { $$ = {state.item(@$, $2), Origin::fact, $4, $7}; };
cases
  : %empty {}
  | cases expression guards BECOMES statements ';' { $$ = append($1, {$2, $3, $5}); }
  | cases error ';' { $$ = $1; }
  ;

target
  : TARGET name '{' { $$ = {state.item(@$, $2)}; }
  | target name ';' { $$ = $1; $$.included.push_back($2); }
  | target name expression guards outcome ';' { $$ = $1; $$.claims.push_back({state.item(@2, $2), {$3, $4, $5}}); }
  | target error ';' { $$ = $1; }
  ;

// Dialects.

dialect
  : DIALECT name options '{' { $$ = {state.item(@$, $2), $3}; }
  | dialect TRAIT name ';' { $$ = $1; $$.traits.push_back($3); }
  | dialect let ';' { $$ = $1; $$.lets.push_back($2); }
  | dialect OP label since '(' parameters ')' results block {
      $$ = $1;
      $$.operators.push_back({state.item(@2, {$3, @3}), $4, $6, $8, $9});
    }
  | dialect EXTEND names since before block { $$ = $1; $$.extensions.push_back({$3, $4, $5, $6}); }
  | dialect error block { $$ = $1; }
  ;
options: %empty {} | '(' arguments ')' { $$ = $2; };
names: name { $$ = append({}, $1); } | names ',' name { $$ = append($1, $3); };
since: %empty {} | SINCE integer { $$ = $2; };
before: %empty {} | BEFORE integer { $$ = $2; };
results: %empty {} | GIVES '(' parameters ')' { $$ = $3; };
block: ';' {} | '{' clauses '}' { $$ = $2; };
clauses: %empty {} | clauses clause ';' { $$ = append($1, $2); };
clause
  : expression { $$ = {Verb::state, $1}; }
  | expression '=' expression { $$ = {Verb::assign, $1, append({}, $3)}; }
  | expression IF expression { $$ = {Verb::condition, $1, append({}, $3)}; }
  | expression AS word { $$ = {Verb::rename, $1, append({}, state.node(Form::name, @3, $3))}; }
  | BECOMES statements { $$ = {Verb::body, {.span = @1}, $2}; }
  | error {}
  ;

// Expressions, patterns and types.

expression
  : word { $$ = state.node(Form::name, @$, $1); }
  | integer
  | REAL { $$ = state.node(Form::real, @$, $1); }
  | STRING { $$ = state.node(Form::string, @$, $1); }
  | '$' word { $$ = state.node(Form::any_operator, @$, $2); }
  | '{' choices '}' { $$ = state.node(Form::operators, @$, "", $2); }
  | '(' arguments ')' {
      syntax::Nodes items = $2;
      const bool groups = items.size() == 1 && items[0].form < Form::optional;
      $$ = groups ? std::move(items[0]) : state.node(Form::tuple, @$, "", std::move(items));
    }
  | '[' arguments ']' { $$ = state.node(Form::list, @$, "", $2); }
  | '[' expression FOR names IN expressions filter ']' {
      syntax::Nodes variables;
      for (syntax::Name& name : $4) variables.push_back(state.node(Form::name, name.span, std::move(name.text)));
      $$ = state.node(Form::comprehension, @$, "", $2, state.node(Form::tuple, @4, "", std::move(variables)),
                      state.node(Form::tuple, @6, "", $6), $7);
    }
  | expression '(' arguments ')' { $$ = state.node(Form::call, @$, "", prepend($1, $3)); }
  | expression '[' arguments ']' { $$ = state.node(Form::index, @$, "", prepend($1, $3)); }
  | expression '.' label { $$ = state.node(Form::member, @$, $3, $1); }
  | '-' expression %prec PREFIX { $$ = state.node(Form::unary, @$, "-", $2); }
  | '!' expression %prec PREFIX { $$ = state.node(Form::unary, @$, "!", $2); }
  | '~' expression %prec PREFIX { $$ = state.node(Form::unary, @$, "~", $2); }
  | CONST expression %prec PREFIX { $$ = state.node(Form::unary, @$, "const", $2); }
  | SOLE expression %prec PREFIX { $$ = state.node(Form::unary, @$, "sole", $2); }
  | expression '*' expression { $$ = state.node(Form::binary, @$, "*", $1, $3); }
  | expression '/' expression { $$ = state.node(Form::binary, @$, "/", $1, $3); }
  | expression '%' expression { $$ = state.node(Form::binary, @$, "%", $1, $3); }
  | expression '+' expression { $$ = state.node(Form::binary, @$, "+", $1, $3); }
  | expression '-' expression { $$ = state.node(Form::binary, @$, "-", $1, $3); }
  | expression IS expression { $$ = state.node(Form::binary, @$, "is", $1, $3); }
  | expression '|' expression { $$ = state.node(Form::binary, @$, "|", $1, $3); }
  | expression COMPARISON expression { $$ = state.node(Form::binary, @$, $2, $1, $3); }
  | expression IN expression { $$ = state.node(Form::binary, @$, "in", $1, $3); }
  | expression AND expression { $$ = state.node(Form::binary, @$, "&&", $1, $3); }
  | expression OR expression { $$ = state.node(Form::binary, @$, "||", $1, $3); }
  | expression '?' expression ':' expression { $$ = state.node(Form::conditional, @$, "", $1, $3, $5); }
  | expression '@' expression { $$ = state.node(Form::binary, @$, "@", $1, $3); }
  ;
integer: INTEGER { $$ = state.node(Form::integer, @$, $1); };
expressions: expression { $$ = append({}, $1); } | expressions ',' expression { $$ = append($1, $3); };
choices
  : word { $$ = append({}, state.node(Form::name, @1, $1)); }
  | choices '.' word { $$ = $1; $$.back() = state.node(Form::member, {$$.back().span.begin, @3.end}, $3, $$.back()); }
  | choices '|' word { $$ = append($1, state.node(Form::name, @3, $3)); }
  ;

arguments: %empty {} | some_arguments | some_arguments ',' { $$ = $1; };
some_arguments: argument { $$ = append({}, $1); } | some_arguments ',' argument { $$ = append($1, $3); };
argument
  : maybe_optional
  | expression SPREAD { $$ = state.node(Form::spread, @$, "", $1); }
  | label ':' maybe_optional { $$ = state.node(Form::labelled, @$, $1, $3); }
  | label ':' '(' arguments ')' BECOMES expression {
      $$ = state.node(Form::labelled, @$, $1, state.node(Form::subgraph, {@3.begin, @7.end}, "", prepend($7, $4)));
    }
  | REST { $$ = state.node(Form::rest, @$); }
  | REST word { $$ = state.node(Form::rest, @$, $2); }
  ;
maybe_optional: expression | expression '?' { $$ = state.node(Form::optional, @$, "", $1); };

name: word { $$ = {$1, @1}; };
word
  : NAME | AS | BEFORE | BUILTIN | BY | DIALECT | EXACT | EXTEND | EXTERN | FACT | FN | FRAGILE | LOSSY | OP | PATTERN
  | PIPELINE | PRIORITY | REQUIRED | ROUNDING | RULE | SET | SHARING | SINCE | TARGET | TEST | TRAIT | UNCHANGED | USE
  | WITH | AROUND | PARTITION | PLACEMENT
  ;
// An attribute or an operator may have any name at all.
label
  : word
  | CONST { $$ = "const"; } | EACH { $$ = "each"; } | FOR { $$ = "for"; } | IF { $$ = "if"; } | IN { $$ = "in"; }
  | IS { $$ = "is"; } | LET { $$ = "let"; } | SOLE { $$ = "sole"; } | WHERE { $$ = "where"; }
  ;
