// As much of NVSHMEM 3.2.5, or of NCCL, as the finders look at.

#pragma GCC visibility push(default)
extern "C" {

// The clue follows a null character, as among a real library's strings.
const char* fake_clue() { return "\0" CLUE; }

void nvshmemx_vendor_get_version_info(int* major, int* minor, int* patch) {
  *major = 3;
  *minor = 2;
  *patch = 5;
}
}
#pragma GCC visibility pop
