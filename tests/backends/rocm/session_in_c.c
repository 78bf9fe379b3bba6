/* A host in C: it appends to a state twice, passing the first output back in on the device. */
#include <stdio.h>
#include <string.h>

#include <regraft/regraft.h>

/* Writes the last output to `result`, or else what went wrong to `message`. */
void run_from_c(const char* folder, float result[4], char message[256]) {
  const float values[] = {1, 2};
  const int64_t shape[] = {1, 2};
  RegraftTensor input = {"x", "f32", shape, 2, values, false};
  RegraftSession* session = NULL;
  RegraftError* error = regraft_session_open(folder, &session);
  if (error == NULL) error = regraft_session_run(session, &input, 1, true);
  if (error == NULL) {
    input = *regraft_session_output(session, 0);
    input.name = "x";
    error = regraft_session_run(session, &input, 1, false);
  }
  if (error == NULL && regraft_session_output(session, 0)->shape[1] == 4) {
    memcpy(result, regraft_session_output(session, 0)->data, 4 * sizeof(float));
  }
  snprintf(message, 256, "%s", regraft_error_message(error));
  regraft_error_free(error);
  regraft_session_close(session);
}
