module decomp_2d_io
  use decomp_2d_constants, only: mytype, mytype_single
  use decomp_2d_mpi, only: nrank
  use gridloom_decomp2d_bindings
  use gridloom_decomp2d_complex
  use gridloom_decomp2d_grids
  use gridloom_decomp2d_real
  implicit none
  private
  public :: decomp_2d_io_init, decomp_2d_io_finalise, decomp_2d_init_io
  public :: decomp_2d_register_variable, decomp_2d_start_io, decomp_2d_end_io, gen_iodir_name
  public :: decomp_2d_open_io, decomp_2d_close_io, decomp_2d_write_one, decomp_2d_read_one
  public :: decomp_2d_write_plane, decomp_2d_write_outflow, decomp_2d_read_inflow
  public :: decomp_2d_write_var, decomp_2d_read_var, decomp_2d_write_scalar, decomp_2d_read_scalar

  integer, parameter, public :: decomp_2d_write_mode = 1, decomp_2d_read_mode = 2
  integer, parameter, public :: decomp_2d_append_mode = 3

  interface decomp_2d_write_one
    module procedure write_record
  end interface

  interface decomp_2d_read_one
    module procedure read_record
  end interface

contains

  ! Only ADIOS2 gives the first seven a job.

  subroutine decomp_2d_io_init()
  end subroutine

  subroutine decomp_2d_io_finalise()
  end subroutine

  subroutine decomp_2d_init_io(io_name)
    character(*), intent(in) :: io_name
    if (nrank == 0) print "(2a)", "Initialising the I/O of ", trim(io_name)
  end subroutine

  subroutine decomp_2d_register_variable(io_name, varname, ipencil, icoarse, iplane, type, &
                                         opt_decomp, opt_nplanes)
    character(*), intent(in) :: io_name, varname
    integer, intent(in) :: ipencil, icoarse, iplane, type
    type(decomp_info), intent(in), optional :: opt_decomp
    integer, intent(in), optional :: opt_nplanes
  end subroutine

  subroutine decomp_2d_start_io(io_name, io_dir)
    character(*), intent(in) :: io_name, io_dir
  end subroutine

  subroutine decomp_2d_end_io(io_name, io_dir)
    character(*), intent(in) :: io_name, io_dir
  end subroutine

  function gen_iodir_name(io_dir, io_name)
    character(*), intent(in) :: io_dir, io_name
    character(len(io_dir) + len(io_name) + 1) :: gen_iodir_name
    gen_iodir_name = io_dir
  end function

  subroutine decomp_2d_open_io(io_name, io_dir, mode)
    character(*), intent(in) :: io_name, io_dir
    integer, intent(in) :: mode
    call c_open(c_text("decomp_2d_open_io"), c_text(io_name), c_text(io_dir), mode)
  end subroutine

  subroutine decomp_2d_close_io(io_name, io_dir)
    character(*), intent(in) :: io_name, io_dir
    call c_close(c_text("decomp_2d_close_io"), c_text(io_name), c_text(io_dir))
  end subroutine

  !> Whether the file has single precision though the array does not.
  pure logical(c_bool) function is_reduced(reduce_prec)
    logical, intent(in), optional :: reduce_prec
    is_reduced = mytype_single /= mytype .and. given_or(reduce_prec, .true.)
  end function

  subroutine write_record(ipencil, var, dirname, varname, icoarse, io_name, opt_decomp, &
                          reduce_prec, opt_deferred_writes)
    integer, intent(in) :: ipencil, icoarse
    real(mytype), intent(in) :: var(:, :, :)
    character(*), intent(in) :: dirname, varname, io_name
    type(decomp_info), intent(in), optional :: opt_decomp
    logical, intent(in), optional :: reduce_prec, opt_deferred_writes
    call c_write(c_text("decomp_2d_write_one"), extents_of(opt_decomp), icoarse, ipencil, var, &
                 is_reduced(reduce_prec), c_text(io_name), c_text(dirname), c_text(varname))
  end subroutine

  subroutine read_record(ipencil, var, dirname, varname, io_name, opt_decomp, reduce_prec)
    integer, intent(in) :: ipencil
    real(mytype), intent(out) :: var(:, :, :)
    character(*), intent(in) :: dirname, varname, io_name
    type(decomp_info), intent(in), optional :: opt_decomp
    logical, intent(in), optional :: reduce_prec
    call c_read(c_text("decomp_2d_read_one"), extents_of(opt_decomp), ipencil, var, &
                is_reduced(reduce_prec), c_text(io_name), c_text(dirname), c_text(varname))
  end subroutine

  subroutine decomp_2d_write_plane(ipencil, var, iplane, n, dirname, varname, io_name, opt_decomp)
    integer, intent(in) :: ipencil, iplane, n
    real(mytype), intent(in) :: var(:, :, :)
    character(*), intent(in) :: dirname, varname, io_name
    type(decomp_info), intent(in), optional :: opt_decomp
    call c_write_plane(c_text("decomp_2d_write_plane"), extents_of(opt_decomp), ipencil, var, &
                       iplane, n, c_text(io_name), c_text(dirname), c_text(varname))
  end subroutine

  !> Time takes the place of x. Zeros stay zeros, so that the engine names their cause.
  pure function flow_extents(ntimesteps, decomp) result(extents)
    integer, intent(in) :: ntimesteps
    type(decomp_info), intent(in), optional :: decomp
    integer :: extents(3)
    extents = extents_of(decomp)
    if (extents(1) > 0) extents(1) = ntimesteps
  end function

  subroutine decomp_2d_write_outflow(dirname, varname, ntimesteps, var, io_name, opt_decomp)
    character(*), intent(in) :: dirname, varname, io_name
    integer, intent(in) :: ntimesteps
    real(mytype), intent(in) :: var(:, :, :)
    type(decomp_info), intent(in), optional :: opt_decomp
    call c_write(c_text("decomp_2d_write_outflow"), flow_extents(ntimesteps, opt_decomp), 0, 1, &
                 var, .false._c_bool, c_text(io_name), c_text(dirname), c_text(varname))
  end subroutine

  subroutine decomp_2d_read_inflow(dirname, varname, ntimesteps, var, io_name, opt_decomp)
    character(*), intent(in) :: dirname, varname, io_name
    integer, intent(in) :: ntimesteps
    real(mytype), intent(out) :: var(:, :, :)
    type(decomp_info), intent(in), optional :: opt_decomp
    call c_read(c_text("decomp_2d_read_inflow"), flow_extents(ntimesteps, opt_decomp), 1, var, &
                .false._c_bool, c_text(io_name), c_text(dirname), c_text(varname))
  end subroutine
end module
