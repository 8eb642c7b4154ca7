module file_tests
  use decomp_2d
  use decomp_2d_io
  use oracle
  implicit none

  character, parameter :: byte(1) = "b"

contains

  subroutine test_whole_files(extents)
    integer, intent(in) :: extents(3)
    real(mytype), allocatable, dimension(:, :, :) :: whole, coarse, u
    complex(mytype), allocatable :: waves(:, :, :), c(:, :, :)

    allocate (whole, source=numbered(extents) / 3)
    call decomp_2d_write_one(2, share(whole, 2), folder // "/new  ", "in/u ", 0, "io", &
                             reduce_prec=.false.)
    call expect_file("new/in/u", transfer(whole, byte))
    call alloc_z(u)
    call decomp_2d_read_one(3, u, folder // "/new", "in/u", "io", reduce_prec=.false.)
    call expect(all(u == share(whole, 3)), "a record read back")

    call decomp_2d_write_one(1, share(whole, 1), folder, "new/in/u", 0, "io")
    call expect_file("new/in/u", transfer(real(whole, mytype_single), byte))
    call decomp_2d_read_one(3, u(:, size(u, 2):1:-1, :), folder, "new/in/u", "io")
    call expect(all(u(:, size(u, 2):1:-1, :) == real(share(whole, 3), mytype_single)), &
                "a reduced record read back")

    call init_coarser_mesh_statV(3, 2, 5, .false.)
    allocate (coarse(xszV(1), xszV(2), xszV(3)))
    call fine_to_coarseV(1, share(whole, 1), coarse)
    call decomp_2d_write_one(1, coarse, folder, "new/in/u", 2, "io", opt_decomp=ph4, &
                             opt_deferred_writes=.true.)
    call expect_file("new/in/u", transfer(real(whole(3::3, 2::2, 5::5), mytype_single), byte))

    waves = cmplx(whole, 1 - whole, mytype)
    call decomp_2d_write_one(3, complex_share(waves, 3), folder // "/waves")
    call expect_file("waves", transfer(waves, byte))
    call alloc_x(c)
    call decomp_2d_read_one(1, c, folder // "/waves")
    call expect(all(c == complex_share(waves, 1)), "a complex record read back")
  end subroutine

  subroutine test_planes(extents, pencil)
    integer, intent(in) :: extents(3), pencil
    real(mytype) :: whole(extents(1), extents(2), extents(3))
    integer :: axis, lo(3), hi(3)
    whole = mod(numbered(extents)**2, 101.0_mytype)
    do axis = 1, 3
      lo = merge(2 * axis, 1, [1, 2, 3] == axis)
      hi = merge(2 * axis, extents, [1, 2, 3] == axis)
      call decomp_2d_write_plane(pencil, share(whole, pencil), axis, 2 * axis, folder, "cut", "io")
      call expect_file("cut", transfer(whole(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)), byte))
      call decomp_2d_write_plane(pencil, share(whole, pencil), axis, -1, folder, "mean", "io")
      call expect_file("mean", transfer(sum(whole, axis) / extents(axis), byte))
    end do
  end subroutine

  subroutine test_streams(extents)
    integer, intent(in) :: extents(3)
    real(mytype), allocatable, dimension(:, :, :) :: whole, small, flow, u
    character(:), allocatable :: path
    character, allocatable :: bytes(:)

    path = folder // "/restart"
    allocate (whole, source=numbered(extents))
    allocate (small, source=-numbered([4, 2, 5]))
    allocate (flow, source=numbered([3, extents(2:)]) + 0.5)
    call decomp_info_init(4, 2, 5, phG)
    call decomp_2d_io_init()
    call decomp_2d_register_variable("io", "u", 1, 0, 0, mytype, opt_decomp=phG)

    call decomp_2d_open_io("io ", gen_iodir_name(path, "io"), decomp_2d_write_mode)
    call decomp_2d_start_io("io", path)
    call decomp_2d_write_one(1, share(whole, 1), path, "u", 0, "io", reduce_prec=.false.)
    call decomp_2d_open_io("io", path, decomp_2d_write_mode)
    call decomp_2d_write_plane(1, share(whole, 1), 1, 1, path, "written over", "io")
    call decomp_2d_write_one(3, share(small, 3), path, "p", 0, "io", phG)
    call decomp_2d_write_outflow(path, "flow", 3, share(flow, 1), "io")
    call decomp_2d_end_io("io", path)
    call decomp_2d_close_io("io", path // "  ")
    bytes = [transfer(whole, byte), transfer(real(small, mytype_single), byte), transfer(flow, byte)]
    call expect_file("restart", bytes)

    call decomp_2d_open_io("io", path, decomp_2d_read_mode)
    call alloc_y(u)
    call decomp_2d_read_one(2, u, path, "u", "io", reduce_prec=.false.)
    call expect(all(u == share(whole, 2)), "a stream's first record")
    call alloc_x(u, phG)
    call decomp_2d_read_one(1, u, path, "p", "io", phG)
    call expect(all(u == share(small, 1)), "a stream's second record")
    u = 0 * share(flow, 1)
    call decomp_2d_read_inflow(path, "flow", 3, u, "io")
    call expect(all(u == share(flow, 1)), "an inflow")
    call decomp_2d_close_io("io", path)

    call decomp_2d_open_io("io", path, decomp_2d_append_mode)
    call decomp_2d_write_one(2, share(small, 2), path, "p", 0, "io", phG, .false.)
    call decomp_2d_close_io("io", path)
    bytes(:size(small) * mytype_bytes) = transfer(small, byte)
    call expect_file("restart", bytes)
    call decomp_2d_io_finalise()
  end subroutine

  subroutine test_mpi_file()
    real(mytype) :: whole(4, 2, 5), times(2)
    real(mytype), allocatable :: u(:, :, :)
    complex(mytype) :: gain(1)
    integer(MPI_OFFSET_KIND) :: disp
    integer :: fh, error

    whole = numbered(shape(whole)) + rows
    call decomp_info_init(4, 2, 5, ph3)
    call MPI_File_open(MPI_COMM_WORLD, folder // "/own", MPI_MODE_CREATE + MPI_MODE_WRONLY, &
                       MPI_INFO_NULL, fh, error)
    disp = 0
    call decomp_2d_write_scalar(fh, disp, 2, [1.5_mytype + nrank, 2.5_mytype])
    call decomp_2d_write_var(fh, disp, 1, share(whole, 1), ph3)
    call decomp_2d_write_scalar(fh, disp, 1, [(3.0_mytype, 4.0_mytype)])
    call MPI_File_close(fh, error)
    call expect(disp == 44 * mytype_bytes, "disp")
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call expect_file("own", transfer([real(mytype) :: 1.5, 2.5, whole, 3, 4], byte))

    call MPI_File_open(MPI_COMM_WORLD, folder // "/own", MPI_MODE_RDONLY, MPI_INFO_NULL, fh, error)
    disp = 0
    call alloc_y(u, ph3)
    call decomp_2d_read_scalar(fh, disp, 2, times)
    call decomp_2d_read_var(fh, disp, 2, u, ph3)
    call decomp_2d_read_scalar(fh, disp, 1, gain)
    call MPI_File_close(fh, error)
    call expect(all(times == [1.5, 2.5]) .and. all(u == share(whole, 2)) .and. gain(1) == (3, 4), &
                "the program's own file")
  end subroutine
end module
