module exchange_tests
  use decomp_2d
  use oracle
  implicit none

contains

  subroutine check_info(info, extents)
    type(decomp_info), intent(in) :: info
    integer, intent(in) :: extents(3)
    integer :: lo(3), hi(3)
    call find_bounds(extents, 1, lo, hi)
    call expect(all([info%xst, info%xen, info%xsz] == [lo, hi, hi - lo + 1]), "X pencils")
    call find_bounds(extents, 2, lo, hi)
    call expect(all([info%yst, info%yen, info%ysz] == [lo, hi, hi - lo + 1]), "Y pencils")
    call find_bounds(extents, 3, lo, hi)
    call expect(all([info%zst, info%zen, info%zsz] == [lo, hi, hi - lo + 1]), "Z pencils")
    call expect(all([info%x1dist, info%y1dist, info%y2dist, info%z2dist] == &
                    [widths(extents(1), rows), widths(extents(2), rows), &
                     widths(extents(2), columns), widths(extents(3), columns)]), "the dists")
    call expect(all([lbound(info%x1dist), lbound(info%z2dist)] == 0), "the dists' bounds")
  end subroutine

  subroutine test_geometry(extents, periodic)
    integer, intent(in) :: extents(3)
    logical, intent(in) :: periodic(3)
    type(decomp_info) :: copy
    real(mytype), allocatable :: u(:, :, :)
    complex(mytype), allocatable :: c(:, :, :)
    integer :: carts(3), ranks(2), place(2), pencil, error
    logical :: periods(2)

    call get_decomp_info(copy)
    call check_info(copy, extents)
    call expect(all([xstart, xend, xsize, ystart, yend, ysize, zstart, zend, zsize] == &
                    [copy%xst, copy%xen, copy%xsz, copy%yst, copy%yen, copy%ysz, copy%zst, &
                     copy%zen, copy%zsz]), "the main pencils")
    call expect(all([nx_global, ny_global, nz_global] == extents), "the global extents")
    call expect(all([get_decomp_dims(), nrank, nproc] == &
                    [rows, columns, world_rank, rows * columns]), "the ranks")

    carts = [DECOMP_2D_COMM_CART_X, DECOMP_2D_COMM_CART_Y, DECOMP_2D_COMM_CART_Z]
    do pencil = 1, 3
      call MPI_Cart_get(carts(pencil), 2, ranks, periods, place, error)
      call expect(all([ranks, place] == [rows, columns, nrank / columns, mod(nrank, columns)]) &
                  .and. all(periods .eqv. pack(periodic, [1, 2, 3] /= pencil)), "a communicator")
    end do

    ! None of these may wait for a peer.
    if (nrank /= nproc - 1) return
    call decomp_info_init(13, 2, 20, ph1)
    call check_info(ph1, [13, 2, 20])
    call alloc_x(u)
    call expect(all([lbound(u), ubound(u)] == [1, 1, 1, xsize]), "alloc_x")
    call alloc_y(u, .true.)
    call expect(all([lbound(u), ubound(u)] == [ystart, yend]), "alloc_y, global")
    call alloc_z(c, opt_global=.true.)
    call expect(all([lbound(c), ubound(c)] == [zstart, zend]), "alloc_z, global")
    call alloc_y(c, ph1, .true.)
    call expect(all([lbound(c), ubound(c)] == [ph1%yst, ph1%yen]), "alloc_y with a decomp")
    call decomp_info_finalize(ph1)
  end subroutine

  subroutine test_transposes(extents)
    integer, intent(in) :: extents(3)
    type(decomp_info) :: made, grid
    real(mytype), allocatable, dimension(:, :, :) :: whole, x, y, z
    complex(mytype), allocatable, dimension(:, :, :) :: waves, cx, cy, cz
    real(mytype), allocatable :: components(:, :, :, :)

    call decomp_info_init(extents(1), extents(2), extents(3), made)
    grid = made
    call decomp_info_finalize(made)
    call check_info(grid, extents)
    whole = numbered(extents)
    waves = cmplx(whole, -2 * whole, mytype)

    call alloc_x(x, grid)
    call alloc_y(y, grid, .true.)
    call alloc_z(z, grid)
    call transpose_x_to_y(share(whole, 1), y, grid)
    call expect(all(y == share(whole, 2)), "x to y")
    call transpose_y_to_z(y, z, grid)
    call expect(all(z == share(whole, 3)) .and. all(y == share(whole, 2)), "y to z")
    call transpose_z_to_y(2 * z, y, grid)
    call expect(all(y == 2 * share(whole, 2)), "z to y")
    call transpose_y_to_x(y, x, grid)
    call expect(all(x == 2 * share(whole, 1)), "y to x")

    allocate (components(2, 0:size(y, 1) + 1, size(y, 2), size(y, 3)), source=0.0_mytype)
    associate (strided => components(2, 1:size(y, 1), size(y, 2):1:-1, :))
      call transpose_x_to_y(x, strided, grid)
      call expect(all(strided == y) .and. count(components /= 0) == size(y), "into a section")
      call transpose_y_to_z(strided, z, grid)
      call expect(all(z == 2 * share(whole, 3)), "from a section")
    end associate

    call alloc_x(cx, grid)
    call alloc_y(cy, grid)
    call alloc_z(cz, grid)
    call transpose_x_to_y(complex_share(waves, 1), cy, grid)
    call expect(all(cy == complex_share(waves, 2)), "complex x to y")
    call transpose_y_to_z(cy, cz(size(cz, 1):1:-1, :, :), grid)
    call expect(all(cz(size(cz, 1):1:-1, :, :) == complex_share(waves, 3)), "complex y to z")
    call transpose_z_to_y(-complex_share(waves, 3), cy, grid)
    call transpose_y_to_x(cy, cx, grid)
    call expect(all(cx == -complex_share(waves, 1)), "complex z to x")
  end subroutine

  !> `out` starts at `lower`, and has global bounds if `is_global`.
  subroutine check_halo(out, lower, whole, pencil, level, periodic, is_global)
    integer, intent(in) :: lower(3), pencil, level
    real(mytype), intent(in) :: out(lower(1):, lower(2):, lower(3):), whole(:, :, :)
    logical, intent(in) :: periodic(3), is_global
    integer :: lo(3), hi(3), ghosts(3), shift(3), cell(3), i, j, k
    call find_bounds(shape(whole), pencil, lo, hi)
    ghosts = merge(level, 0, [1, 2, 3] /= pencil)
    shift = merge(0, lo - 1, is_global)
    call expect(all([lbound(out), ubound(out)] == [lo - ghosts - shift, hi + ghosts - shift]), &
                "a halo's bounds")
    if (any(hi < lo)) return
    do k = lbound(out, 3), ubound(out, 3)
      do j = lbound(out, 2), ubound(out, 2)
        do i = lbound(out, 1), ubound(out, 1)
          cell = [i, j, k] + shift
          where (periodic) cell = modulo(cell - 1, shape(whole)) + 1
          if (any(cell < 1 .or. cell > shape(whole))) cycle
          call expect(out(i, j, k) == whole(cell(1), cell(2), cell(3)), "a halo's cell")
        end do
      end do
    end do
  end subroutine

  subroutine test_halos(extents, periodic)
    integer, intent(in) :: extents(3)
    logical, intent(in) :: periodic(3)
    real(mytype), allocatable, dimension(:, :, :) :: whole, out
    complex(mytype), allocatable :: waves(:, :, :)

    allocate (whole, source=numbered(extents))
    call update_halo(share(whole, 1), out, 1)
    call check_halo(out, lbound(out), whole, 1, 1, periodic, .false.)
    call update_halo(share(whole, 2), out, 1, .true.)
    call check_halo(out, lbound(out), whole, merge(1, 2, rows == 1), 1, periodic, .true.)
    call update_halo(share(whole, 2), out, 0, opt_pencil=2)
    call check_halo(out, lbound(out), whole, 2, 0, periodic, .false.)
    call update_halo(cmplx(0, share(whole, 3), mytype), waves, 3, .true., 3)
    call check_halo(aimag(waves), lbound(waves), whole, 3, 3, periodic, .true.)

    call decomp_info_init(2, 9, 8, ph2)
    whole = numbered([2, 9, 8])
    call update_halo(share(whole, 2), out, 2, ph2, opt_pencil=2)
    call check_halo(out, lbound(out), whole, 2, 2, periodic, .false.)
  end subroutine

  subroutine check_coarse(extents, skip, from1, pencil, first, last, cells, coarsen)
    integer, intent(in) :: extents(3), skip(3), pencil, first(3), last(3), cells(3)
    logical, intent(in) :: from1
    procedure(fine_to_coarseS) :: coarsen
    real(mytype) :: whole(extents(1), extents(2), extents(3))
    real(mytype) :: coarse(cells(1), cells(2), cells(3))
    integer :: lo(3), hi(3), start(3), a, c
    integer, allocatable :: fine(:)
    call find_bounds(extents, pencil, lo, hi)
    start = merge(1, skip, from1)
    do a = 1, 3
      fine = [(c, c = start(a), extents(a), skip(a))]
      call expect(first(a) == count(fine < lo(a)) + 1 .and. last(a) == count(fine <= hi(a)) .and. &
                  cells(a) == last(a) - first(a) + 1, "coarse bounds")
    end do
    whole = numbered(extents)
    call coarsen(pencil, share(whole, pencil), coarse)
    associate (all_coarse => whole(start(1)::skip(1), start(2)::skip(2), start(3)::skip(3)))
      call expect(all(coarse == all_coarse(first(1):last(1), first(2):last(2), first(3):last(3))), &
                  "coarse cells")
    end associate
  end subroutine

  subroutine test_coarse_grids(n)
    integer, intent(in) :: n(3)
    call init_coarser_mesh_statS(2, 3, 4, .true.)
    call init_coarser_mesh_statV(3, 2, 5, .false.)
    call init_coarser_mesh_statP(1, 1, 20, .false.)
    call check_coarse(n, [2, 3, 4], .true., 1, xstS, xenS, xszS, fine_to_coarseS)
    call check_coarse(n, [2, 3, 4], .true., 2, ystS, yenS, yszS, fine_to_coarseS)
    call check_coarse(n, [2, 3, 4], .true., 3, zstS, zenS, zszS, fine_to_coarseS)
    call check_coarse(n, [3, 2, 5], .false., 1, xstV, xenV, xszV, fine_to_coarseV)
    call check_coarse(n, [3, 2, 5], .false., 2, ystV, yenV, yszV, fine_to_coarseV)
    call check_coarse(n, [3, 2, 5], .false., 3, zstV, zenV, zszV, fine_to_coarseV)
    call check_coarse(n, [1, 1, 20], .false., 2, ystP, yenP, yszP, fine_to_coarseP)
  end subroutine
end module
