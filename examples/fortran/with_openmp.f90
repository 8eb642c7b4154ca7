! Sums along whole lines in z, after a transpose between two OpenMP target regions. With no GPU, all
! of it runs on the host.   mpirun -n 4 fortran_with_openmp
program with_openmp
  use, intrinsic :: iso_fortran_env, only: wp => real64
  use mpi
  use omp_lib, only: omp_get_num_devices, omp_set_default_device
  use gridloom
  implicit none

  integer, parameter :: nx = 48, ny = 40, nz = 32
  type(gridloom_context_options) :: options
  type(gridloom_context) :: context
  type(gridloom_pencils) :: pencils
  type(gridloom_layout) :: x, z
  type(gridloom_transpose) :: x_to_z
  real(wp), allocatable :: u(:, :, :), u_z(:, :, :)
  integer :: lo(3), hi(3), i, j, k, wrong, rank, gpus, ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  gpus = omp_get_num_devices()
  if (gpus > 0) then
    ! The context binds to the current GPU, which OpenMP sets only when it first runs something.
    call omp_set_default_device(mod(rank, gpus))
    !$omp target
    !$omp end target
    options%memory = gridloom_memory_device
  end if
  call context%create(MPI_COMM_WORLD, options)
  call pencils%create(context, [nx, ny, nz])
  call x%along(pencils, 1)
  call z%along(pencils, 3)
  call x_to_z%create(context, x, z, mold=0.0_wp)
  allocate (u(nx, x%lo(2):x%hi(2), x%lo(3):x%hi(3)), u_z(z%lo(1):z%hi(1), z%lo(2):z%hi(2), nz))

  !$omp target data map(alloc: u, u_z)
  lo = x%lo
  hi = x%hi
  !$omp target teams distribute parallel do collapse(3)
  do k = lo(3), hi(3)
    do j = lo(2), hi(2)
      do i = 1, nx
        u(i, j, k) = (i + nx*j)*k
      end do
    end do
  end do

  ! A target region has ended when it returns, but the transpose is only enqueued, so wait for it.
  !$omp target data use_device_addr(u, u_z)
  call x_to_z%run(u, u_z)
  !$omp end target data
  call context%synchronize()

  lo = z%lo
  hi = z%hi
  wrong = 0
  !$omp target teams distribute parallel do collapse(2) reduction(+: wrong) map(tofrom: wrong)
  do j = lo(2), hi(2)
    do i = lo(1), hi(1)
      if (nint(sum(u_z(i, j, :))) /= (i + nx*j)*nz*(nz + 1)/2) wrong = wrong + 1
    end do
  end do
  !$omp end target data

  print '(a, i0, 3a, i0, a)', 'rank ', rank, ' on the ', trim(merge('GPU ', 'host', gpus > 0)), &
    ': ', wrong, ' sums are wrong'
  call MPI_Finalize(ierror)
  if (wrong > 0) error stop 'the result is wrong'
end program
