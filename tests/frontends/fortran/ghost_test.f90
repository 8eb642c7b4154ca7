! Halos that add, walls, widths and unlike fields. Axis 2 has walls, and the others are periodic.
module ghost_test
  use harness
  implicit none
  private
  public :: test_ghosts

  logical, parameter :: periodic(3) = [.true., .false., .true.]
  integer, parameter :: none = gridloom_wall_none

contains

  subroutine test_ghosts()
    type(gridloom_layout) :: x
    call x%along(pencils, 1, halo=[1, 2, 2])
    call ghosts_are_added_to_their_cells(x)
    call walls_are_filled_to_a_width(x)
    call unlike_fields_share_a_call(x)
    call x%destroy()
  end subroutine

  !> Each rank holds its number plus 1 everywhere.
  integer function sum_at(x, cell)
    type(gridloom_layout), intent(in) :: x
    integer, intent(in) :: cell(3)
    integer :: lo(3), hi(3), images(3), peer, a, i
    sum_at = 0
    do peer = 0, 5
      call x%box_of(peer, lo, hi)
      do a = 1, 3
        images(a) = count([(merge(modulo(i - 1, n(a)) + 1, i, periodic(a)) == cell(a), &
                            i=lo(a) - x%halo(a), hi(a) + x%halo(a))])
      end do
      sum_at = sum_at + (peer + 1)*product(images)
    end do
  end function

  subroutine ghosts_are_added_to_their_cells(x)
    type(gridloom_layout), intent(in) :: x
    type(gridloom_halo_sum) :: deposit
    integer(int32), pointer :: u(:, :, :)
    integer(int32), allocatable :: host(:, :, :)
    integer :: wanted, i, j, k
    call deposit%create(context, x, mold=.true., stat=stat, errmsg=errmsg)
    call expect_refusal('mold must be integer, or real or complex')
    call gridloom_allocate(u, context, x)
    allocate (host, mold=u)
    host = me + 1
    call gridloom_copy_from_host(u, host)
    call deposit%create(context, x, mold=u, periodic=periodic)
    call deposit%run(u)
    call gridloom_copy_to_host(u, host)
    do k = x%lower(3), x%upper(3)
      do j = x%lower(2), x%upper(2)
        do i = x%lower(1), x%upper(1)
          wanted = merge(me + 1, 0, j < 1 .or. j > n(2))
          if (all([i, j, k] >= x%lo .and. [i, j, k] <= x%hi)) wanted = sum_at(x, [i, j, k])
          call expect(host(i, j, k) == wanted, 'a sum of ghosts')
        end do
      end do
    end do
    call gridloom_deallocate(u)
    call deposit%destroy()
  end subroutine

  subroutine walls_are_filled_to_a_width(x)
    type(gridloom_layout), intent(in) :: x
    type(gridloom_halo) :: ghosts
    real(real64), pointer :: u(:, :, :)
    real(real64), allocatable :: wanted(:, :, :)
    call make(u, x, 1)
    call ghosts%create(context, x, mold=u, width=[1, -1, 1], stat=stat, errmsg=errmsg)
    call expect_refusal('width = [1, -1, 1] must not be negative')
    call ghosts%create(context, x, mold=u, walls=[none], stat=stat, errmsg=errmsg)
    call expect_refusal('walls has 1 entries, and must have 3')
    call ghosts%create(context, x, mold=u, periodic=periodic, width=[0, 1, 2], &
                       walls=[none, gridloom_wall_antisymmetric, none], &
                       high_walls=[none, gridloom_wall_reflect, none])
    call ghosts%run(u)

    allocate (wanted, mold=u)
    wanted(:, :, :) = picture(x, 1, x%lo - [0, 1, 2], x%hi + [0, 1, 2])
    if (x%lo(2) == 1) wanted(1:n(1), 0, :) = -wanted(1:n(1), 1, :)
    if (x%hi(2) == n(2)) wanted(:, n(2) + 1, :) = wanted(:, n(2) - 1, :)
    call check(u, wanted, 'ghosts beyond walls')
    call ghosts%destroy()
  end subroutine

  !> The faces hold a linear function of their index, which `antireflect` continues.
  subroutine unlike_fields_share_a_call(x)
    type(gridloom_layout), intent(in) :: x
    type(gridloom_layout) :: faces
    type(gridloom_mixed_halo) :: ghosts
    real(real64), pointer :: u(:, :, :)
    real(real32), pointer :: v(:, :, :)
    real(real64), allocatable :: wanted(:, :, :)
    real(real32), allocatable :: host(:, :, :)
    integer :: walls(3, 2), j
    call faces%resized(x, [7, 12], stat, errmsg)
    call expect_refusal('extents has 2 entries')
    call faces%resized(x, n + [0, 1, 0])
    call expect(all(faces%lo == x%lo .and. faces%halo == x%halo), 'the cuts of the faces')
    call expect(faces%hi(2) == merge(12, x%hi(2), x%hi(2) == 11), 'the last face')

    call make(u, x, 2)
    call gridloom_allocate(v, context, faces)
    allocate (host, mold=v)
    host = -1
    do j = faces%lo(2), faces%hi(2)
      host(1:n(1), j, faces%lo(3):faces%hi(3)) = 10*j
    end do
    call gridloom_copy_from_host(v, host)
    walls = none
    walls(2, :) = [gridloom_wall_symmetric, gridloom_wall_antireflect]
    call ghosts%create(context, [x, faces], [gridloom_field(u)], stat=stat, errmsg=errmsg)
    call expect_refusal('there are 2 layouts, but 1 molds')
    call ghosts%create(context, [x], [gridloom_field(u)], walls=walls, stat=stat, errmsg=errmsg)
    call expect_refusal('walls has 2 columns, and must have 1')
    call ghosts%create(context, [x, faces], [gridloom_field(u), gridloom_field(v)], &
                       periodic=periodic, walls=walls)
    call ghosts%start_fields([gridloom_field(u), gridloom_field(v)])
    call ghosts%finish()
    call gridloom_copy_to_host(v, host)
    do j = faces%lower(2), faces%upper(2)
      call expect(all(host(:, j, :) == 10*j), 'ghosts of the faces')
    end do
    call ghosts%run_fields([gridloom_field(v), gridloom_field(u)], stat=stat, errmsg=errmsg)
    call expect_refusal('a field has elements of 4 bytes, not 8')

    allocate (wanted, mold=u)
    wanted(:, :, :) = picture(x, 2, x%lower, x%upper)
    if (x%lo(2) == 1) wanted(:, -1:0, :) = wanted(:, 2:1:-1, :)
    if (x%hi(2) == n(2)) wanted(:, 12:13, :) = wanted(:, 11:10:-1, :)
    call check(u, wanted, 'ghosts of the cells')
    call gridloom_deallocate(v)
    call ghosts%destroy()
    call faces%destroy()
  end subroutine
end module
