! Which arrays a call takes. Every rank makes each mistake, and a refusal fails the plan for good.
module array_test
  use, intrinsic :: iso_c_binding, only: c_associated, c_loc, c_ptr
  use harness
  implicit none
  private
  public :: test_arrays

  type :: cell
    real(real64) :: density, pressure
  end type

  type(gridloom_layout) :: x, y  ! Only `x` has ghosts.
  type(gridloom_halo) :: ghosts
  type(gridloom_transpose) :: x_to_y
  integer :: a(3), b(3)  ! Their shapes.

contains

  subroutine test_arrays()
    call x%along(pencils, 1, halo=[1, 1, 1])
    call y%along(pencils, 2)
    a = x%upper - x%lower + 1
    b = y%upper - y%lower + 1
    call renew_plans()
    call strides_are_refused()
    call shapes_are_refused()
    call types_are_refused()
    call other_layouts_are_refused()
    call a_started_call_holds_its_arrays()
    if (context%memory == gridloom_memory_host) call these_fit()
    call ghosts%destroy()
    call x_to_y%destroy()
    call x%destroy()
    call y%destroy()
  end subroutine

  subroutine renew_plans()
    call ghosts%destroy()
    call x_to_y%destroy()
    call ghosts%create(context, x, mold=0.0_real64, periodic=[.true., .true., .true.])
    call x_to_y%create(context, x, y, mold=0.0_real64)
  end subroutine

  subroutine refused(words)
    character(*), intent(in) :: words
    call expect_refusal(words)
    call renew_plans()
  end subroutine

  !> Done here, the caller's compiler does not know that `q` is strided.
  subroutine point_at_pressure(q, cells)
    real(real64), pointer, intent(out) :: q(:, :, :)
    type(cell), target, intent(inout) :: cells(:, :, :)
    q => cells%pressure
  end subroutine

  subroutine strides_are_refused()
    type(cell), target :: cells(a(1), a(2), a(3))
    real(real64), target :: u(a(1), a(2), a(3)), v(b(1), b(2), b(3)), vel(3, a(1), a(2), a(3))
    real(real64), pointer :: q(:, :, :), p(:, :, :)
    call point_at_pressure(q, cells)
    call x_to_y%run(q, v, stat=stat, errmsg=errmsg)
    call refused('the input is not contiguous')
    call ghosts%run_fields([gridloom_field(q)], stat=stat, errmsg=errmsg)
    call refused('the field is not contiguous')
    call ghosts%run(vel(3, :, :, :), stat=stat, errmsg=errmsg)
    call refused('not contiguous')
    call ghosts%run(u(a(1):1:-1, :, :), stat=stat, errmsg=errmsg)
    call refused('not contiguous')

    ! The compiler's copy of these would be gone before `finish`.
    call ghosts%start(cells%density, stat=stat, errmsg=errmsg)
    call refused('not contiguous')
    call x_to_y%start(cells%pressure, v, stat=stat, errmsg=errmsg)
    call refused('not contiguous')
    call ghosts%start_fields([gridloom_field(cells%density)], stat=stat, errmsg=errmsg)
    call refused('not contiguous')
    call gridloom_view(p, cells%density, x, stat, errmsg)
    call expect_refusal('memory is not contiguous')

    call gridloom_save(context, 'strided.npy', x, q, stat=stat, errmsg=errmsg)
    call expect_refusal('data is not contiguous')
    call gridloom_load(context, 'strided.npy', x, q, stat=stat, errmsg=errmsg)
    call expect_refusal('data is not contiguous')
    call gridloom_allocate(p, context, x)
    call gridloom_copy_to_host(p, q, stat=stat, errmsg=errmsg)
    call expect_refusal('host is not contiguous')
    call gridloom_deallocate(p)
  end subroutine

  subroutine shapes_are_refused()
    real(real64) :: first(3, a(1), a(2), a(3)), last(a(1), a(2), a(3), 3), u(a(1), a(2), a(3))
    real(real64) :: ghosted(b(1), b(2), 0:b(3) + 1), faces(b(1), b(2), b(3) + 1)
    call ghosts%run(first, stat=stat, errmsg=errmsg)
    call refused('has shape [3, ')
    call ghosts%run(last, stat=stat, errmsg=errmsg)
    call refused(', 3], but its layout has')
    call x_to_y%run(last, last, stat=stat, errmsg=errmsg)
    call refused('the input has shape')
    call x_to_y%run(u, ghosted, stat=stat, errmsg=errmsg)
    call refused('the output has shape')
    call gridloom_save(context, 'faces.npy', y, faces, stat=stat, errmsg=errmsg)
    call expect_refusal('data has shape')
    call as_assumed_size(last, last)
  contains
    subroutine as_assumed_size(wider, deeper)
      real(real64) :: wider(a(1) + 1, a(2), *), deeper(a(1), a(2), a(3), *)
      call ghosts%run(wider, stat=stat, errmsg=errmsg)
      call refused(', *], but its layout has')
      call ghosts%run(deeper, stat=stat, errmsg=errmsg)
      call refused(', *], but its layout has')
    end subroutine
  end subroutine

  subroutine types_are_refused()
    integer(int64), target :: counts(a(1), a(2), a(3))
    complex(real32) :: modes(product(b))
    real(real64) :: u(a(1), a(2), a(3))
    call ghosts%start(counts, stat=stat, errmsg=errmsg)
    call refused('the field is integer, and must be real')
    call x_to_y%run(u, modes, stat=stat, errmsg=errmsg)
    call refused('the output is complex, and must be real')
  end subroutine

  !> The two layouts give a pointer the same shape.
  subroutine other_layouts_are_refused()
    type(gridloom_layout) :: padded
    real(real64), pointer :: u(:, :, :), view(:, :, :)
    call padded%like(x, padding=[2, 2, 2])
    call gridloom_allocate(u, context, padded)
    call ghosts%run(u, stat=stat, errmsg=errmsg)
    call refused('was allocated for another layout')
    call gridloom_save(context, 'padded.npy', x, u, stat=stat, errmsg=errmsg)
    call expect_refusal('halo [0, 0, 0], padding [2, 2, 2]')

    call gridloom_view(view, u, x)
    call gridloom_copy_from_host(view, picture(x, 1))
    call ghosts%run(view)
    call check(view, picture(x, 1, x%lo - 1, x%hi + 1), 'ghosts through a view')
    call padded%destroy()
  end subroutine

  subroutine a_started_call_holds_its_arrays()
    real(real64), pointer, dimension(:, :, :) :: u, v, next
    type(c_ptr) :: freed
    call make(u, x, 2)
    call make(v, y)
    call x_to_y%start(u, v)
    freed = c_loc(u)
    call gridloom_deallocate(u)
    call make(next, x, 3)
    call expect(.not. c_associated(freed, c_loc(next)), 'memory that is still in use')
    call x_to_y%finish()
    call check(v, picture(y, 2), 'the transpose of a deallocated array')
    call gridloom_deallocate(next)
  end subroutine

  subroutine these_fit()
    real(real64), target :: vel(a(1), a(2), a(3), 3), ghosted(b(1), b(2), 0:b(3) + 1)
    real(real64) :: flat(product(b) + 5), filled(a(1), a(2), a(3))
    type(cell) :: cells(a(1), a(2), a(3))
    integer :: c
    do c = 1, 3
      vel(:, :, :, c) = picture(x, c)
    end do
    call ghosts%start(vel(:, :, :, 1))
    call ghosts%finish()
    call ghosts%run(vel(:, :, :, 2:2))
    call as_assumed_size(vel(1, 1, 1, 3))
    do c = 1, 3
      filled = picture(x, c, x%lo - 1, x%hi + 1)
      call expect(all(vel(:, :, :, c) == filled), 'the ghosts of one component')
    end do

    ghosted = poison
    call x_to_y%run(2*picture(x, 1), ghosted(:, :, 1:b(3)))
    call expect(all(ghosted(:, :, 1:b(3)) == 2*picture(y, 1)), 'an expression into a section')
    call expect(all(ghosted(:, :, ::b(3) + 1) == poison), 'the planes beside the section')

    ! A compiler either copies this, or passes its strides.
    cells%pressure = picture(x, 4)
    call x_to_y%run(cells%pressure, flat, stat=stat, errmsg=errmsg)
    if (stat /= gridloom_success) then
      call refused('not contiguous')
    else
      call expect(all(flat(:product(b)) == [picture(y, 4)]), 'a component into plain memory')
    end if
  contains
    subroutine as_assumed_size(u)
      real(real64) :: u(a(1), a(2), *)
      call ghosts%run(u)
    end subroutine
  end subroutine
end module
