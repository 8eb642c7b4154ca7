// Streams for a GPU that is not there: each is a thread that works through a queue.
#pragma once

#include <cstdint>
#include <functional>

#include <gridloom/stream.hpp>

namespace gridloom::standin {

using Work = std::function<void()>;

/// Runs `work` after the stream's earlier work, or records it if the stream is capturing.
void enqueue(Stream stream, Work work);

/// How many kernels, copies and calls of vendors have been enqueued. Events do not count.
std::int64_t launches();

/// Sleeps until `done`.
void sleep_until(const std::function<bool()>& done);

/// Records what `body` enqueues, and returns what replays it. As on a GPU, streams join the capture
/// by waiting for its events, and must be joined back.
std::function<void(Stream)> capture(Stream stream, const Work& body);

}  // namespace gridloom::standin
