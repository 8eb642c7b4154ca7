module fft_tests
  use decomp_2d
  use decomp_2d_fft
  use oracle
  implicit none

contains

  logical function is_near(found, whole, pencil)
    complex(mytype), intent(in) :: found(:, :, :), whole(:, :, :)
    integer, intent(in) :: pencil
    is_near = all(abs(found - complex_share(whole, pencil)) <= &
                  20 * epsilon(0.0_mytype) * maxval(abs(whole)))
  end function

  function noise(extents)
    integer, intent(in) :: extents(3)
    complex(mytype) :: noise(extents(1), extents(2), extents(3))
    noise = cmplx(sin(numbered(extents)**2), cos(numbered(extents)**2 / 3), mytype)
  end function

  !> The field of modes that are halved along `axis`, whatever their symmetry.
  function real_field(modes, extents, axis) result(field)
    complex(mytype), intent(in) :: modes(:, :, :)
    integer, intent(in) :: extents(3), axis
    complex(mytype) :: field(extents(1), extents(2), extents(3))
    integer :: m(3), doubled(3)
    m = shape(modes)
    field = 0
    field(:m(1), :m(2), :m(3)) = modes
    ! All but the zero and the Nyquist mode also stand for their mirror images.
    doubled = m
    doubled(axis) = (extents(axis) + 1) / 2
    m = merge(2, 1, [1, 2, 3] == axis)
    field(m(1):doubled(1), m(2):doubled(2), m(3):doubled(3)) = &
      2 * field(m(1):doubled(1), m(2):doubled(2), m(3):doubled(3))
    field = real(dft(field, 1, [1, 2, 3]))
  end function

  !> After `decomp_2d_fft_init`.
  subroutine test_transforms(extents, pencil)
    integer, intent(in) :: extents(3), pencil
    complex(mytype), allocatable, dimension(:, :, :) :: field, whole, modes, again, waves
    real(mytype), allocatable :: u(:, :, :), moved(:, :, :, :)
    type(decomp_info), pointer :: ph, sp
    integer :: m(3), lo(3), hi(3), first(3), last(3), cells(3)

    m = extents
    m(pencil) = extents(pencil) / 2 + 1
    call find_bounds(m, 4 - pencil, lo, hi)
    call decomp_2d_fft_get_size(first, last, cells)
    call expect(all([first, last, cells] == [lo, hi, hi - lo + 1]), "the spectrum's pencil")
    ph => decomp_2d_fft_get_ph()
    sp => decomp_2d_fft_get_sp()
    call expect(all([ph%xsz(1), ph%ysz(2), ph%zsz(3), sp%xsz(1), sp%ysz(2), sp%zsz(3)] == &
                    [extents, m]), "the FFT's grids")

    field = real(noise(extents))
    whole = dft(field, -1, [1, 2, 3])
    u = share(real(field), pencil)
    allocate (modes(cells(1), cells(2), cells(3)), again(cells(1), cells(2), cells(3)))
    call decomp_2d_fft_3d(u, modes)
    call expect(is_near(modes, whole(:m(1), :m(2), :m(3)), 4 - pencil), "real to complex")
    call expect(all(u == share(real(field), pencil)), "the field is kept")
    moved = spread(u, 1, 2)
    call decomp_2d_fft_3d(moved(2, :, :, :), again)
    call expect(all(again == modes), "the same bits from a section")

    modes = complex_share(noise(m), 4 - pencil)
    again = modes
    call decomp_2d_fft_3d(modes, u)
    call expect(is_near(cmplx(u, kind=mytype), real_field(noise(m), extents, pencil), pencil), &
                "complex to real")
    call expect(all(modes == again), "the modes are kept")

    field = noise(extents)
    waves = complex_share(field, pencil)
    modes = complex_share(field, 4 - pencil)
    call decomp_2d_fft_3d(waves, modes, DECOMP_2D_FFT_FORWARD)
    call expect(is_near(modes, dft(field, -1, [1, 2, 3]), 4 - pencil), "complex forward")
    call decomp_2d_fft_3d(complex_share(field, 4 - pencil), waves, DECOMP_2D_FFT_BACKWARD)
    call expect(is_near(waves, dft(field, 1, [1, 2, 3]), pencil), "complex backward")
    call decomp_2d_fft_finalize()
  end subroutine

  subroutine test_ffts(extents)
    integer, intent(in) :: extents(3)
    call decomp_2d_fft_init()
    call test_transforms(extents, 1)
    call decomp_2d_fft_init(PHYSICAL_IN_Z)
    call test_transforms(extents, 3)
    call decomp_2d_fft_init(PHYSICAL_IN_Z, 10, 4, 5)
    call test_transforms([10, 4, 5], 3)
    call decomp_2d_fft_init(PHYSICAL_IN_X, 8, 5, 1)
    call test_transforms([8, 5, 1], 1)
  end subroutine
end module
