! Smooths a wave in y, with the kernels and the halo exchanges in one OpenACC queue. With no GPU,
! all of it runs on the host.   mpirun -n 4 fortran_with_openacc
program with_openacc
  use, intrinsic :: iso_c_binding, only: c_int, c_intptr_t
  use, intrinsic :: iso_fortran_env, only: wp => real64
  use mpi
  use openacc, only: acc_device_nvidia, acc_get_num_devices, acc_set_device_num
  use gridloom
  implicit none

  interface
    ! Not every compiler's module has this, but their C libraries do.
    integer(c_intptr_t) function cuda_stream_of(queue) bind(c, name='acc_get_cuda_stream')
      import
      integer(c_int), value :: queue
    end function
  end interface

  integer, parameter :: n(3) = [48, 40, 32], steps = 10, queue = 1
  real(wp), parameter :: phase(3) = 8*atan(1.0_wp)/n
  type(gridloom_context_options) :: options
  type(gridloom_context) :: context
  type(gridloom_pencils) :: pencils
  type(gridloom_layout) :: x
  type(gridloom_halo) :: ghosts
  real(wp), allocatable, dimension(:, :, :) :: u, v, wave
  real(wp) :: error
  integer(c_intptr_t) :: stream = 0
  integer :: lo(3), hi(3), i, j, k, step, rank, gpus, ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  gpus = acc_get_num_devices(acc_device_nvidia)
  if (gpus > 0) then
    ! The context binds to the current GPU, so choose that first.
    call acc_set_device_num(mod(rank, gpus), acc_device_nvidia)
    stream = cuda_stream_of(queue)
    options%memory = gridloom_memory_device
  end if
  call context%create(MPI_COMM_WORLD, options)
  call pencils%create(context, n)
  call x%along(pencils, 1, halo=[0, 1, 0])
  call ghosts%create(context, x, mold=0.0_wp, periodic=[.false., .true., .false.])

  lo = x%lo
  hi = x%hi
  allocate (wave(x%lower(1):x%upper(1), x%lower(2):x%upper(2), x%lower(3):x%upper(3)))
  wave = 0
  do concurrent(k=lo(3):hi(3), j=lo(2):hi(2), i=lo(1):hi(1))
    wave(i, j, k) = sin(sum(phase*[i, j, k]))
  end do
  allocate (u, v, source=wave)

  !$acc data copy(u) create(v)
  do step = 1, steps
    call smooth(u, v)
    call smooth(v, u)
  end do
  call context%synchronize(stream)  ! Unlike a wait, this reports an exchange that failed.
  !$acc wait(queue)
  !$acc end data

  wave = u - cos(phase(2))**(2*steps)*wave
  error = maxval(abs(wave(:, lo(2):hi(2), :)))
  print '(a, i0, 3a, es8.1)', 'rank ', rank, ' on the ', trim(merge('GPU ', 'host', gpus > 0)), &
    ': the largest error is ', error
  call MPI_Finalize(ierror)
  if (.not. error < 1e-12_wp) error stop 'the result is wrong'

contains

  subroutine smooth(from, to)
    real(wp), dimension(lo(1):hi(1), lo(2) - 1:hi(2) + 1, lo(3):hi(3)), intent(inout) :: from, to
    integer :: i, j, k

    !$acc host_data use_device(from)
    call ghosts%run(from, stream)
    !$acc end host_data

    !$acc parallel loop collapse(3) present(from, to) async(queue)
    do k = lo(3), hi(3)
      do j = lo(2), hi(2)
        do i = lo(1), hi(1)
          to(i, j, k) = (from(i, j - 1, k) + from(i, j + 1, k))/2
        end do
      end do
    end do
  end subroutine
end program
