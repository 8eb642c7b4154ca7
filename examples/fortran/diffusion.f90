! Diffuses a wave on X pencils, then moves it to Z pencils.   mpirun -n 4 fortran_diffusion
program diffusion
  use, intrinsic :: iso_fortran_env, only: wp => real64
  use mpi_f08
  use gridloom
  implicit none

  integer, parameter :: n(3) = [48, 40, 32], steps = 20
  real(wp), parameter :: phase(3) = 8*atan(1.0_wp)/n, nu = 0.1_wp
  type(gridloom_context) :: context
  type(gridloom_pencils) :: pencils
  type(gridloom_layout) :: x, z
  type(gridloom_halo) :: ghosts
  type(gridloom_transpose) :: x_to_z
  real(wp), pointer, contiguous :: u(:, :, :), u_z(:, :, :)
  real(wp) :: decay, error
  integer :: i, j, k, step

  call MPI_Init()
  call context%create(MPI_COMM_WORLD)
  call pencils%create(context, n)
  call x%along(pencils, 1, halo=[1, 1, 1])
  call z%along(pencils, 3, order=[3, 1, 2])

  ! The pointers take global indices, in the order of memory: u(i, j, k) and u_z(k, i, j).
  call gridloom_allocate(u, context, x)
  call gridloom_allocate(u_z, context, z)
  call ghosts%create(context, x, mold=u, periodic=[.true., .true., .true.], faces_only=.true.)
  call x_to_z%create(context, x, z, mold=u)

  do concurrent(k=x%lo(3):x%hi(3), j=x%lo(2):x%hi(2), i=x%lo(1):x%hi(1))
    u(i, j, k) = sin(sum(phase*[i, j, k]))
  end do

  do step = 1, steps
    call ghosts%run(u)
    associate (i0 => x%lo(1), i1 => x%hi(1), j0 => x%lo(2), j1 => x%hi(2), &
               k0 => x%lo(3), k1 => x%hi(3))
      u(i0:i1, j0:j1, k0:k1) = (1 - 6*nu)*u(i0:i1, j0:j1, k0:k1) + nu*( &
                               u(i0 - 1:i1 - 1, j0:j1, k0:k1) + u(i0 + 1:i1 + 1, j0:j1, k0:k1) + &
                               u(i0:i1, j0 - 1:j1 - 1, k0:k1) + u(i0:i1, j0 + 1:j1 + 1, k0:k1) + &
                               u(i0:i1, j0:j1, k0 - 1:k1 - 1) + u(i0:i1, j0:j1, k0 + 1:k1 + 1))
    end associate
  end do
  call x_to_z%run(u, u_z)

  ! Each step multiplies the wave by a known factor.
  decay = (1 - 2*nu*sum(1 - cos(phase)))**steps
  error = 0
  do j = z%lo(2), z%hi(2)
    do i = z%lo(1), z%hi(1)
      do k = 1, n(3)
        error = max(error, abs(u_z(k, i, j) - decay*sin(sum(phase*[i, j, k]))))
      end do
    end do
  end do
  print '(a, i0, a, es8.1)', 'rank ', context%rank, ': the largest error is ', error

  call gridloom_deallocate(u_z)
  call gridloom_deallocate(u)
  call x_to_z%destroy()
  call ghosts%destroy()
  call z%destroy()
  call x%destroy()
  call pencils%destroy()
  call context%destroy()
  call MPI_Finalize()
  if (.not. error < 1e-12_wp) error stop 'the result is wrong'
end program
