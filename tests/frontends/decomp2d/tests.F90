! Checks the whole interface on process grids of the job's ranks, with both kinds of remainders.
!
! Usage: decomp2d_tests FOLDER [P_ROW...]

#include "oracle.inc"
#include "exchanges.inc"
#include "fft.inc"
#include "files.inc"

program tests
  use exchange_tests
  use fft_tests
  use file_tests
  implicit none

  interface
    integer function setenv(name, value, overwrite) bind(c)
      character, intent(in) :: name(*), value(*)
      integer, value :: overwrite
    end function
  end interface

  integer, parameter :: extents(3) = [7, 11, 8]
  character(4096) :: argument
  integer :: ranks, given, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, world_rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call get_command_argument(1, argument)
  folder = trim(argument)
  decomp_log = D2D_LOG_QUIET

  call expect(mytype_bytes == REAL_BYTES .and. storage_size(0.0_mytype_single) == 8 * FILE_BYTES, &
              "the precision")
  call test_own_communicator()
  do given = 2, command_argument_count()
    call get_command_argument(given, argument)
    read (argument, *) rows
    columns = ranks / rows
    ! The first run has the default.
    remainders_first = mod(given, 2) == 1
    if (given > 2) error = setenv("GRIDLOOM_DECOMP2D_REMAINDERS" // achar(0), &
                                  merge("first", "last ", remainders_first) // achar(0), 1)
    call test_process_grid(1 + mod(given, 3))
  end do
  call MPI_Finalize(error)

contains

  !> `axis` is the one with walls, and that of the pencils from which planes are taken.
  subroutine test_process_grid(axis)
    integer, intent(in) :: axis
    logical :: periodic(3)
    periodic = [1, 2, 3] /= axis
    call decomp_2d_init(extents(1), extents(2), extents(3), rows, columns, periodic)
    call test_geometry(extents, periodic)
    call test_transposes(extents)
    call test_transposes([2, 13, 1])
    call test_halos(extents, periodic)
    call test_coarse_grids(extents)
    call test_ffts(extents)
    call test_whole_files(extents)
    call test_planes(extents, axis)
    call test_streams(extents)
    call test_mpi_file()
    call decomp_2d_finalize()
    call expect(nrank == -1 .and. nproc == -1, "the ranks after finalize")
  end subroutine

  !> The first four ranks apart from the rest, each on a chosen process grid.
  subroutine test_own_communicator()
    integer, parameter :: chosen_rows(8) = [1, 1, 1, 2, 1, 2, 1, 2]
    integer :: comm, members
    call MPI_Comm_split(MPI_COMM_WORLD, merge(0, 1, world_rank < 4), 0, comm, error)
    call MPI_Comm_size(comm, members, error)
    rows = 0
    columns = 7
    nrank = 99
    call decomp_2d_init(8, 8, 8, rows, columns, comm=comm)
    call expect(rows == chosen_rows(members) .and. rows * columns == members, "the chosen grid")
    call expect(nrank == 99 .and. nproc == members .and. decomp_2d_comm == comm, "own ranks")
    call decomp_2d_finalize()
    call MPI_Comm_free(comm, error)
  end subroutine
end program
