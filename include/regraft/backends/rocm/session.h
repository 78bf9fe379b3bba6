/* Runs a compiled folder from C. It is session.hpp's `Session`, with its device.
 *
 *     RegraftSession* session;
 *     RegraftError* error = regraft_session_open("compiled", &session);
 *     if (error == NULL) error = regraft_session_run(session, &input, 1, false);
 *     if (error == NULL) use(regraft_session_output(session, 0));
 *
 * A function that can fail returns null, or an error that the caller frees. One thread at a time may use a session. */
#pragma once

/* NOLINTBEGIN(modernize-*): this is C */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct RegraftError RegraftError;
typedef struct RegraftSession RegraftSession;

/* Row-major. */
typedef struct {
  const char* name;
  const char* type; /* As rules spell it: "f16", "i64", "bool". */
  const int64_t* shape;
  size_t rank;
  const void* data;
  bool is_on_device;
} RegraftTensor;

const char* regraft_error_message(const RegraftError* error);
void regraft_error_free(RegraftError* error);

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
/* NOLINTEND(modernize-*) */
