module exchange_test
  use, intrinsic :: iso_c_binding, only: c_intptr_t
  use harness
  implicit none
  private
  public :: test_exchanges

contains

  subroutine test_exchanges()
    integer, parameter :: cuts(0:6) = [0, 1, 1, 6, 6, 12, 13]  ! Ranks 1 and 3 own nothing.
    type(gridloom_layout) :: x, slab, box
    call x%along(pencils, 1, order=[2, 3, 1], halo=[1, 2, 1], padding=[0, 3, 0])
    call slab%across(context, n, 2)
    call box%from_box(context, n, [1, 1, cuts(me) + 1], [7, 11, cuts(me + 1)], halo=[1, 1, 1])
    call expect(box%size == 0 .eqv. (me == 1 .or. me == 3), 'empty boxes')

    call transpose_every_way(x, slab)
    call transpose_every_way(slab, box)
    call transpose_every_way(box, x)
    call transpose_in_place(x, slab)
    call fill_ghosts_every_way(x)
    call fill_ghosts_every_way(box)
    if (context%memory == gridloom_memory_host) call transpose_own_memory(slab, x)
    call x%destroy()
    call slab%destroy()
    call box%destroy()
  end subroutine

  subroutine transpose_every_way(from, to)
    type(gridloom_layout), intent(in) :: from, to
    type(gridloom_workspace) :: workspace
    type(gridloom_transpose) :: plan
    real(real64), pointer, dimension(:, :, :) :: u, v, u_t, v_t
    integer :: way
    call workspace%create(context)
    call plan%create(context, from, to, mold=0.0_real64, fields=2, workspace=workspace)
    call workspace%destroy()
    call expect(len(plan%describe()) > 0, 'a description')
    do way = 1, 2
      call make(u, from, way)
      call make(v, from, 10 + way)
      call make(u_t, to)
      call make(v_t, to)
      if (way == 1) then
        call plan%run(u, u_t)
        call plan%start(v, v_t, stream=0_c_intptr_t)
        call context%progress()
        call plan%finish()
      else
        call plan%run_fields([gridloom_field(u)], [gridloom_field(v_t)])
        call plan%start_fields([gridloom_field(u), gridloom_field(v)], &
                               [gridloom_field(u_t), gridloom_field(v_t)])
        call plan%finish(stream=0_c_intptr_t)
      end if
      call context%synchronize()
      call check(u_t, picture(to, way), 'the first output')
      call check(v_t, picture(to, 10 + way), 'the second output')
      call check(u, picture(from, way), 'the first input')
      call check(v, picture(from, 10 + way), 'the second input')
    end do
    call plan%destroy()
  end subroutine

  !> `to` has no ghosts.
  subroutine transpose_in_place(from, to)
    type(gridloom_layout), intent(in) :: from, to
    type(gridloom_transpose) :: plan
    real(real64), pointer :: buffer(:), u(:, :, :), v(:, :, :)
    real(real64), allocatable :: host(:)
    call gridloom_allocate(buffer, context, max(from%size, to%size))
    call gridloom_view(u, buffer, from)
    call gridloom_view(v, buffer, to)
    allocate (host(size(buffer)), source=poison)
    host(:from%size) = [picture(from, 3)]
    call gridloom_copy_from_host(buffer, host)
    call plan%create(context, from, to, mold=buffer)
    call plan%run(u, v)
    call gridloom_copy_to_host(buffer, host)
    call expect(all(host(:to%size) == [picture(to, 3)]), 'a transpose in place')
    call plan%destroy()
    call gridloom_deallocate(buffer)
  end subroutine

  !> Derived types, a slice of an array with more dimensions, and an assumed-size array.
  subroutine transpose_own_memory(from, to)
    type(gridloom_layout), intent(in) :: from, to
    type :: triple
      real(real64) :: a, b, c
    end type
    type(gridloom_transpose) :: plan
    type(triple), allocatable :: u(:, :, :), v(:, :, :, :)
    associate (a => from%upper - from%lower + 1, b => to%upper - to%lower + 1)
      allocate (u(a(1), a(2), a(3)), v(b(1), b(2), b(3), 2))
    end associate
    u%a = picture(from, 4)
    u%b = 0
    u%c = picture(from, 5)
    v = triple(poison, poison, poison)
    call plan%create(context, from, to, mold=u)
    call run_as_in_fortran_77(u)
    call expect(all(v(:, :, :, 2)%a == picture(to, 4)), 'the first component')
    call expect(all(v(:, :, :, 2)%c == picture(to, 5)), 'the last component')
    call expect(all(v(:, :, :, 1)%a == poison), 'the other slice')
    call plan%destroy()
  contains
    subroutine run_as_in_fortran_77(work)
      type(triple), intent(in) :: work(*)
      call plan%run(work, v(:, :, :, 2))
    end subroutine
  end subroutine

  subroutine fill_ghosts_every_way(x)
    type(gridloom_layout), intent(in) :: x
    type(gridloom_halo) :: plan
    real(real64), pointer, dimension(:, :, :) :: u, v, w
    integer :: lo(3), hi(3)

    call plan%create(context, x, mold=0.0_real64, periodic=[.true., .false., .true.])
    lo = max(x%lo - x%halo, [-9, 1, -9])
    hi = min(x%hi + x%halo, [99, n(2), 99])
    call make(u, x, 1)
    call make(v, x, 2)
    call make(w, x, 3)
    call plan%run(u)
    call plan%start_fields([gridloom_field(v), gridloom_field(w)])
    call plan%finish()
    call check(u, picture(x, 1, lo, hi), 'ghosts with a wall')
    call check(v, picture(x, 2, lo, hi), 'ghosts of the first field')
    call check(w, picture(x, 3, lo, hi), 'ghosts of the second field')
    call plan%destroy()

    call plan%create(context, x, mold=0.0_real64, periodic=[.true., .true., .true.], axes=[3], &
                     sides=[gridloom_side_both, gridloom_side_both, gridloom_side_high], &
                     symmetric_only=.true.)
    call make(u, x, 4)
    call make(v, x, 5)
    call plan%start(u)
    call plan%finish()
    call plan%run_fields([gridloom_field(v)])
    call check(u, picture(x, 4, hi=x%hi + [0, 0, 1]), 'one side of one axis')
    call check(v, picture(x, 5, hi=x%hi + [0, 0, 1]), 'the same through a list')
    call plan%destroy()
  end subroutine
end module
