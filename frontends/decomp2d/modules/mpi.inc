module decomp_2d_mpi
  use decomp_2d_constants
  implicit none
  private :: abort_plainly, abort_at, warn_plainly, warn_at, report

  integer :: nrank = -1, nproc = -1
  integer :: mytype_bytes = storage_size(0.0_mytype) / 8
  integer :: decomp_2d_comm = MPI_COMM_NULL

  interface decomp_2d_abort
    module procedure abort_plainly, abort_at
  end interface

  interface decomp_2d_warning
    module procedure warn_plainly, warn_at
  end interface

contains

  subroutine abort_plainly(errorcode, msg)
    use gridloom_decomp2d_bindings, only: c_abort
    integer, intent(in) :: errorcode
    character(*), intent(in) :: msg
    call report("decomp_2d_abort", errorcode, msg)
    call c_abort(errorcode)
  end subroutine

  subroutine abort_at(file, line, errorcode, msg)
    use gridloom_decomp2d_bindings, only: c_abort
    character(*), intent(in) :: file, msg
    integer, intent(in) :: line, errorcode
    call report("decomp_2d_abort", errorcode, msg, file, line)
    call c_abort(errorcode)
  end subroutine

  subroutine warn_plainly(errorcode, msg)
    integer, intent(in) :: errorcode
    character(*), intent(in) :: msg
    call report("decomp_2d_warning", errorcode, msg)
  end subroutine

  subroutine warn_at(file, line, errorcode, msg)
    character(*), intent(in) :: file, msg
    integer, intent(in) :: line, errorcode
    call report("decomp_2d_warning", errorcode, msg, file, line)
  end subroutine

  !> It uses no unit, so a program may call it from within an I/O statement.
  subroutine report(routine, errorcode, msg, file, line)
    use gridloom_decomp2d_bindings, only: c_report, c_text
    character(*), intent(in) :: routine, msg
    integer, intent(in) :: errorcode
    character(*), intent(in), optional :: file
    integer, intent(in), optional :: line
    character(:), allocatable :: place
    character(11) :: number
    place = ""
    if (present(file)) then
      write (number, "(i0)") line
      place = " at " // trim(file) // ":" // trim(number)
    end if
    write (number, "(i0)") errorcode
    call c_report(c_text(routine), c_text(trim(msg) // " (code " // trim(number) // place // ")"))
  end subroutine
end module
