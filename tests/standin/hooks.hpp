// What a test program exports, so that stand-ins for vendors' libraries can use the stand-in GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#pragma GCC visibility push(default)
extern "C" {

/// Runs `work` after the stream's earlier work, or records it if the stream is capturing.
void gridloom_standin_enqueue(void* stream, const std::function<void()>& work);
bool gridloom_standin_is_capturing(void* stream);

/// Makes the range count as device memory that is in use, until it is unmarked.
void gridloom_standin_mark_device(const std::byte* start, std::int64_t bytes);
void gridloom_standin_unmark(const std::byte* start);
std::int64_t gridloom_standin_free_bytes();

/// Has the driver's flush of network writes call `reveal`.
void gridloom_standin_on_flush(void (*reveal)());
}
#pragma GCC visibility pop
