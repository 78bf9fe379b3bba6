/* Builds x * 4 * 8 * 3, rewrites it by the rules in the file that it is given, and prints what is left. */
#include <stdio.h>
#include <stdlib.h>

#include <regraft/regraft.h>

static void check(RegraftError* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", regraft_error_message(error));
  regraft_error_free(error);
  exit(1);
}

static RegraftError* exact_log2(void* context, const RegraftGraph* graph, const RegraftDatum* arguments, size_t count,
                                RegraftDatum* result) {
  (void)context, (void)graph, (void)count;
  *result = (RegraftDatum){.tag = REGRAFT_INT, .integer = -1};
  for (int n = 0; n < 32; ++n) {
    if (arguments[0].integer == (int64_t)1 << n) result->integer = n;
  }
  return NULL;
}

static RegraftError* print_rule(void* context, const RegraftGraph* graph, const RegraftChange* change) {
  (void)context, (void)graph;
  if (change->rule != NULL) printf("; %s\n", change->rule);
  return NULL;
}

static void build(RegraftGraph* graph) {
  const int64_t factors[] = {4, 8, 3};
  const char* name = "y";
  RegraftId value = REGRAFT_NO_ID;
  check(regraft_graph_add_input(graph, "x", &(RegraftType){.element = "u32"}, &value));
  for (int at = 0; at < 3; ++at) {
    const RegraftAttribute by = {"by", {.tag = REGRAFT_INT, .integer = factors[at]}};
    const RegraftId input = value;
    const RegraftNewOperator scale = {.domain = "words",
                                      .type = "Scale",
                                      .inputs = &input,
                                      .input_count = 1,
                                      .attributes = &by,
                                      .attribute_count = 1,
                                      .output_count = 1};
    check(regraft_graph_add_operator(graph, &scale, &value));
  }
  check(regraft_graph_set_outputs(graph, &name, &value, 1));
}

static void print(RegraftGraph* graph) {
  const RegraftId* ids = NULL;
  size_t count = 0;
  check(regraft_graph_operators(graph, &ids, &count));
  for (size_t at = 0; at < count; ++at) {
    RegraftOperator op;
    check(regraft_graph_operator(graph, ids[at], &op));
    if (op.role == REGRAFT_ROLE_OPERATOR) printf("%s %lld\n", op.type, (long long)op.attributes[0].value.integer);
  }
}

int main(int argc, char** argv) {
  RegraftRules* rules = NULL;
  RegraftGraph* graph = NULL;
  check(regraft_rules_create(REGRAFT_FORMAT_ONNX, &rules));
  check(regraft_rules_add(rules, argc > 1 ? argv[1] : "words.rules"));
  check(regraft_rules_define(rules, "exact_log2", exact_log2, NULL));
  check(regraft_graph_create(rules, &graph));
  build(graph);
  check(regraft_graph_rewrite(graph, rules, print_rule, NULL));
  print(graph);
  regraft_graph_free(graph);
  regraft_rules_free(rules);
  return 0;
}
