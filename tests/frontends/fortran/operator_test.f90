! Truncated spectra and convolutions of waves, on which each multiplier is a known number.
module operator_test
  use harness
  use gridloom_fft
  implicit none
  private
  public :: test_operators

  real(real64), parameter :: turn = 8*atan(1.0_real64)
  type(gridloom_layout) :: x

contains

  subroutine test_operators()
    call x%along(pencils, 1)
    call multipliers_act_on_the_kept_modes()
    call a_matrix_is_solved_along_an_axis()
    call mistakes_are_refused()
    call x%destroy()
  end subroutine

  !> At this rank's cells, of the wave with so many periods along each axis.
  function phase(periods)
    integer, intent(in) :: periods(3)
    real(real64) :: phase(x%lo(1):x%hi(1), x%lo(2):x%hi(2), x%lo(3):x%hi(3))
    integer :: i, j, k
    do concurrent(i=x%lo(1):x%hi(1), j=x%lo(2):x%hi(2), k=x%lo(3):x%hi(3))
      phase(i, j, k) = sum(turn*periods*([i, j, k] - 1)/n)
    end do
  end function

  subroutine expect_close(array, wanted, what)
    real(real64), pointer, intent(in) :: array(:, :, :)
    real(real64), intent(in) :: wanted(:, :, :)
    character(*), intent(in) :: what
    real(real64), allocatable :: host(:, :, :)
    allocate (host, mold=wanted)
    call gridloom_copy_to_host(array, host)
    call expect(all(abs(host - wanted) < 1e-9), what)
  end subroutine

  subroutine multipliers_act_on_the_kept_modes()
    integer, parameter :: wave(3) = [1, 2, -1]
    type(gridloom_fft_plan) :: fft
    type(gridloom_multiplier) :: slope, poisson
    real(real64), pointer, dimension(:, :, :) :: u, v, w, kernel
    real(real64), allocatable :: k(:), weights(:), host(:, :, :)
    integer :: a, i
    call fft%create(context, x, mold=0.0_real64, modes=[6, 5, 13], order=[1, 2, 3])
    call expect(all(fft%spectrum%extents == [4, 5, 13]), 'the kept modes')
    call fft%wavenumbers(1, k, length=turn, zero_nyquist=.true.)
    call fft%weights(1, weights)
    do i = fft%spectrum%lo(1), fft%spectrum%hi(1)
      call expect(abs(k(i) - mod(i - 1, 3)) < 1e-12, 'a wavenumber')
      call expect(weights(i) == merge(1, 2, i == 1 .or. i == 4), 'a weight')
    end do

    call slope%create(fft%spectrum)
    call fft%wavenumbers(2, k, length=3.0_real64)
    call slope%set_factors(2, cmplx(0, k, real64))
    call poisson%create(fft%spectrum)
    do a = 1, 3
      call fft%wavenumbers(a, k)
      call poisson%set_divisor_terms(a, k**2)
    end do
    call make(u, x)
    call make(v, x)
    call make(w, x)
    call gridloom_copy_from_host(u, cos(phase(wave)) + cos(phase([0, 4, 0])))
    call fft%plan_convolve([slope, poisson])
    call fft%convolve_several(u, [slope, poisson], [gridloom_field(v), gridloom_field(w)])
    call expect_close(v, -turn*2/3*sin(phase(wave)), 'a derivative')
    call expect_close(w, cos(phase(wave))/6, 'a potential')

    call gridloom_allocate(kernel, context, fft%spectrum)
    allocate (host, mold=kernel)
    do i = lbound(host, 1), ubound(host, 1)
      host(i, :, :) = 1 + i
    end do
    call gridloom_copy_from_host(kernel, host)
    call fft%convolve_array(u, kernel, v)
    call expect_close(v, 3*cos(phase(wave)), 'a product with an array')
    call poisson%set_values(kernel)
    call fft%convolve(u, poisson, u)
    call expect_close(u, cos(phase(wave))/2, 'values and terms, in place')

    call gridloom_deallocate(u)
    call gridloom_deallocate(v)
    call gridloom_deallocate(w)
    call gridloom_deallocate(kernel)
    call slope%destroy()
    call poisson%destroy()
    call fft%destroy()
  end subroutine

  !> The diagonals are rows of one array, so they are not contiguous.
  subroutine a_matrix_is_solved_along_an_axis()
    type(gridloom_fft_plan) :: fft
    type(gridloom_multiplier) :: solver
    real(real64), pointer :: u(:, :, :)
    real(real64), allocatable :: k(:), source(:, :, :), solution(:, :, :)
    real(real64) :: rows(3, n(3)), profile(0:n(3) + 1)
    integer :: a, z
    call fft%create(context, x, mold=0.0_real64, axes=[1, 2])
    call solver%create(fft%spectrum)
    do a = 1, 2
      call fft%wavenumbers(a, k)
      call solver%set_divisor_terms(a, -k**2)
    end do
    rows = reshape([(1 + 0.1d0*z, -4d0, 2 - 0.1d0*z, z=1, n(3))], shape(rows))
    call solver%set_tridiagonal(3, rows(1, 2:), rows(2, :), rows(3, :), stat, errmsg)
    call expect_refusal('must have one size')
    call solver%set_tridiagonal(3, rows(1, :), rows(2, :), rows(3, :))

    call make(u, x)
    allocate (source, solution, mold=u)
    solution(:, :, :) = cos(phase([1, 2, 0]))
    profile = [0, (z**2, z=1, n(3)), 0]
    do z = x%lo(3), x%hi(3)
      source(:, :, z) = solution(:, :, z)*(sum(rows(:, z)*profile(z - 1:z + 1)) - 5*profile(z))
      solution(:, :, z) = solution(:, :, z)*profile(z)
    end do
    call gridloom_copy_from_host(u, source)
    call fft%convolve(u, solver, u)
    call expect_close(u, solution, 'a tridiagonal solve')
    call gridloom_deallocate(u)
    call solver%destroy()
    call fft%destroy()
  end subroutine

  subroutine mistakes_are_refused()
    type(gridloom_fft_plan) :: fft
    type(gridloom_multiplier) :: one
    real(real64), pointer :: u(:, :, :)
    real(real64), allocatable :: k(:)
    integer :: i
    call fft%create(context, x, mold=0.0_real64, modes=[6, 0, 13], stat=stat, errmsg=errmsg)
    call expect_refusal('modes = [6, 0, 13] must all be at least 1')
    call one%create(fft%spectrum, stat, errmsg)
    call expect_refusal('spectrum has not been created')
    call fft%create(context, x, mold=0.0_real64)
    call fft%wavenumbers(1, k, stat, errmsg, length=0.0_real64)
    call expect_refusal('length must be above 0')
    call one%create(fft%spectrum)
    call one%set_factors(0, k, stat, errmsg)
    call expect_refusal('axis = 0 must be from 1 to 3')
    call one%set_factors(1, [1, 2, 3, 4], stat, errmsg)
    call expect_refusal('numbers must be real or complex')
    call make(u, x, 1)
    call one%set_values(u, stat, errmsg)
    call expect_refusal('values has shape')
    call fft%convolve_several(u, [(one, i=1, merge(2, 1, me == 2))], [gridloom_field(u)], &
                              stat=stat, errmsg=errmsg)
    call expect_refusal('there are 2 multipliers, but 1 results')
    call check(u, picture(x, 1), 'the field after a refusal')
    call one%destroy()
    call fft%destroy()
  end subroutine
end module
