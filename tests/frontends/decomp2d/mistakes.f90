! Makes the mistake that its argument names, on two ranks. ends_job.sh checks the message.
program mistakes
  use decomp_2d
  use decomp_2d_fft
  use decomp_2d_io
  use decomp_2d_mpi
  implicit none
  character(32) :: mistake
  real(mytype) :: x(4, 2, 4), y(2, 4, 4)
  real(mytype), allocatable :: out(:, :, :)
  complex(mytype) :: modes(1, 4, 4)
  integer :: rows, columns, rank, error

  call get_command_argument(1, mistake)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  x = 0
  rows = 2
  columns = merge(3, 1, mistake == "product")
  if (mistake == "early") call transpose_x_to_y(x, y)
  if (mistake == "abort" .and. rank == 1) call decomp_2d_abort("solver.f90", 12, 7, "no inlet")
  call decomp_2d_init(merge(1, 4, mistake == "small"), 4, merge(4 + rank, 4, mistake == "differ"), &
                      rows, columns)

  select case (mistake)
  case ("shape")
    if (rank == 0) call transpose_x_to_y(x, y)
    if (rank == 1) call transpose_x_to_y(x, y(:, :, :3))
  case ("unset")
    call transpose_x_to_y(x, y, ph1)
  case ("halo")
    call update_halo(x(:3, :, :), out, 1)
  case ("coarse")
    call decomp_2d_write_one(1, x, ".", "coarse", 1, "io")
  case ("missing")
    call decomp_2d_read_one(1, x, "nowhere", "u", "io")
  case ("short")
    call decomp_2d_write_plane(1, x, 1, 1, ".", "plane", "io")
    call decomp_2d_read_one(1, x, ".", "plane", "io")
  case ("unplanned")
    call decomp_2d_fft_3d(x, modes)
  case ("twice")
    call decomp_2d_fft_init()
    call decomp_2d_fft_init()
  case ("absent")
    if (rank == 0) call transpose_x_to_y(x, y)
  end select

  call MPI_Barrier(MPI_COMM_WORLD, error)
  print *, "the job survived"
  call MPI_Finalize(error)
end program
