// Streams, and the graphs and events that belong with them.
//
// Work runs as late as HIP allows: only when something waits for it. So a result that is read too early is stale, and a
// buffer that is reused too early is copied wrongly, every time and not by chance.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "tests/backends/rocm/amd/runtime/handles.hpp"

namespace regraft::amd {

class Streams {
 public:
  using Work = std::function<void()>;

  Handle create();
  void destroy(Handle stream);
  /// Work that throws is a fault of the device, which every later wait reports.
  void enqueue(Handle stream, Work work);
  void synchronise(Handle stream);
  /// Runs all work but what is being captured, as freeing anything does.
  void finish();

  void begin_capture(Handle stream);
  Handle end_capture(Handle stream);
  void destroy_graph(Handle graph) { graphs_.remove(graph); }
  Handle instantiate(Handle graph) { return instances_.add(graphs_[graph]); }
  void replay(Handle instance, Handle stream);
  void destroy_instance(Handle instance) { instances_.remove(instance); }

  Handle create_event() { return events_.add(std::make_shared<Event>()); }
  void record(Handle event, Handle stream);
  float milliseconds(Handle start, Handle end);
  void destroy_event(Handle event) { events_.remove(event); }

 private:
  using Graph = std::vector<Work>;
  struct Stream {
    Graph pending;
    std::optional<Graph> captured;
    bool is_capture_spoiled = false;
  };
  struct Event {
    bool is_recorded = false;
    std::optional<std::chrono::steady_clock::time_point> time;
  };

  void drain(Stream& stream);

  Handles<Stream> streams_{"stream", 0};
  Handles<Graph> graphs_{"graph", 1};
  Handles<Graph> instances_{"graph instance", 2};
  Handles<std::shared_ptr<Event>> events_{"event", 3};
  std::optional<std::string> fault_;
};

}  // namespace regraft::amd
