program fortran_tests
  use harness
  use layout_test
  use exchange_test
  use spectrum_test
  use ghost_test
  use operator_test
  use reduce_test
  use checkpoint_test
  use error_test
  use array_test
  implicit none
  type(gridloom_layout) :: unchecked
  character(20) :: argument

  call begin_tests()
  call get_command_argument(1, argument)
  if (argument == 'unchecked' .and. me == 2) call unchecked%along(pencils, 4)
  call test_layouts()
  call test_exchanges()
  call test_spectrum()
  call test_ghosts()
  call test_operators()
  call test_reductions()
  call test_checkpoints()
  call test_errors()
  call test_arrays()
  call test_files()
  call test_tuning()
  call end_tests()

contains

  subroutine test_files()
    character(20) :: path = 'field.npy'
    type(gridloom_layout) :: x, z
    real(real64), pointer :: u(:, :, :), v(:, :, :)
    complex(real32), pointer :: other(:, :, :)
    real(real64) :: whole(n(1), n(2), n(3))
    integer, allocatable :: extents(:)
    integer :: type, unit, bytes, i, j, k
    call x%along(pencils, 1, halo=[1, 1, 1])
    call z%along(pencils, 3, order=[3, 2, 1], halo=[0, 2, 0])
    call make(u, x, 6)
    call gridloom_save(context, path, x, u, order=gridloom_file_order_fortran)

    open (newunit=unit, file=path, access='stream', action='read', status='old')
    inquire (unit, size=bytes)
    read (unit, pos=bytes - 8*size(whole) + 1) whole
    close (unit)
    call expect(all([whole] == [(((value_at([i, j, k], 6), i=1, n(1)), j=1, n(2)), k=1, n(3))]), &
                'the values in the file')

    call gridloom_inspect_file(context, path, extents, type)
    call expect(all(extents == n) .and. type == gridloom_float64, 'the header')
    call make(v, z)
    call gridloom_load(context, path, z, v)
    call check(v, picture(z, 6), 'the loaded values')
    call gridloom_allocate(other, context, z)
    call gridloom_load(context, path, z, other, stat=stat, errmsg=errmsg)
    call expect_refusal('complex64')
    call gridloom_deallocate(other)
    call gridloom_deallocate(u)
    call x%destroy()
    call z%destroy()
  end subroutine

  subroutine test_tuning()
    type(gridloom_tuner) :: tuner
    type(gridloom_tuning) :: choice
    type(gridloom_context) :: tuned
    type(gridloom_context_options) :: fixed
    integer :: run
    fixed = gridloom_context_options(memory=context%memory, transport=gridloom_transport_mpi)
    do run = 1, 2
      call tuner%create(n, fixed, ranks=[3, 2], file='tuning.json', trials=1, retune=run == 1)
      call tuner%add_transpose(0, 1, mold=0.0, stat=stat, errmsg=errmsg)
      call expect_refusal('from = 0 must be from 1 to 3')
      call tuner%add_transpose(2, 3, mold=0.0, to_order=[3, 1, 2], in_place=.true., weight=2d0)
      call tuner%add_halo(3, [1, 1, 1], mold=0.0, periodic=[.true., .true., .false.], fields=3)
      call tuner%run(MPI_COMM_WORLD, choice)
      call tuner%destroy()
      call expect(all(choice%ranks == [3, 2]) .and. choice%seconds > 0, 'the fixed grid')
      call expect(choice%from_file .eqv. run == 2, 'the use of the file')
    end do
    call tuned%create(MPI_COMM_WORLD, choice%options)
    call expect(tuned%transport == gridloom_transport_mpi, 'the fixed transport')
    call expect(tuned%sync == choice%options%sync, 'the chosen sync mode')
    call tuned%destroy()
  end subroutine
end program
