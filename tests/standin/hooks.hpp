// What a test program exports, so that stand-ins for vendors' libraries can use the stand-in GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#pragma GCC visibility push(default)
extern "C" {

/// Runs `work` after the stream's earlier work, or records it if the stream is capturing.
void gridloom_standin_enqueue(void* stream, const std::function<void()>& work);

/// Makes `device::locate` report the range as device memory, until it is unmarked.
void gridloom_standin_mark_device(const std::byte* start, std::int64_t bytes);
void gridloom_standin_unmark(const std::byte* start);
}
#pragma GCC visibility pop
