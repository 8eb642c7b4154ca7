// The device layer of a build without a GPU toolkit.
#include "device/runtime.hpp"

#include "device/fft.hpp"
#include "device/flush.hpp"
#include "support/fail.hpp"

namespace gridloom::device {
namespace {

[[noreturn]] void absent() { fail(ErrorKind::unsupported, "{}", why_unavailable()); }

}  // namespace

std::string built_with() { return ""; }
std::string why_unavailable() { return "this build of Gridloom has no GPU support"; }
int count() { return 0; }
Location locate(const void*) { return {}; }
void release_addresses(std::byte*, std::int64_t) noexcept {}
void unpin(std::byte*) noexcept {}
void unmap(std::byte*, std::int64_t) noexcept {}

void select(int) { absent(); }
int current() { absent(); }
Properties properties(int) { absent(); }
std::int64_t free_bytes() { absent(); }
Buffer allocate(std::int64_t) { absent(); }
Buffer allocate_pinned(std::int64_t) { absent(); }
void pin(std::byte*, std::int64_t) { absent(); }
void* address_for_kernels(const void*) { absent(); }
void copy(void*, const void*, std::int64_t, Stream) { absent(); }
void fill_zero(void*, std::int64_t, Stream) { absent(); }
std::int64_t mapping_granule() { absent(); }
std::byte* reserve_addresses(std::int64_t) { absent(); }
int map_new(std::byte*, std::int64_t) { absent(); }
void map_shared(std::byte*, std::int64_t, int) { absent(); }
std::span<const std::byte> mapping_around(const void*) { absent(); }
void flush_network_writes() { absent(); }
void flush_network_writes(Stream) { absent(); }
std::unique_ptr<FftLaunch> plan_fft(const FftBatch&) { absent(); }
OwnedStream make_stream() { absent(); }
Event make_event() { absent(); }
void record(const Event&, Stream) { absent(); }
void wait(Stream, const Event&) { absent(); }
bool is_complete(const Event&) { absent(); }
bool is_idle(Stream) { absent(); }
void synchronize(Stream) { absent(); }
void synchronize_device() { absent(); }
std::uint64_t capture_id(Stream) { absent(); }
void wait_until_set(Stream, const std::uint64_t*) { absent(); }

}  // namespace gridloom::device
