module decomp_2d
  use decomp_2d_constants, only: mytype, D2D_LOG_STDOUT, D2D_LOG_TOFILE, MPI_COMM_NULL, &
                                 MPI_COMM_WORLD
  use decomp_2d_mpi, only: decomp_2d_comm, decomp_2d_warning, nproc, nrank
  use gridloom_decomp2d_bindings
  use gridloom_decomp2d_complex
  use gridloom_decomp2d_grids
  use gridloom_decomp2d_real
  implicit none
  private
  public :: decomp_info, decomp_main, decomp_2d_init, decomp_2d_finalize
  public :: decomp_info_init, decomp_info_finalize, get_decomp_info, get_decomp_dims
  public :: transpose_x_to_y, transpose_y_to_z, transpose_z_to_y, transpose_y_to_x
  public :: alloc_x, alloc_y, alloc_z, update_halo
  public :: init_coarser_mesh_statS, init_coarser_mesh_statV, init_coarser_mesh_statP
  public :: fine_to_coarseS, fine_to_coarseV, fine_to_coarseP

  integer, public :: decomp_log = D2D_LOG_TOFILE
  integer, public :: nx_global = 0, ny_global = 0, nz_global = 0
  integer, public :: DECOMP_2D_COMM_CART_X = MPI_COMM_NULL, DECOMP_2D_COMM_CART_Y = MPI_COMM_NULL
  integer, public :: DECOMP_2D_COMM_CART_Z = MPI_COMM_NULL
  integer, dimension(3), public :: xstart, xend, xsize, ystart, yend, ysize, zstart, zend, zsize
  integer, dimension(3), public :: xstS, xenS, xszS, ystS, yenS, yszS, zstS, zenS, zszS
  integer, dimension(3), public :: xstV, xenV, xszV, ystV, yenV, yszV, zstV, zenV, zszV
  integer, dimension(3), public :: xstP, xenP, xszP, ystP, yenP, yszP, zstP, zenP, zszP
  type(decomp_info), target, save, public :: ph1, ph2, ph3, ph4, phG

  integer, parameter :: grid_s = 1, grid_v = 2, grid_p = 3

contains

  subroutine decomp_2d_init(nx, ny, nz, p_row, p_col, periodic_bc, comm)
    integer, intent(in) :: nx, ny, nz
    integer, intent(inout) :: p_row, p_col
    logical, intent(in), optional :: periodic_bc(3)
    integer, intent(in), optional :: comm
    character(*), parameter :: routine = "decomp_2d_init"
    logical(c_bool) :: periodic(3)
    integer :: team, ranks(2), rank, communicators(3)

    periodic = .false.
    if (present(periodic_bc)) periodic = periodic_bc
    team = MPI_COMM_WORLD
    if (present(comm)) team = comm
    ranks = [p_row, p_col]
    call c_init(c_text(routine), team, [nx, ny, nz], periodic, ranks, rank, communicators)

    p_row = ranks(1)
    p_col = ranks(2)
    if (nrank == -1) nrank = rank
    if (nproc == -1) nproc = product(ranks)
    decomp_2d_comm = team
    call set_communicators(communicators)
    nx_global = nx
    ny_global = ny
    nz_global = nz
    decomp_main = info_of(routine, [nx, ny, nz])
    call unpack_info(decomp_main, xstart, xend, xsize, ystart, yend, ysize, zstart, zend, zsize)
    if (rank == 0 .and. decomp_log >= D2D_LOG_STDOUT) call log_setup(ranks)
  end subroutine

  subroutine decomp_2d_finalize()
    call c_finalize(c_text("decomp_2d_finalize"))
    call decomp_info_finalize(decomp_main)
    call set_communicators([MPI_COMM_NULL, MPI_COMM_NULL, MPI_COMM_NULL])
    decomp_2d_comm = MPI_COMM_NULL
    nrank = -1
    nproc = -1
  end subroutine

  subroutine set_communicators(communicators)
    integer, intent(in) :: communicators(3)
    DECOMP_2D_COMM_CART_X = communicators(1)
    DECOMP_2D_COMM_CART_Y = communicators(2)
    DECOMP_2D_COMM_CART_Z = communicators(3)
  end subroutine

  subroutine unpack_info(info, xst, xen, xsz, yst, yen, ysz, zst, zen, zsz)
    type(decomp_info), intent(in) :: info
    integer, dimension(3), intent(out) :: xst, xen, xsz, yst, yen, ysz, zst, zen, zsz
    xst = info%xst; xen = info%xen; xsz = info%xsz
    yst = info%yst; yen = info%yen; ysz = info%ysz
    zst = info%zst; zen = info%zen; zsz = info%zsz
  end subroutine

  !> A log that cannot be written is no reason to end the job.
  subroutine log_setup(ranks)
    use, intrinsic :: iso_fortran_env, only: output_unit
    integer, intent(in) :: ranks(2)
    character(*), parameter :: form = '("Gridloom, as 2DECOMP&FFT 2.0: ", 2(i0, " x "), i0, &
      &" cells on ", i0, " x ", i0, " ranks, with reals of ", i0, " bits")'
    character(256) :: message
    integer :: unit, status
    unit = output_unit
    if (decomp_log /= D2D_LOG_STDOUT) then
      open (newunit=unit, file="decomp_2d_setup.log", position="append", action="write", &
            iostat=status, iomsg=message)
      if (status /= 0) then
        call decomp_2d_warning(status, message)
        return
      end if
    end if
    write (unit, form, iostat=status) extents_of(), ranks, storage_size(0.0_mytype)
    if (unit /= output_unit) close (unit, iostat=status)
  end subroutine

  subroutine decomp_info_init(nx, ny, nz, decomp)
    integer, intent(in) :: nx, ny, nz
    type(decomp_info), intent(inout) :: decomp
    decomp = info_of("decomp_info_init", [nx, ny, nz])
  end subroutine

  !> The bounds stay, since arrays that they describe may still be in use.
  subroutine decomp_info_finalize(decomp)
    type(decomp_info), intent(inout) :: decomp
    if (.not. allocated(decomp%x1dist)) return
    deallocate (decomp%x1dist, decomp%y1dist, decomp%y2dist, decomp%z2dist)
  end subroutine

  subroutine get_decomp_info(decomp)
    type(decomp_info), intent(inout) :: decomp
    decomp = info_of("get_decomp_info", extents_of())
  end subroutine

  function get_decomp_dims() result(ranks)
    integer :: ranks(2)
    call c_shape(c_text("get_decomp_dims"), ranks)
  end function

  type(decomp_info) function coarse_pencils(routine, coarse, skip, from1)
    character(*), intent(in) :: routine
    integer, intent(in) :: coarse, skip(3)
    logical, intent(in) :: from1
    call c_init_coarse(c_text(routine), coarse, skip, logical(from1, c_bool))
    coarse_pencils = pencils_of(routine, extents_of(), coarse)
  end function

  subroutine init_coarser_mesh_statS(i_skip, j_skip, k_skip, from1)
    integer, intent(in) :: i_skip, j_skip, k_skip
    logical, intent(in) :: from1
    type(decomp_info) :: info
    info = coarse_pencils("init_coarser_mesh_statS", grid_s, [i_skip, j_skip, k_skip], from1)
    call unpack_info(info, xstS, xenS, xszS, ystS, yenS, yszS, zstS, zenS, zszS)
  end subroutine

  subroutine init_coarser_mesh_statV(i_skip, j_skip, k_skip, from1)
    integer, intent(in) :: i_skip, j_skip, k_skip
    logical, intent(in) :: from1
    type(decomp_info) :: info
    info = coarse_pencils("init_coarser_mesh_statV", grid_v, [i_skip, j_skip, k_skip], from1)
    call unpack_info(info, xstV, xenV, xszV, ystV, yenV, yszV, zstV, zenV, zszV)
  end subroutine

  subroutine init_coarser_mesh_statP(i_skip, j_skip, k_skip, from1)
    integer, intent(in) :: i_skip, j_skip, k_skip
    logical, intent(in) :: from1
    type(decomp_info) :: info
    info = coarse_pencils("init_coarser_mesh_statP", grid_p, [i_skip, j_skip, k_skip], from1)
    call unpack_info(info, xstP, xenP, xszP, ystP, yenP, yszP, zstP, zenP, zszP)
  end subroutine

  subroutine fine_to_coarseS(ipencil, var_fine, var_coarse)
    integer, intent(in) :: ipencil
    real(mytype), intent(in) :: var_fine(:, :, :)
    real(mytype), intent(out) :: var_coarse(:, :, :)
    call c_coarsen(c_text("fine_to_coarseS"), grid_s, ipencil, var_fine, var_coarse)
  end subroutine

  subroutine fine_to_coarseV(ipencil, var_fine, var_coarse)
    integer, intent(in) :: ipencil
    real(mytype), intent(in) :: var_fine(:, :, :)
    real(mytype), intent(out) :: var_coarse(:, :, :)
    call c_coarsen(c_text("fine_to_coarseV"), grid_v, ipencil, var_fine, var_coarse)
  end subroutine

  subroutine fine_to_coarseP(ipencil, var_fine, var_coarse)
    integer, intent(in) :: ipencil
    real(mytype), intent(in) :: var_fine(:, :, :)
    real(mytype), intent(out) :: var_coarse(:, :, :)
    call c_coarsen(c_text("fine_to_coarseP"), grid_p, ipencil, var_fine, var_coarse)
  end subroutine
end module
