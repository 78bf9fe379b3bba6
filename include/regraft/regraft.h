/* regraft from C, and from any language that can call C. Link `regraft::c`, which is libregraft.so.
 *
 *     RegraftRules* rules = NULL;
 *     RegraftError* error = regraft_rules_create(REGRAFT_FORMAT_ONNX, &rules);
 *     if (error == NULL) error = regraft_optimise_file(rules, "in.onnx", "out.onnx");
 *     if (error != NULL) puts(regraft_error_message(error));
 *     regraft_error_free(error);
 *     regraft_rules_free(rules);
 *
 * A function that can fail returns null, or an error that the caller frees. None prints, exits or unwinds. A null
 * or a freed handle where an object is needed, an id that the graph lacks and a call out of order are errors too.
 * Whatever a function is given is copied, and the functions that free accept null and what they have freed before.
 *
 * Threads may share rules that no longer change. One thread at a time may use a graph or a session. */
#pragma once

/* NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming, *-macro-usage, *-use-enum-class): C */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.1.0". */
const char* regraft_version(void);

/* Errors. */

typedef struct RegraftError RegraftError;

/* For a callback to return. */
RegraftError* regraft_error_create(const char* message);
/* Complete, and fit to show to a user. Empty for null. */
const char* regraft_error_message(const RegraftError* error);
void regraft_error_free(RegraftError* error);

/* Data. */

/* Of an operator, a value or a subgraph. Each sort is numbered from 0, and a graph never reuses a number. */
typedef uint32_t RegraftId;
/* An input that is left out, or no operator. */
#define REGRAFT_NO_ID UINT32_MAX

/* Row-major, with elements under 8 bits packed as ONNX packs them. */
typedef struct {
  const char* name; /* May be null, but for a session's inputs. */
  const char* type; /* As rules spell it: "f16", "i64", "bool". */
  const int64_t* shape;
  size_t rank;
  const void* data;  /* For the type "string", an array of `const char*`. */
  bool is_on_device; /* Only for sessions. */
} RegraftTensor;

/* What is known of a value. All zeros is a scalar of an unknown element type. */
typedef struct {
  const char* element;      /* Null if it is unknown. */
  int64_t rank;             /* -1 if it is unknown. */
  const int64_t* shape;     /* -1 for a size that is not fixed. */
  const char* const* names; /* Null, or for each axis null or the name of a size that is not fixed. */
} RegraftType;

typedef enum {
  REGRAFT_NONE,
  REGRAFT_BOOL,     /* `integer` is 0 or 1. */
  REGRAFT_INT,      /* `integer` */
  REGRAFT_FLOAT,    /* `real` */
  REGRAFT_STRING,   /* `text` */
  REGRAFT_DTYPE,    /* `text`, as in `RegraftTensor::type` */
  REGRAFT_DIM,      /* `integer`, or -1 and in `text` the size's name if it has one */
  REGRAFT_VALUE,    /* `integer` is its id. */
  REGRAFT_OPERATOR, /* `integer` is its id. */
  REGRAFT_KIND,     /* `text` is an operator's name in rules. */
  REGRAFT_TENSOR,   /* `tensor` */
  REGRAFT_REGION,   /* `integer` is the id of a subgraph. */
  REGRAFT_LIST      /* `count` `items` */
} RegraftTag;

/* An attribute's value, or an argument or the result of a host function. The tag says which fields count. */
typedef struct RegraftDatum {
  RegraftTag tag;
  int64_t integer;
  double real;
  const char* text;
  const RegraftTensor* tensor;
  const struct RegraftDatum* items;
  size_t count;
} RegraftDatum;

typedef struct {
  const char* name;
  RegraftDatum value;
} RegraftAttribute;

/* Rules. A call that fails leaves them as they were. */

typedef struct RegraftRules RegraftRules;
typedef struct RegraftGraph RegraftGraph;

typedef enum { REGRAFT_FORMAT_ONNX, REGRAFT_FORMAT_PNNX } RegraftFormat;

/* The standard library for a format. Until a source is added, they run the pipeline `default`. */
RegraftError* regraft_rules_create(RegraftFormat format, RegraftRules** rules);
void regraft_rules_free(RegraftRules* rules);

/* The name of a rule, a set or a pipeline, or a file if it has a dot or a slash. Sources run in the order added. Files
 * are read again whenever a source, a folder, a plug-in or a target is added, so they must stay until the last. */
RegraftError* regraft_rules_add(RegraftRules* rules, const char* source);
/* The text of a rule file. */
RegraftError* regraft_rules_add_text(RegraftRules* rules, const char* text);
/* A folder in which `use` looks. */
RegraftError* regraft_rules_add_folder(RegraftRules* rules, const char* folder);
/* A shared library with a `REGRAFT_PLUGIN`. */
RegraftError* regraft_rules_add_plugin(RegraftRules* rules, const char* file);
/* Who runs the results: a target's name, or a file that declares one. */
RegraftError* regraft_rules_set_target(RegraftRules* rules, const char* target);
/* As `--set RULE.PARAMETER=VALUE`, `--disable` and `--lossy`. A rewrite checks the names. */
RegraftError* regraft_rules_set(RegraftRules* rules, const char* parameter, const char* value);
RegraftError* regraft_rules_disable(RegraftRules* rules, const char* rule);
RegraftError* regraft_rules_allow_lossy(RegraftRules* rules, bool is_allowed);

/* The host's side of an `extern fn`, which may read the graph. It sets `result` to the declared type; what that points
 * to must stay valid until it is next called. An error stops the rewrite, which returns that message. */
typedef RegraftError* (*RegraftFunction)(void* context, const RegraftGraph* graph, const RegraftDatum* arguments,
                                         size_t count, RegraftDatum* result);
/* A source that declares it must have been added. */
RegraftError* regraft_rules_define(RegraftRules* rules, const char* name, RegraftFunction function, void* context);

/* Graphs. One knows the dialects that its rules had when it was made, and may outlive them. */

RegraftError* regraft_graph_create(const RegraftRules* rules, RegraftGraph** graph);
/* An .onnx, .onnxtxt or .pnnx.param file, of the rules' format. */
RegraftError* regraft_graph_read(const RegraftRules* rules, const char* path, RegraftGraph** graph);
/* Whole, or not at all. */
RegraftError* regraft_graph_write(RegraftGraph* graph, const char* path);
void regraft_graph_free(RegraftGraph* graph);

/* Building. Operators come after their inputs, and `regraft_graph_set_outputs` comes last. From then on only rules
 * change the graph. A call that fails adds nothing. The pointer for a new id may be null. */

typedef struct {
  const char* domain; /* Null or "" for ONNX's own. */
  const char* type;   /* As files spell it. One that no dialect declares is never matched or removed. */
  const char* name;   /* May be null. */
  const RegraftId* inputs;
  size_t input_count;
  const RegraftAttribute* attributes;
  size_t attribute_count;
  size_t output_count;
  /* Null, or one for each output. They stand for an unknown operator, and in an `annotated` dialect. */
  const RegraftType* output_types;
  void* handle; /* The host's own. */
} RegraftNewOperator;

/* Before the first operator. A domain without one has the newest that its dialect knows. */
RegraftError* regraft_graph_set_version(RegraftGraph* graph, const char* domain, int version);
RegraftError* regraft_graph_add_input(RegraftGraph* graph, const char* name, const RegraftType* type, RegraftId* value);
RegraftError* regraft_graph_add_constant(RegraftGraph* graph, const RegraftTensor* tensor, RegraftId* value);
/* Its outputs are `*first_output` and the ids that follow. */
RegraftError* regraft_graph_add_operator(RegraftGraph* graph, const RegraftNewOperator* op, RegraftId* first_output);
/* Inputs and operators now go into a subgraph, which may read the values around it. Give its id as an attribute of one
 * operator once it has its outputs. */
RegraftError* regraft_graph_begin_region(RegraftGraph* graph, RegraftId* region);
/* Ends the subgraph that was begun last, or else the graph. */
RegraftError* regraft_graph_set_outputs(RegraftGraph* graph, const char* const* names, const RegraftId* values,
                                        size_t count);

/* Reading. What the results point to lasts until the graph changes, or the callback that asked returns. */

typedef enum { REGRAFT_ROLE_OPERATOR, REGRAFT_ROLE_INPUT, REGRAFT_ROLE_CONSTANT, REGRAFT_ROLE_OUTPUTS } RegraftRole;

/* An input and a constant are operators with one output. A region's outputs are the inputs of one. */
typedef struct {
  RegraftRole role;
  const char* domain;
  const char* type;
  const char* name;
  const RegraftId* inputs;
  size_t input_count;
  const RegraftAttribute* attributes; /* Those that it spells out. */
  size_t attribute_count;
  RegraftId first_output;
  size_t output_count;
  RegraftId region; /* 0 for the main graph. */
  void* handle;     /* Null for an operator that a rule made. */
  RegraftId origin; /* The host's operator at which its chain of rewrites began. */
} RegraftOperator;

typedef struct {
  const char* name;
  RegraftId producer;
  RegraftType type;
  const RegraftTensor* constant; /* Null unless it is one. */
} RegraftValue;

typedef struct {
  const RegraftId* inputs;
  size_t input_count;
  const RegraftId* outputs;
  const char* const* output_names;
  size_t output_count;
} RegraftRegion;

/* Every live operator, those of subgraphs too, each after all that it depends on. Not from a callback. */
RegraftError* regraft_graph_operators(RegraftGraph* graph, const RegraftId** ids, size_t* count);
RegraftError* regraft_graph_operator(const RegraftGraph* graph, RegraftId id, RegraftOperator* op);
RegraftError* regraft_graph_value(const RegraftGraph* graph, RegraftId id, RegraftValue* value);
RegraftError* regraft_graph_region(const RegraftGraph* graph, RegraftId id, RegraftRegion* region);

/* Rewriting. */

typedef struct {
  RegraftId from;
  RegraftId to;
} RegraftReplacement;

/* One change, just after it. A host that mirrors the graph applies the parts in this order. */
typedef struct {
  const char* rule; /* Null where the engine removes dead code, or derives types anew. */
  RegraftId root;
  const RegraftId* moved; /* Operators that left a subgraph, or that now run earlier. */
  size_t moved_count;
  const RegraftId* added; /* Each after its inputs. */
  size_t added_count;
  const RegraftReplacement* replacements; /* Values whose every use has gone to another. */
  size_t replacement_count;
  const RegraftId* erased; /* They can still be read. */
  size_t erased_count;
  const RegraftId* retyped; /* Operators of whose results more is now known. */
  size_t retyped_count;
} RegraftChange;

/* It may read the graph. An error stops the rewrite, which returns that message and leaves the graph whole. */
typedef RegraftError* (*RegraftListener)(void* context, const RegraftGraph* graph, const RegraftChange* change);

/* Runs the rules until none applies. The listener may be null. */
RegraftError* regraft_graph_rewrite(RegraftGraph* graph, const RegraftRules* rules, RegraftListener listener,
                                    void* context);

/* Reads, rewrites and writes, as `regraft opt` does. The two may be one file. */
RegraftError* regraft_optimise_file(const RegraftRules* rules, const char* input, const char* output);

/* Running a folder that `regraft compile` wrote. */

typedef struct RegraftSession RegraftSession;

/* On the first device of the platform that the folder was compiled for. */
RegraftError* regraft_session_open(const char* folder, RegraftSession** session);
void regraft_session_close(RegraftSession* session);

/* The inputs may be the last run's outputs. Whatever writes one on the device must have finished, or be ordered before
 * the session's stream. The outputs are complete on return. */
RegraftError* regraft_session_run(RegraftSession* session, const RegraftTensor* inputs, size_t count,
                                  bool keeps_outputs_on_device);
/* Of the last run that succeeded, or null past the last output. It is good until the next run succeeds. */
const RegraftTensor* regraft_session_output(const RegraftSession* session, size_t position);
/* Forgets what the bound inputs hold. */
void regraft_session_reset(RegraftSession* session);
/* A `hipStream_t` or a `CUstream`, or null for the host. */
void* regraft_session_stream(const RegraftSession* session);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming, *-macro-usage, *-use-enum-class) */
