! The calls of engine/api.cpp. Each ends the job if it fails.
module gridloom_decomp2d_bindings
  use, intrinsic :: iso_c_binding, only: c_bool, c_char, c_int, c_int64_t, c_null_char
  implicit none

  interface
    subroutine c_report(subject, message) bind(c, name="gridloom_decomp2d_report")
      import
      character(kind=c_char), intent(in) :: subject(*), message(*)
    end subroutine

    subroutine c_abort(code) bind(c, name="gridloom_decomp2d_abort")
      import
      integer(c_int), value :: code
    end subroutine

    subroutine c_init(routine, comm, extents, periodic, shape, rank, communicators) &
        bind(c, name="gridloom_decomp2d_init")
      import
      character(kind=c_char), intent(in) :: routine(*)
      integer(c_int), value :: comm
      integer(c_int), intent(in) :: extents(3)
      logical(c_bool), intent(in) :: periodic(3)
      integer(c_int), intent(inout) :: shape(2)
      integer(c_int), intent(out) :: rank, communicators(3)
    end subroutine

    subroutine c_finalize(routine) bind(c, name="gridloom_decomp2d_finalize")
      import
      character(kind=c_char), intent(in) :: routine(*)
    end subroutine

    subroutine c_shape(routine, shape) bind(c, name="gridloom_decomp2d_shape")
      import
      character(kind=c_char), intent(in) :: routine(*)
      integer(c_int), intent(out) :: shape(2)
    end subroutine

    subroutine c_check_extents(routine, extents) bind(c, name="gridloom_decomp2d_check_extents")
      import
      character(kind=c_char), intent(in) :: routine(*)
      integer(c_int), intent(in) :: extents(3)
    end subroutine

    subroutine c_box(routine, extents, coarse, pencil, first, last) &
        bind(c, name="gridloom_decomp2d_box")
      import
      character(kind=c_char), intent(in) :: routine(*)
      integer(c_int), intent(in) :: extents(3)
      integer(c_int), value :: coarse, pencil
      integer(c_int), intent(out) :: first(3), last(3)
    end subroutine

    subroutine c_widths(routine, extents, pencil, axis, widths) &
        bind(c, name="gridloom_decomp2d_widths")
      import
      character(kind=c_char), intent(in) :: routine(*)
      integer(c_int), intent(in) :: extents(3)
      integer(c_int), value :: pencil, axis
      integer(c_int), intent(out) :: widths(*)
    end subroutine

    subroutine c_transpose(routine, extents, from, to, src, dst) &
        bind(c, name="gridloom_decomp2d_transpose")
      import
      character(kind=c_char), intent(in) :: routine(*)
      integer(c_int), intent(in) :: extents(3)
      integer(c_int), value :: from, to
      type(*), intent(in) :: src(:, :, :)
      type(*), intent(inout) :: dst(:, :, :)
    end subroutine

    integer(c_int) function c_halo_pencil(routine, extents, in, level, given) &
        bind(c, name="gridloom_decomp2d_halo_pencil")
      import
      character(kind=c_char), intent(in) :: routine(*)
      integer(c_int), intent(in) :: extents(3)
      type(*), intent(in) :: in(:, :, :)
      integer(c_int), value :: level
      integer(c_int), intent(in), optional :: given
    end function

    subroutine c_update_halo(routine, extents, pencil, level, in, out) &
        bind(c, name="gridloom_decomp2d_update_halo")
      import
      character(kind=c_char), intent(in) :: routine(*)
      integer(c_int), intent(in) :: extents(3)
      integer(c_int), value :: pencil, level
      type(*), intent(in) :: in(:, :, :)
      type(*), intent(inout) :: out(:, :, :)
    end subroutine

    subroutine c_init_coarse(routine, coarse, skip, from_first) &
        bind(c, name="gridloom_decomp2d_init_coarse")
      import
      character(kind=c_char), intent(in) :: routine(*)
      integer(c_int), value :: coarse
      integer(c_int), intent(in) :: skip(3)
      logical(c_bool), value :: from_first
    end subroutine

    subroutine c_coarsen(routine, coarse, pencil, var_fine, var_coarse) &
        bind(c, name="gridloom_decomp2d_coarsen")
      import
      character(kind=c_char), intent(in) :: routine(*)
      integer(c_int), value :: coarse, pencil
      type(*), intent(in) :: var_fine(:, :, :)
      type(*), intent(inout) :: var_coarse(:, :, :)
    end subroutine

    subroutine c_fft_init(routine, pencil, extents) bind(c, name="gridloom_decomp2d_fft_init")
      import
      character(kind=c_char), intent(in) :: routine(*)
      integer(c_int), value :: pencil
      integer(c_int), intent(in) :: extents(3)
    end subroutine

    subroutine c_fft_finalize() bind(c, name="gridloom_decomp2d_fft_finalize")
    end subroutine

    subroutine c_fft_grid(routine, of_spectrum, extents, pencil) &
        bind(c, name="gridloom_decomp2d_fft_grid")
      import
      character(kind=c_char), intent(in) :: routine(*)
      logical(c_bool), value :: of_spectrum
      integer(c_int), intent(out) :: extents(3), pencil
    end subroutine

    subroutine c_fft(routine, isign, in, out) bind(c, name="gridloom_decomp2d_fft")
      import
      character(kind=c_char), intent(in) :: routine(*)
      integer(c_int), value :: isign
      type(*), intent(in) :: in(:, :, :)
      type(*), intent(inout) :: out(:, :, :)
    end subroutine

    subroutine c_open(routine, io_name, path, mode) bind(c, name="gridloom_decomp2d_open")
      import
      character(kind=c_char), intent(in) :: routine(*), io_name(*), path(*)
      integer(c_int), value :: mode
    end subroutine

    subroutine c_close(routine, io_name, path) bind(c, name="gridloom_decomp2d_close")
      import
      character(kind=c_char), intent(in) :: routine(*), io_name(*), path(*)
    end subroutine

    subroutine c_write(routine, extents, coarse, pencil, var, is_single, io_name, folder, name) &
        bind(c, name="gridloom_decomp2d_write")
      import
      character(kind=c_char), intent(in) :: routine(*), io_name(*), folder(*), name(*)
      integer(c_int), intent(in) :: extents(3)
      integer(c_int), value :: coarse, pencil
      type(*), intent(in) :: var(:, :, :)
      logical(c_bool), value :: is_single
    end subroutine

    subroutine c_read(routine, extents, pencil, var, is_single, io_name, folder, name) &
        bind(c, name="gridloom_decomp2d_read")
      import
      character(kind=c_char), intent(in) :: routine(*), io_name(*), folder(*), name(*)
      integer(c_int), intent(in) :: extents(3)
      integer(c_int), value :: pencil
      type(*), intent(inout) :: var(:, :, :)
      logical(c_bool), value :: is_single
    end subroutine

    subroutine c_write_plane(routine, extents, pencil, var, iplane, n, io_name, folder, name) &
        bind(c, name="gridloom_decomp2d_write_plane")
      import
      character(kind=c_char), intent(in) :: routine(*), io_name(*), folder(*), name(*)
      integer(c_int), intent(in) :: extents(3)
      integer(c_int), value :: pencil, iplane, n
      type(*), intent(in) :: var(:, :, :)
    end subroutine

    subroutine c_move_var(routine, is_read, fh, disp, extents, pencil, var) &
        bind(c, name="gridloom_decomp2d_move_var")
      import
      character(kind=c_char), intent(in) :: routine(*)
      logical(c_bool), value :: is_read
      integer(c_int), value :: fh, pencil
      integer(c_int64_t), intent(inout) :: disp
      integer(c_int), intent(in) :: extents(3)
      type(*) :: var(:, :, :)
    end subroutine

    subroutine c_move_scalars(routine, is_read, fh, disp, n, element_bytes, var) &
        bind(c, name="gridloom_decomp2d_move_scalars")
      import
      character(kind=c_char), intent(in) :: routine(*)
      logical(c_bool), value :: is_read
      integer(c_int), value :: fh, n, element_bytes
      integer(c_int64_t), intent(inout) :: disp
      type(*) :: var(*)
    end subroutine
  end interface

contains

  !> Trailing blanks are dropped.
  pure function c_text(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: c_text
    c_text = text
    c_text(len(c_text):) = c_null_char
  end function

  pure logical(c_bool) function given_or(option, default)
    logical, intent(in), optional :: option
    logical, intent(in) :: default
    given_or = default
    if (present(option)) given_or = option
  end function
end module
