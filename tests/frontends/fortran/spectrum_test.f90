! An FFT of arrays in the context's memory. The field is linear in each index, so its modes are 0
! but on the axes, where they are geometric sums.
module spectrum_test
  use harness
  use gridloom_fft
  implicit none
  private
  public :: test_spectrum

contains

  complex(real64) function mode_of_ramp(mode)
    integer, intent(in) :: mode(3)
    real(real64), parameter :: pi = 4*atan(1.0_real64), slopes(3) = [1, 100, 10000]
    integer :: a
    a = maxloc(mode, 1)
    select case (count(mode > 1))
    case (0)
      mode_of_ramp = value_at((n + 1)/2, 1)
    case (1)
      mode_of_ramp = slopes(a)/(exp(cmplx(0, -2*pi*(mode(a) - 1)/n(a), real64)) - 1)
    case default
      mode_of_ramp = 0
    end select
  end function

  subroutine test_spectrum()
    type(gridloom_layout) :: x
    type(gridloom_fft_plan) :: fft
    real(real64), pointer :: u(:, :, :), v(:, :, :)
    complex(real64), pointer :: u_hat(:, :, :)
    real(real64), allocatable :: field(:, :, :)
    complex(real64), allocatable :: modes(:, :, :)
    integer :: a, b, c
    call x%along(pencils, 1, halo=[1, 0, 2])
    call fft%create(context, x, mold=0.0_real64, scaling=gridloom_scaling_forward, order=[1, 2, 3])
    call make(u, x, 1)
    call make(v, x)
    call gridloom_allocate(u_hat, context, fft%spectrum)
    call fft%forward(u, u_hat)
    call fft%backward(u_hat, v)

    allocate (modes, mold=u_hat)
    allocate (field, mold=v)
    call gridloom_copy_to_host(u_hat, modes)
    call gridloom_copy_to_host(v, field)
    do c = fft%spectrum%lo(3), fft%spectrum%hi(3)
      do b = fft%spectrum%lo(2), fft%spectrum%hi(2)
        do a = fft%spectrum%lo(1), fft%spectrum%hi(1)
          call expect(abs(modes(a, b, c) - mode_of_ramp([a, b, c])) < 1e-8, 'a mode')
        end do
      end do
    end do
    call expect(all(abs(field - picture(x, 1)) < 1e-8), 'the backward transform')
    call check(u, picture(x, 1), 'the input')
    call gridloom_deallocate(v)
    call gridloom_deallocate(u_hat)
    call fft%destroy()
    call x%destroy()
  end subroutine
end module
