// What the manual's C++ samples may use without declaring it.
#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

extern const std::int64_t nx, ny, nz;
extern const int next_rank;
extern const std::uint64_t step;

extern gl::Context ctx;
extern gl::Layout x, z;
extern gl::Array<double> u, v, w, u_z, v_z, w_z;
extern gl::Array<float> inbox, outbox;
extern gl::Transpose<double> x_to_y;

void update_interior(gl::Array<double>& field);

// CUDA's, which need not be installed.
extern CUstream_st* stream;
int cudaGetDeviceCount(int* count);
int cudaSetDevice(int device);
