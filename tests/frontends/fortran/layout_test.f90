module layout_test
  use harness
  implicit none
  private
  public :: test_layouts

contains

  subroutine test_layouts()
    call bounds_are_global_and_in_memory_order()
    call every_type_and_rank_is_allocated()
    call subcommunicators_are_used()
    call expect(index(gridloom_version(), '.') > 1, 'a version')
  end subroutine

  subroutine bounds_are_global_and_in_memory_order()
    integer, parameter :: y_cuts(0:2) = [0, 6, 11], z_cuts(0:3) = [0, 5, 9, 13]
    type(gridloom_pencils) :: by_columns
    type(gridloom_layout) :: plain, x
    real(real64), pointer, contiguous :: u(:, :, :)
    integer :: lo(3), hi(3)
    call plain%along(pencils, 1)
    call x%like(plain, order=[3, 1, 2], halo=[1, 2, 0], padding=[0, 1, me])
    lo = [0, y_cuts(me/3), z_cuts(mod(me, 3))] + 1
    hi = [7, y_cuts(me/3 + 1), z_cuts(mod(me, 3) + 1)]
    call expect(all(x%lo == lo .and. x%hi == hi .and. x%extents == n), 'the box')

    call gridloom_allocate(u, context, x)
    call expect(all(lbound(u) == [lo(3), 0, lo(2) - 2]), 'lower bounds')
    call expect(all(ubound(u) == [hi(3) + me, 8, hi(2) + 3]), 'upper bounds')
    call expect(size(u) == x%size, 'the size')
    call gridloom_deallocate(u)
    call x%destroy()
    call plain%destroy()

    call by_columns%create(context, n, [2, 3], gridloom_column_major)
    call x%along(by_columns, 1)
    call x%box_of(1, lo, hi)
    call expect(all(lo == [1, 7, 1] .and. hi == [7, 11, 5]), 'the box of another rank')
    call x%destroy()
    call by_columns%destroy()
  end subroutine

  subroutine every_type_and_rank_is_allocated()
    type(gridloom_layout) :: slab(5)
    integer(int32), pointer :: a(:)
    integer(int64), pointer :: b(:, :)
    real(real32), pointer :: c(:, :, :)
    complex(real32), pointer :: d(:, :, :, :)
    complex(real64), pointer :: e(:, :, :, :, :)
    integer, parameter :: extents(5) = [12, 2, 3, 4, 5]
    integer :: axes
    do axes = 1, 5
      call slab(axes)%across(context, extents(:axes), 1)
    end do
    call gridloom_allocate(a, context, slab(1))
    call gridloom_allocate(b, context, slab(2))
    call gridloom_allocate(c, context, slab(3))
    call gridloom_allocate(d, context, slab(4))
    call gridloom_allocate(e, context, slab(5))
    call expect(all([lbound(a, 1), lbound(b, 1), lbound(c, 1), lbound(d, 1), lbound(e, 1)] == &
                    2*me + 1), 'the first index')
    call expect(all([size(a), size(b), size(c), size(d), size(e)] == [2, 4, 12, 48, 240]), 'sizes')
    call gridloom_deallocate(a)
    call gridloom_deallocate(b)
    call gridloom_deallocate(c)
    call gridloom_deallocate(d)
    call gridloom_deallocate(e)
    call gridloom_deallocate(e)
    do axes = 1, 5
      call slab(axes)%destroy()
    end do
  end subroutine

  subroutine subcommunicators_are_used()
    type(gridloom_context) :: half
    type(gridloom_pencils) :: chosen
    integer :: comm, ierror
    call MPI_Comm_split(MPI_COMM_WORLD, mod(me, 2), me, comm, ierror)
    call half%create(comm, gridloom_context_options(sync=gridloom_sync_barrier))
    call MPI_Comm_free(comm, ierror)
    call expect(half%ranks == 3 .and. half%rank == me/2, 'the ranks of half the job')
    call expect(half%sync == gridloom_sync_barrier, 'the sync mode')
    call chosen%create(half, n)
    call expect(size(chosen%ranks) == 2 .and. product(chosen%ranks) == 3, 'a chosen grid')
    call chosen%destroy()
    call half%destroy()
  end subroutine
end module
