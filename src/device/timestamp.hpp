// Times work in a stream, without making the host wait for it.
#pragma once

#include <memory>
#include <optional>

#include <gridloom/stream.hpp>

namespace gridloom::device {

using Timestamp = std::shared_ptr<void>;

Timestamp make_timestamp();

/// Notes the time when `stream`, which is not capturing, has done its earlier work.
void stamp(const Timestamp& timestamp, Stream stream);

/// Nothing, until the GPU has reached both. It may be called while other streams are capturing.
std::optional<double> seconds_between(const Timestamp& first, const Timestamp& second);

}  // namespace gridloom::device
