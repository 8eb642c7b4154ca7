// The calls that modules/bindings.inc declares. Pencils, axes and cells count from 1 on that side,
// and `routine` is the name by which the program knows the call.
#include <memory>
#include <optional>
#include <vector>

#include "../../common/environment.hpp"
#include "errors.hpp"
#include "exchanges.hpp"
#include "files.hpp"
#include "fourier.hpp"
#include "mpi_file.hpp"
#include "samples.hpp"

namespace gridloom::decomp2d {
namespace {

/// The letters of the coarse grids 1, 2 and 3.
constexpr std::string_view coarse_letters = "SVP";

/// All that lives from `decomp_2d_init` to `decomp_2d_finalize`.
struct Library {
  Decomposition decomposition;
  Exchanges exchanges{decomposition};
  Files files{decomposition};
  std::optional<Fourier> fourier{};
  std::array<std::optional<Grid>, 3> coarse_grids{};
};

/// A program that stops without `decomp_2d_finalize` leaves it alone.
Library* current = nullptr;

Library& library() {
  if (current == nullptr) refuse("decomp_2d_init has not been called, or has been finalised");
  return *current;
}

Fourier& fourier() {
  std::optional<Fourier>& plans = library().fourier;
  if (!plans) refuse("decomp_2d_fft_init has not been called, or has been finalised");
  return *plans;
}

int axis_of(const char* name, int number) {
  if (number < 1 || number > 3) refuse("{} = {} must be 1, 2 or 3", name, number);
  return number - 1;
}

/// That coarse grid, or else the grid of a `decomp_info`, whose `extents` are 0 if it is not set.
Grid find_grid(const Triple& extents, int coarse = 0) {
  const auto& coarse_grids = library().coarse_grids;
  if (coarse == 0) {
    if (extents == Triple{}) refuse("decomp is not from decomp_info_init, or has been finalised");
    return grid_of(extents);
  }
  if (coarse < 0 || coarse > 3) refuse("icoarse = {} must be from 0 to 3", coarse);
  const std::optional<Grid>& grid = coarse_grids[coarse - 1];
  if (!grid) refuse("init_coarser_mesh_stat{} has not been called", coarse_letters[coarse - 1]);
  return *grid;
}

Record record_of(const CFI_cdesc_t& var, const Grid& grid, int pencil, bool is_single = false) {
  const Field field("var", var);
  const Element stored = is_single ? Element{sizeof(float), false} : field.element;
  return {field, grid, axis_of("ipencil", pencil), stored};
}

}  // namespace

extern "C" {

void gridloom_decomp2d_report(const char* subject, const char* message) {
  print_message(subject, message);
}

void gridloom_decomp2d_abort(int code) { end_job(code); }

void gridloom_decomp2d_init(const char* routine, MPI_Fint comm, const Triple& extents,
                            const std::array<bool, 3>& periodic, std::array<int, 2>& shape,
                            int& rank, std::array<MPI_Fint, 3>& communicators) {
  guarded(routine, [&] {
    if (current != nullptr) refuse("it has been called already, with no decomp_2d_finalize since");
    if (!is_mpi_running()) refuse("MPI has not been initialised, or has been finalised");
    current = new Library{{MPI_Comm_f2c(comm), extents, shape, periodic}};
    const Decomposition& decomposition = current->decomposition;
    shape = decomposition.ranks().shape();
    rank = decomposition.context().rank();
    for (int p = 0; p < 3; ++p) communicators[p] = MPI_Comm_c2f(decomposition.communicator(p));
  });
}

void gridloom_decomp2d_finalize(const char* routine) {
  guarded(routine, [&] {
    if (!is_mpi_running()) refuse("it must come between MPI_Init and MPI_Finalize");
    library().decomposition.close();
    delete std::exchange(current, nullptr);
  });
}

void gridloom_decomp2d_shape(const char* routine, std::array<int, 2>& shape) {
  guarded(routine, [&] { shape = library().decomposition.ranks().shape(); });
}

void gridloom_decomp2d_check_extents(const char* routine, const Triple& extents) {
  guarded(routine, [&] { grid_of(extents); });
}

void gridloom_decomp2d_box(const char* routine, const Triple& extents, int coarse, int pencil,
                           Triple& first, Triple& last) {
  guarded(routine, [&] {
    const Box box = library().decomposition.ranks().box(find_grid(extents, coarse), pencil - 1);
    for (int a = 0; a < 3; ++a) {
      first[a] = static_cast<int>(box.lo[a] + 1);
      last[a] = static_cast<int>(box.hi[a]);
    }
  });
}

void gridloom_decomp2d_widths(const char* routine, const Triple& extents, int pencil, int axis,
                              int* widths) {
  guarded(routine, [&] {
    const auto cuts = library().decomposition.ranks().cuts(grid_of(extents), pencil - 1)[axis - 1];
    for (std::size_t p = 1; p < cuts.size(); ++p) {
      widths[p - 1] = static_cast<int>(cuts[p] - cuts[p - 1]);
    }
  });
}

void gridloom_decomp2d_transpose(const char* routine, const Triple& extents, int from, int to,
                                 const CFI_cdesc_t& src, const CFI_cdesc_t& dst) {
  guarded(routine, [&] {
    library().exchanges.transpose(find_grid(extents), from - 1, to - 1, {"src", src}, {"dst", dst});
  });
}

int gridloom_decomp2d_halo_pencil(const char* routine, const Triple& extents, const CFI_cdesc_t& in,
                                  int level, const int* given) {
  return guarded(routine, [&] {
    const Decomposition& decomposition = library().decomposition;
    const Grid grid = find_grid(extents);
    const Field field("in", in);
    if (level < 0) refuse("level = {} must not be negative", level);
    if (given != nullptr) {
      decomposition.check_shape(field, grid, axis_of("opt_pencil", *given));
      return *given;
    }
    for (int pencil = 0; pencil < 3; ++pencil) {
      if (field.shape == decomposition.ranks().box(grid, pencil).extents()) return pencil + 1;
    }
    refuse("in has shape {}, which is none of this rank's pencils of a grid of {}",
           listed(field.shape), listed(extents));
  });
}

void gridloom_decomp2d_update_halo(const char* routine, const Triple& extents, int pencil,
                                   int level, const CFI_cdesc_t& in, const CFI_cdesc_t& out) {
  guarded(routine, [&] {
    library().exchanges.update_halo(find_grid(extents), pencil - 1, level, {"in", in},
                                    {"out", out});
  });
}

void gridloom_decomp2d_init_coarse(const char* routine, int coarse, const Triple& skip,
                                   bool from_first) {
  guarded(routine, [&] {
    const Grid& fine = library().decomposition.main_grid();
    library().coarse_grids[coarse - 1] = coarse_grid(fine, skip, from_first);
  });
}

void gridloom_decomp2d_coarsen(const char* routine, int coarse, int ipencil,
                               const CFI_cdesc_t& var_fine, const CFI_cdesc_t& var_coarse) {
  guarded(routine, [&] {
    const Decomposition& decomposition = library().decomposition;
    const Grid grid = find_grid({}, coarse);
    const int pencil = axis_of("ipencil", ipencil);
    const Field out("var_coarse", var_coarse);
    decomposition.check_shape(out, grid, pencil);
    copy(sampled(decomposition, {"var_fine", var_fine}, grid, pencil), out);
  });
}

void gridloom_decomp2d_fft_init(const char* routine, int pencil, const Triple& extents) {
  guarded(routine, [&] {
    Library& all = library();
    if (all.fourier) refuse("it has been called already, with no decomp_2d_fft_finalize since");
    if (pencil != 1 && pencil != 3) {
      refuse("pencil = {} must be PHYSICAL_IN_X or PHYSICAL_IN_Z", pencil);
    }
    all.fourier.emplace(all.decomposition, grid_of(extents), pencil - 1);
  });
}

void gridloom_decomp2d_fft_finalize() {
  if (current != nullptr) current->fourier.reset();
}

void gridloom_decomp2d_fft_grid(const char* routine, bool of_spectrum, Triple& extents,
                                int& pencil) {
  guarded(routine, [&] {
    extents = (of_spectrum ? fourier().spectrum_grid(false) : fourier().field_grid()).fine;
    pencil = 1 + (of_spectrum ? fourier().spectrum_pencil() : fourier().field_pencil());
  });
}

void gridloom_decomp2d_fft(const char* routine, int isign, const CFI_cdesc_t& in,
                           const CFI_cdesc_t& out) {
  guarded(routine, [&] {
    if (isign != -1 && isign != 1) refuse("isign = {} must be -1 or 1", isign);
    fourier().run(isign == -1, {"the input", in}, {"the output", out});
  });
}

void gridloom_decomp2d_open(const char* routine, const char* io_name, const char* path, int mode) {
  guarded(routine, [&] {
    using detail::RecordFile;
    constexpr RecordFile::Mode modes[] = {RecordFile::emptying, RecordFile::reading,
                                          RecordFile::keeping};
    library().files.open(io_name, path, modes[axis_of("mode", mode)]);
  });
}

void gridloom_decomp2d_close(const char* routine, const char* io_name, const char* path) {
  guarded(routine, [&] { library().files.close(io_name, path); });
}

void gridloom_decomp2d_write(const char* routine, const Triple& extents, int coarse, int pencil,
                             const CFI_cdesc_t& var, bool is_single, const char* io_name,
                             const char* folder, const char* name) {
  guarded(routine, [&] {
    library().files.write({io_name, folder, name},
                          record_of(var, find_grid(extents, coarse), pencil, is_single), true);
  });
}

void gridloom_decomp2d_read(const char* routine, const Triple& extents, int pencil,
                            const CFI_cdesc_t& var, bool is_single, const char* io_name,
                            const char* folder, const char* name) {
  guarded(routine, [&] {
    library().files.read({io_name, folder, name},
                         record_of(var, find_grid(extents), pencil, is_single));
  });
}

void gridloom_decomp2d_write_plane(const char* routine, const Triple& extents, int pencil,
                                   const CFI_cdesc_t& var, int iplane, int n, const char* io_name,
                                   const char* folder, const char* name) {
  guarded(routine, [&] {
    Library& all = library();
    const Record whole = record_of(var, find_grid(extents), pencil);
    const int axis = axis_of("iplane", iplane);
    if (n > extents[axis]) refuse("n = {} is past the axis's {} cells", n, extents[axis]);
    all.decomposition.check_shape(whole.field, whole.grid, whole.pencil);
    std::vector<std::byte> memory;
    all.files.write({io_name, folder, name},
                    n < 1 ? mean_along(all.decomposition, all.exchanges, whole, axis, memory)
                          : plane_at(all.decomposition, whole, axis, n - 1),
                    false);
  });
}

void gridloom_decomp2d_move_var(const char* routine, bool is_read, MPI_Fint fh, std::int64_t& disp,
                                const Triple& extents, int pencil, const CFI_cdesc_t& var) {
  guarded(routine, [&] {
    const Record record = record_of(var, find_grid(extents), pencil);
    (is_read ? read_record : write_record)(library().decomposition, MPI_File_f2c(fh), disp, record);
  });
}

void gridloom_decomp2d_move_scalars(const char* routine, bool is_read, MPI_Fint fh,
                                    std::int64_t& disp, int n, int element_bytes, void* var) {
  guarded(routine, [&] {
    const Decomposition& decomposition = library().decomposition;
    if (is_read) return read_scalars(MPI_File_f2c(fh), disp, var, n, element_bytes);
    write_scalars(decomposition, MPI_File_f2c(fh), disp, var, n, element_bytes);
  });
}

}  // extern "C"
}  // namespace gridloom::decomp2d
