// The C functions: they check their arguments, and turn errors into results.
#include <cudecomp.h>

#include "../common/environment.hpp"
#include "backends.hpp"
#include "boundary.hpp"
#include "buffers.hpp"
#include "configuration.hpp"
#include "handles.hpp"

namespace gridloom::cudecomp {
namespace {

/// The size and the version that the caller's header gave a struct.
struct Stamp {
  std::int64_t size;
  std::int32_t version;

  friend bool operator==(const Stamp&, const Stamp&) = default;
};

constexpr Stamp config_stamp{sizeof(Config), CUDECOMP_GRID_DESC_CONFIG_VERSION};
constexpr Stamp options_stamp{sizeof(AutotuneOptions), CUDECOMP_GRID_DESC_AUTOTUNE_OPTIONS_VERSION};
constexpr Stamp pencil_stamp{sizeof(cudecompPencilInfo_t), CUDECOMP_PENCIL_INFO_VERSION};

void check_stamp(const char* name, Stamp given, Stamp known) {
  if (given == known) return;
  refuse("{} has size {} and version {}, but this library knows only size {} and version {}", name,
         given.size, given.version, known.size, known.version);
}

void init(cudecompHandle_t* handle, MPI_Comm comm) {
  required("handle", handle);
  *handle = add_handle(comm);
}

const char* text_of(Backends backends, int value) {
  const Backend* backend = cudecomp::find(backends, value);
  return backend != nullptr ? backend->text : "ERROR";
}

cudecompResult_t transpose(const char* function, Direction direction, cudecompHandle_t handle,
                           cudecompGridDesc_t grid_desc, void* input, void* output, void* work,
                           cudecompDataType_t dtype, const int32_t* input_halo_extents,
                           const int32_t* output_halo_extents, const int32_t* input_padding,
                           const int32_t* output_padding, cudaStream_t stream) {
  return guarded(function, [&] {
    Descriptor& descriptor = find(handle, grid_desc);
    const TransposeCall call{
        direction,
        required("input", input),
        required("output", output),
        required("work", work),
        {widths("input_halo_extents", input_halo_extents), widths("input_padding", input_padding)},
        {widths("output_halo_extents", output_halo_extents),
         widths("output_padding", output_padding)},
        stream};
    descriptor.run(element_bytes(dtype), call);
  });
}

cudecompResult_t update_halos(const char* function, int axis, cudecompHandle_t handle,
                              cudecompGridDesc_t grid_desc, void* input, void* work,
                              cudecompDataType_t dtype, const int32_t* halo_extents,
                              const bool* halo_periods, int32_t dim, const int32_t* padding,
                              cudaStream_t stream) {
  return guarded(function, [&] {
    Descriptor& descriptor = find(handle, grid_desc);
    const std::int64_t bytes = element_bytes(dtype);
    const Triple halo = widths("halo_extents", required("halo_extents", halo_extents));
    if (halo == Triple{}) return;
    const HaloCall call{axis,
                        checked_axis("dim", dim),
                        halo_periods != nullptr && halo_periods[dim],
                        required("input", input),
                        required("work", work),
                        {halo, widths("padding", padding)},
                        stream};
    if (halo[dim] > 0) descriptor.run(bytes, call);
  });
}

}  // namespace
}  // namespace gridloom::cudecomp

using namespace gridloom::cudecomp;

cudecompResult_t cudecompInit(cudecompHandle_t* handle, MPI_Comm mpi_comm) {
  return guarded(__func__, [&] { init(handle, mpi_comm); });
}

cudecompResult_t cudecompInit_F(cudecompHandle_t* handle, MPI_Fint mpi_comm) {
  return guarded(__func__, [&] {
    init(handle, gridloom::is_mpi_running() ? MPI_Comm_f2c(mpi_comm) : MPI_COMM_NULL);
  });
}

cudecompResult_t cudecompFinalize(cudecompHandle_t handle) {
  return guarded(__func__, [&] { remove_handle(handle)->close(); });
}

cudecompResult_t cudecompGridDescConfigSetDefaultsVersioned(Config* config, int64_t size,
                                                            int32_t version) {
  return guarded("cudecompGridDescConfigSetDefaults", [&] {
    check_stamp("config", {size, version}, config_stamp);
    *required("config", config) = default_config();
  });
}

cudecompResult_t cudecompGridDescAutotuneOptionsSetDefaultsVersioned(AutotuneOptions* options,
                                                                     int64_t size,
                                                                     int32_t version) {
  return guarded("cudecompGridDescAutotuneOptionsSetDefaults", [&] {
    check_stamp("options", {size, version}, options_stamp);
    *required("options", options) = default_options();
  });
}

cudecompResult_t cudecompGridDescCreateVersioned(cudecompHandle_t handle,
                                                 cudecompGridDesc_t* grid_desc, Config* config,
                                                 int64_t config_size, int32_t config_version,
                                                 const AutotuneOptions* options,
                                                 int64_t options_size, int32_t options_version) {
  return guarded("cudecompGridDescCreate", [&] {
    Handle& owner = find(handle);
    owner.team().all_or_none([&] {
      required("grid_desc", grid_desc);
      check_stamp("config", {config_size, config_version}, config_stamp);
      const Stamp given{options_size, options_version};
      if (options != nullptr || given != Stamp{}) check_stamp("options", given, options_stamp);
    });
    const Config settled = settle(owner.team(), config, options);
    *grid_desc = owner.add(settled);
    *config = settled;
  });
}

cudecompResult_t cudecompGetGridDescConfigVersioned(cudecompHandle_t handle,
                                                    cudecompGridDesc_t grid_desc, Config* config,
                                                    int64_t size, int32_t version) {
  return guarded("cudecompGetGridDescConfig", [&] {
    check_stamp("config", {size, version}, config_stamp);
    *required("config", config) = find(handle, grid_desc).grid().config();
  });
}

cudecompResult_t cudecompGetPencilInfoVersioned(cudecompHandle_t handle,
                                                cudecompGridDesc_t grid_desc,
                                                cudecompPencilInfo_t* pencil_info, int64_t size,
                                                int32_t version, int32_t axis,
                                                const int32_t halo_extents[],
                                                const int32_t padding[]) {
  return guarded("cudecompGetPencilInfo", [&] {
    check_stamp("pencil_info", {size, version}, pencil_stamp);
    const Margins margins{widths("halo_extents", halo_extents), widths("padding", padding)};
    *required("pencil_info", pencil_info) =
        find(handle, grid_desc).grid().info(checked_axis("axis", axis), margins);
  });
}

cudecompResult_t cudecompGridDescConfigSetDefaults(Config* config) {
  return cudecompGridDescConfigSetDefaultsVersioned(config, config_stamp.size,
                                                    config_stamp.version);
}

cudecompResult_t cudecompGridDescAutotuneOptionsSetDefaults(AutotuneOptions* options) {
  return cudecompGridDescAutotuneOptionsSetDefaultsVersioned(options, options_stamp.size,
                                                             options_stamp.version);
}

cudecompResult_t cudecompGridDescCreate(cudecompHandle_t handle, cudecompGridDesc_t* grid_desc,
                                        Config* config, const AutotuneOptions* options) {
  return cudecompGridDescCreateVersioned(handle, grid_desc, config, config_stamp.size,
                                         config_stamp.version, options, options_stamp.size,
                                         options_stamp.version);
}

cudecompResult_t cudecompGetGridDescConfig(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                           Config* config) {
  return cudecompGetGridDescConfigVersioned(handle, grid_desc, config, config_stamp.size,
                                            config_stamp.version);
}

cudecompResult_t cudecompGetPencilInfo(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                       cudecompPencilInfo_t* pencil_info, int32_t axis,
                                       const int32_t halo_extents[], const int32_t padding[]) {
  return cudecompGetPencilInfoVersioned(handle, grid_desc, pencil_info, pencil_stamp.size,
                                        pencil_stamp.version, axis, halo_extents, padding);
}

cudecompResult_t cudecompGridDescDestroy(cudecompHandle_t handle, cudecompGridDesc_t grid_desc) {
  return guarded(__func__, [&] { find(handle).remove(grid_desc); });
}

cudecompResult_t cudecompGetShiftedRank(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                        int32_t axis, int32_t dim, int32_t displacement,
                                        bool periodic, int32_t* shifted_rank) {
  return guarded(__func__, [&] {
    const Grid& grid = find(handle, grid_desc).grid();
    *required("shifted_rank", shifted_rank) = grid.shifted_rank(
        checked_axis("axis", axis), checked_axis("dim", dim), displacement, periodic);
  });
}

cudecompResult_t cudecompGetTransposeWorkspaceSize(cudecompHandle_t handle,
                                                   cudecompGridDesc_t grid_desc,
                                                   int64_t* workspace_size) {
  return guarded(__func__, [&] {
    const Grid& grid = find(handle, grid_desc).grid();
    *required("workspace_size", workspace_size) = grid.transpose_workspace();
  });
}

cudecompResult_t cudecompGetHaloWorkspaceSize(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                              int32_t axis, const int32_t halo_extents[],
                                              int64_t* workspace_size) {
  return guarded(__func__, [&] {
    const Grid& grid = find(handle, grid_desc).grid();
    *required("workspace_size", workspace_size) = grid.halo_workspace(
        checked_axis("axis", axis), widths("halo_extents", required("halo_extents", halo_extents)));
  });
}

cudecompResult_t cudecompGetDataTypeSize(cudecompDataType_t dtype, int64_t* dtype_size) {
  return guarded(__func__, [&] { *required("dtype_size", dtype_size) = element_bytes(dtype); });
}

cudecompResult_t cudecompMalloc(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                void** buffer, size_t buffer_size_bytes) {
  return guarded(__func__, [&] {
    const Descriptor& descriptor = find(handle, grid_desc);
    find(handle).team().all_or_none([&] {
      required("buffer", buffer);
      if (buffer_size_bytes == 0) refuse("buffer_size_bytes is 0");
    });
    *buffer = allocate_buffer(descriptor.context(), static_cast<std::int64_t>(buffer_size_bytes));
  });
}

cudecompResult_t cudecompFree(cudecompHandle_t handle, cudecompGridDesc_t grid_desc, void* buffer) {
  return guarded(__func__, [&] {
    find(handle, grid_desc);
    if (buffer != nullptr) free_buffer(buffer);
  });
}

const char* cudecompTransposeCommBackendToString(cudecompTransposeCommBackend_t comm_backend) {
  return text_of(transpose_backends, comm_backend);
}

const char* cudecompHaloCommBackendToString(cudecompHaloCommBackend_t comm_backend) {
  return text_of(halo_backends, comm_backend);
}

#define GRIDLOOM_TRANSPOSE(name, direction)                                                      \
  cudecompResult_t name(cudecompHandle_t handle, cudecompGridDesc_t grid_desc, void* input,      \
                        void* output, void* work, cudecompDataType_t dtype,                      \
                        const int32_t input_halo_extents[], const int32_t output_halo_extents[], \
                        const int32_t input_padding[], const int32_t output_padding[],           \
                        cudaStream_t stream) {                                                   \
    return transpose(__func__, direction, handle, grid_desc, input, output, work, dtype,         \
                     input_halo_extents, output_halo_extents, input_padding, output_padding,     \
                     stream);                                                                    \
  }

GRIDLOOM_TRANSPOSE(cudecompTransposeXToY, x_to_y)
GRIDLOOM_TRANSPOSE(cudecompTransposeYToZ, y_to_z)
GRIDLOOM_TRANSPOSE(cudecompTransposeZToY, z_to_y)
GRIDLOOM_TRANSPOSE(cudecompTransposeYToX, y_to_x)

#define GRIDLOOM_UPDATE_HALOS(name, axis)                                                    \
  cudecompResult_t name(cudecompHandle_t handle, cudecompGridDesc_t grid_desc, void* input,  \
                        void* work, cudecompDataType_t dtype, const int32_t halo_extents[],  \
                        const bool halo_periods[], int32_t dim, const int32_t padding[],     \
                        cudaStream_t stream) {                                               \
    return update_halos(__func__, axis, handle, grid_desc, input, work, dtype, halo_extents, \
                        halo_periods, dim, padding, stream);                                 \
  }

GRIDLOOM_UPDATE_HALOS(cudecompUpdateHalosX, 0)
GRIDLOOM_UPDATE_HALOS(cudecompUpdateHalosY, 1)
GRIDLOOM_UPDATE_HALOS(cudecompUpdateHalosZ, 2)
