#include "tests/backends/rocm/amd/runtime/streams.hpp"

#include <utility>

namespace regraft::amd {

Handle Streams::create() { return streams_.add({}); }

void Streams::destroy(Handle stream) {
  drain(streams_[stream]);
  streams_.remove(stream);
}

void Streams::enqueue(Handle stream, Work work) {
  Stream& found = streams_[stream];
  require(!found.is_capture_spoiled, Status::capture_invalidated, "an earlier call spoiled the capture");
  (found.captured ? *found.captured : found.pending).push_back(std::move(work));
}

void Streams::drain(Stream& stream) {
  for (const Work& work : std::exchange(stream.pending, {})) {
    try {
      if (!fault_) work();
    } catch (const Refusal& refusal) {
      fault_ = refusal.reason;
    } catch (const std::exception& error) {
      fault_ = error.what();
    }
  }
}

void Streams::synchronise(Handle stream) {
  Stream& found = streams_[stream];
  found.is_capture_spoiled = found.captured.has_value();
  require(!found.captured, Status::capture_unsupported, "a stream cannot be waited for while it is captured");
  drain(found);
  if (fault_) throw Refusal{Status::launch_failure, *fault_};
}

void Streams::finish() {
  for (auto& [handle, stream] : streams_) drain(stream);
}

void Streams::begin_capture(Handle stream) {
  require(!streams_[stream].captured, Status::illegal_state, "the stream is being captured already");
  streams_[stream].captured.emplace();
}

Handle Streams::end_capture(Handle stream) {
  Stream& found = streams_[stream];
  std::optional<Graph> graph = std::exchange(found.captured, std::nullopt);
  require(graph.has_value(), Status::illegal_state, "the stream is not being captured");
  require(!std::exchange(found.is_capture_spoiled, false), Status::capture_invalidated,
          "an earlier call spoiled the capture");
  return graphs_.add(*std::move(graph));
}

void Streams::replay(Handle instance, Handle stream) {
  require(!streams_[stream].captured, Status::capture_unsupported, "the launch of a graph cannot be captured");
  for (const Work& work : instances_[instance]) enqueue(stream, work);
}

void Streams::record(Handle event, Handle stream) {
  const std::shared_ptr<Event> found = events_[event];
  // In a capture an event only marks a dependency, and cannot be timed.
  *found = {.is_recorded = !streams_[stream].captured};
  if (found->is_recorded) enqueue(stream, [found] { found->time = std::chrono::steady_clock::now(); });
}

float Streams::milliseconds(Handle start, Handle end) {
  const Event& first = *events_[start];
  const Event& last = *events_[end];
  require(first.is_recorded && last.is_recorded, Status::invalid_handle, "an event has not been recorded");
  require(first.time && last.time, Status::not_ready, "nothing has waited for an event");
  return std::chrono::duration<float, std::milli>(*last.time - *first.time).count();
}

}  // namespace regraft::amd
