#include "support/fail.hpp"

#include <cerrno>
#include <new>
#include <system_error>

namespace gridloom {

void fail_with_errno(const std::string& action) {
  const int code = errno;
  const bool exhausted = code == ENOMEM || code == ENOSPC || code == EFBIG;
  fail(exhausted ? ErrorKind::out_of_memory : ErrorKind::system, "cannot {}: {}", action,
       std::generic_category().message(code));
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::out_of_memory, "out of host memory"};
  } catch (const std::exception& error) {
    return {ErrorKind::system, error.what()};
  }
}

Error attributed(const Error& error, const std::string& subject, int rank) {
  return {error.kind(), fmt::format("{} on rank {}: {}", subject, rank, error.what())};
}

}  // namespace gridloom
