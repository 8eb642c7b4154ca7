! FFTs against sums that are written out from their definitions.
program fft_test
  use, intrinsic :: iso_c_binding, only: c_intptr_t
  use harness
  use gridloom_fft
  implicit none
  real(real64), parameter :: pi = 4*atan(1.0_real64)
  integer, parameter :: fourier = gridloom_basis_fourier, dct2 = gridloom_basis_dct2, skipped = -1
  type(gridloom_layout) :: x
  real(real64) :: whole(n(1), n(2), n(3))
  integer :: i

  call begin_tests()
  whole = reshape([(sin(real(i, real64)**2), i=1, size(whole))], n)
  call x%along(pencils, 1)
  call real_to_complex()
  call complex_in_place()
  call cosines_have_real_modes()
  call orthonormal_cosines()
  call started_transforms()
  call arrays_must_fit()
  call mistakes_and_tuning()
  call x%destroy()
  call end_tests()

contains

  function my_part() result(part)
    real(real64), allocatable :: part(:, :, :)
    part = whole(:, x%lo(2):x%hi(2), x%lo(3):x%hi(3))
  end function

  complex(real64) function mode_at(mode, bases)
    integer, intent(in) :: mode(3), bases(3)
    complex(real64) :: w(maxval(n), 3)
    integer :: a, i, j
    do concurrent(a=1:3, j=1:maxval(n))
      select case (bases(a))
      case (fourier)
        w(j, a) = exp(cmplx(0, -2*pi*(mode(a) - 1)*(j - 1)/n(a), real64))
      case (dct2)
        w(j, a) = 2*cos(pi*(mode(a) - 1)*(j - 0.5_real64)/n(a))
      case default
        w(j, a) = merge(1, 0, j == mode(a))
      end select
    end do
    mode_at = sum([((sum(whole(:, i, j)*w(:n(1), 1))*w(i, 2)*w(j, 3), i=1, n(2)), j=1, n(3))])
  end function

  !> The spectrum has no ghosts or padding.
  subroutine check_modes(modes, spectrum, bases, tolerance)
    type(gridloom_layout), intent(in) :: spectrum
    complex(real64), intent(in) :: modes(spectrum%lower(1):, spectrum%lower(2):, spectrum%lower(3):)
    integer, intent(in) :: bases(3)
    real, intent(in) :: tolerance
    integer :: mode(3), a, b, c
    do c = spectrum%lower(3), spectrum%upper(3)
      do b = spectrum%lower(2), spectrum%upper(2)
        do a = spectrum%lower(1), spectrum%upper(1)
          mode(spectrum%order) = [a, b, c]
          call expect(abs(modes(a, b, c) - mode_at(mode, bases)) < tolerance, 'a mode')
        end do
      end do
    end do
  end subroutine

  subroutine real_to_complex()
    type(gridloom_fft_plan) :: fft
    real(real64), pointer :: u(:, :, :)
    complex(real64), pointer :: u_hat(:, :, :)
    real(real64), allocatable :: k(:)
    integer :: j
    call fft%create(context, x, mold=0.0_real64, real_axis=3, whole_axis=2, order=[2, 1, 3], &
                    reproducible=.true.)
    call expect(fft%real_axis == 3 .and. all(fft%spectrum%extents == [7, 11, 7]), 'the spectrum')
    call gridloom_allocate(u, context, x)
    call gridloom_allocate(u_hat, context, fft%spectrum)
    call expect(size(u_hat, 1) == 11, 'a whole and fastest axis')
    u = my_part()
    call fft%forward(u, u_hat)
    call check_modes(u_hat, fft%spectrum, [fourier, fourier, fourier], 1e-10)
    u = 0
    call fft%backward(u_hat, u)
    call expect(all(abs(u - my_part()) < 1e-12), 'the backward transform')

    call fft%wavenumbers(2, k)
    call expect(all(k == [0, 1, 2, 3, 4, 5, -5, -4, -3, -2, -1]), 'wavenumbers')
    call fft%wavenumbers(3, k)
    call expect(all([(k(j) == j - 1, j=fft%spectrum%lo(3), fft%spectrum%hi(3))]), 'their bounds')
    call fft%wavenumbers(4, k, stat, errmsg)
    call expect_refusal('axis = 4 must be from 1 to 3')
    call fft%forward(u_hat, u, stat=stat, errmsg=errmsg)
    call expect_refusal('the input has elements of 16 bytes, not 8')
    call gridloom_deallocate(u)
    call gridloom_deallocate(u_hat)
    call fft%destroy()
  end subroutine

  subroutine complex_in_place()
    type(gridloom_fft_plan) :: fft
    complex(real32), pointer :: buffer(:), u(:, :, :), u_hat(:, :, :)
    call fft%create(context, x, mold=(0.0, 0.0), axes=[1, 3], reproducible=.true.)
    call expect(fft%real_axis == 0, 'no real axis')
    call gridloom_allocate(buffer, context, max(x%size, fft%spectrum%size))
    call gridloom_view(u, buffer, x)
    call gridloom_view(u_hat, buffer, fft%spectrum)
    u = cmplx(0, my_part(), real32)
    call fft%forward(u, u_hat)
    call check_modes(u_hat/cmplx(0, 1, real64), fft%spectrum, [fourier, skipped, fourier], 1e-3)
    call gridloom_deallocate(buffer)
    call fft%destroy()
  end subroutine

  subroutine cosines_have_real_modes()
    type(gridloom_fft_plan) :: fft
    real(real64), allocatable, target, dimension(:, :, :) :: u, v, u_hat, v_hat
    call fft%create(context, x, mold=0.0_real64, bases=[dct2, dct2, dct2], spectrum=x, &
                    scaling=gridloom_scaling_none, reproducible=.true.)
    allocate (u, source=my_part())
    allocate (v, u_hat, v_hat, source=-u)
    call fft%forward_fields([gridloom_field(u), gridloom_field(v)], &
                            [gridloom_field(u_hat), gridloom_field(v_hat)])
    call check_modes(cmplx(u_hat, kind=real64), x, [dct2, dct2, dct2], 1e-10)
    call check_modes(cmplx(-v_hat, kind=real64), x, [dct2, dct2, dct2], 1e-10)
    call fft%backward_fields([gridloom_field(u_hat)], [gridloom_field(v)])
    call expect(all(abs(v - product(2*n)*u) < 1e-8), 'no scaling')
    call fft%destroy()
  end subroutine

  subroutine orthonormal_cosines()
    type(gridloom_fft_plan) :: fft
    real(real64), allocatable :: u_hat(:, :, :)
    real(real64) :: lengths(3)
    integer :: a, b, c
    call fft%create(context, x, mold=0.0_real64, bases=[dct2, dct2, dct2], spectrum=x, &
                    scaling=gridloom_scaling_orthonormal, reproducible=.true.)
    allocate (u_hat(n(1), x%lo(2):x%hi(2), x%lo(3):x%hi(3)))
    call fft%forward(my_part(), u_hat)
    do concurrent(a=1:n(1), b=x%lo(2):x%hi(2), c=x%lo(3):x%hi(3))
      lengths = merge(4*n, 2*n, [a, b, c] == 1)
      u_hat(a, b, c) = u_hat(a, b, c)*sqrt(product(lengths))
    end do
    call check_modes(cmplx(u_hat, kind=real64), x, [dct2, dct2, dct2], 1e-10)
    call fft%destroy()
  end subroutine

  subroutine started_transforms()
    type(gridloom_fft_plan) :: fft
    complex(real64), allocatable, target, dimension(:, :, :) :: u, v, u_hat, v_hat
    call fft%create(context, x, mold=0.0, fields=17, stat=stat, errmsg=errmsg)
    call expect_refusal('fields = 17')
    call fft%create(context, x, mold=(0.0_real64, 0.0_real64), spectrum=x, fields=2, &
                    reproducible=.true.)
    allocate (u, source=cmplx(my_part(), kind=real64))
    allocate (v, u_hat, v_hat, source=-u)
    call fft%start_forward_fields([gridloom_field(u), gridloom_field(v)], &
                                  [gridloom_field(u_hat), gridloom_field(v_hat)])
    call fft%finish()
    call check_modes(u_hat, x, [fourier, fourier, fourier], 1e-10)
    call check_modes(-v_hat, x, [fourier, fourier, fourier], 1e-10)
    call fft%start_backward(u_hat, v)
    call fft%finish(stream=0_c_intptr_t)
    call expect(all(abs(v - my_part()) < 1e-12), 'a started backward transform')
    call fft%start_forward(v, v_hat)
    call fft%finish()
    call check_modes(v_hat, x, [fourier, fourier, fourier], 1e-10)
    call fft%start_forward(u(n(1):1:-1, :, :), u_hat, stat=stat, errmsg=errmsg)
    call expect_refusal('the input is not contiguous')
    call fft%destroy()
  end subroutine

  subroutine arrays_must_fit()
    type(gridloom_fft_plan) :: fft, copy
    complex(real32), allocatable :: vel(:, :, :, :), modes(:, :, :)
    integer :: mistake
    allocate (vel(n(1), x%lo(2):x%hi(2), x%lo(3):x%hi(3), 2))
    allocate (modes, mold=vel(:, :, :, 1))
    do mistake = 1, 3
      call fft%create(context, x, mold=(0.0, 0.0), spectrum=x, reproducible=.true.)
      select case (mistake)
      case (1)
        call fft%forward(vel, modes, stat=stat, errmsg=errmsg)
        call expect_refusal('the input has shape')
      case (2)
        call fft%forward(my_part(), modes, stat=stat, errmsg=errmsg)
        call expect_refusal('the input is real, and must be complex')
      case (3)
        call copy%backward(modes, vel(:, :, :, 1), stat=stat, errmsg=errmsg)
        call expect_refusal('fft has been destroyed')
      end select
      copy = fft
      call fft%destroy()
    end do
  end subroutine

  subroutine mistakes_and_tuning()
    type(gridloom_fft_plan) :: fft
    type(gridloom_tuner) :: tuner
    type(gridloom_tuning) :: choice
    call fft%create(context, x, mold=0, stat=stat, errmsg=errmsg)
    call expect_refusal('mold must be real or complex')
    call fft%create(context, x, mold=0.0, real_axis=merge(0, 1, me == 2), stat=stat, errmsg=errmsg)
    call expect_refusal('rank 2: real_axis = 0 must be from 1 to 3')

    call tuner%create(n, ranks=[3, 2], trials=1)
    call gridloom_tuner_add_fft(tuner, 3, mold=0.0, axes=[2, 3])
    call tuner%run(MPI_COMM_WORLD, choice)
    call expect(all(choice%ranks == [3, 2]) .and. choice%seconds > 0, 'a tuned FFT')
    call tuner%destroy()
  end subroutine
end program
