module error_test
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_loc
  use harness
  implicit none
  private
  public :: test_errors

contains

  subroutine test_errors()
    call local_mistakes_count_from_one()
    call one_bad_rank_fails_a_constructor()
    call copies_of_the_destroyed_are_refused()
    call a_refused_call_reaches_the_peers(1, 'the output is not contiguous')
    call a_refused_call_reaches_the_peers(2, 'the output has elements of 4 bytes, not 8')
    call a_refused_call_reaches_the_peers(3, 'has shape [2, 7, 13], but its layout has [7, 2, 13]')
    call a_refused_call_reaches_the_peers(4, 'too short')
    call a_refused_call_reaches_the_peers(5, 'there are 2 inputs, but 1 outputs')
  end subroutine

  subroutine local_mistakes_count_from_one()
    type(gridloom_pencils) :: never_made
    type(gridloom_layout) :: x
    type(gridloom_halo) :: no_plan
    real(real64), target :: little(5)
    real(real64), pointer :: u(:, :, :), line(:)
    call x%along(pencils, 0, stat=stat, errmsg=errmsg)
    call expect_refusal('axis = 0 must be from 1 to 3')
    call x%along(pencils, 1, order=[1, 1, 1], stat=stat, errmsg=errmsg)
    call expect_refusal('order = [1, 1, 1] must name distinct axes from 1 to 3')
    call x%along(pencils, 1, order=[0, 1, 2], stat=stat, errmsg=errmsg)
    call expect_refusal('order = [0, 1, 2]')
    call x%along(pencils, 1, halo=[1, 1], stat=stat, errmsg=errmsg)
    call expect_refusal('halo has 2 entries, and must have 3')
    call x%along(never_made, 1, halo=[1, 1], stat=stat, errmsg=errmsg)
    call expect_refusal('pencils is null')
    call no_plan%run(little, stat=stat, errmsg=errmsg)
    call expect_refusal('plan is null')
    call gridloom_view(u, little, x, stat, errmsg)
    call expect_refusal('layout has not been created')

    errmsg = 'untouched'
    call x%along(pencils, 1, stat=stat, errmsg=errmsg)
    call expect_error(gridloom_success, 'untouched')
    call gridloom_view(u, little, x, stat, errmsg)
    call expect_refusal('memory has 40 bytes')
    call expect(.not. associated(u), 'no view after an error')
    line => little
    call gridloom_deallocate(line, stat, errmsg)
    call expect_refusal('is not from gridloom_allocate')
    call gridloom_allocate(line, context, 4_int64)
    call gridloom_copy_to_host(line, little, stat=stat)
    call expect(index(gridloom_last_error(), 'host has 5 elements') > 0, 'the last error')
    call gridloom_deallocate(line)
    call x%destroy()
  end subroutine

  subroutine one_bad_rank_fails_a_constructor()
    type(gridloom_context) :: other
    type(gridloom_pencils) :: grid
    type(gridloom_layout) :: x, slab
    type(gridloom_halo) :: plan
    real(real64), pointer :: u(:, :, :), plane(:, :)
    call other%create(MPI_COMM_WORLD, gridloom_context_options(sync=merge(9, 0, me == 2)), stat, &
                      errmsg)
    call expect_refusal('rank 2: sync = 9')
    call other%create(MPI_COMM_WORLD, gridloom_context_options(mpi_buffers=5), stat, errmsg)
    call expect_refusal('mpi_buffers = 5')
    call grid%create(context, [1, 2, 3, 4, 5, 6], [1, 2, 3, 1, 1], stat=stat, errmsg=errmsg)
    call expect_refusal('axes = 6')
    call slab%across(context, n, merge(4, 1, me == 2), stat=stat, errmsg=errmsg)
    call expect_refusal('rank 2: axis = 4 must be from 1 to 3')

    call x%along(pencils, 1, halo=[1, 1, 1])
    call plan%create(context, x, 0.0, axes=[1, merge(1, 2, me == 2)], stat=stat, errmsg=errmsg)
    call expect_refusal('rank 2: axes = [1, 1]')
    call plan%create(context, x, 0.0, periodic=[.true., .true., me == 2], stat=stat, errmsg=errmsg)
    call expect_error(gridloom_mismatch, 'periodic')
    if (me == 2) then
      call gridloom_allocate(plane, context, x, stat, errmsg)
    else
      call gridloom_allocate(u, context, x, stat, errmsg)
      call expect(.not. associated(u), 'no array after an error')
    end if
    call expect_refusal('rank 2: the pointer has 2 dimensions, but the layout has 3 axes')
    call x%destroy()
  end subroutine

  !> Each object is made twice, so the second might have taken the place of the first.
  subroutine copies_of_the_destroyed_are_refused()
    type(gridloom_context) :: other, old_context
    type(gridloom_pencils) :: grid, old_grid
    type(gridloom_layout) :: x, old_layout, made
    type(gridloom_workspace) :: workspace, old_workspace
    type(gridloom_halo) :: plan, old_plan
    type(gridloom_tuner) :: tuner, old_tuner
    real(real64), pointer :: u(:, :, :), view(:, :, :)
    call make_all()
    old_context = other
    old_grid = grid
    old_layout = x
    old_workspace = workspace
    old_plan = plan
    old_tuner = tuner
    call destroy_all()
    call make_all()
    call gridloom_allocate(u, context, x)

    call old_context%progress(stat, errmsg)
    call expect_refusal('context has been destroyed')
    call made%along(old_grid, 1, stat=stat, errmsg=errmsg)
    call expect_refusal('pencils has been destroyed')
    call gridloom_view(view, u, old_layout, stat, errmsg)
    call expect_refusal('layout has been destroyed')
    call gridloom_allocate(view, context, old_layout, stat, errmsg)
    call expect_refusal('layout has been destroyed')
    call old_tuner%add_transpose(1, 2, mold=0.0, stat=stat, errmsg=errmsg)
    call expect_refusal('tuner has been destroyed')
    call old_plan%run(u, stat=stat, errmsg=errmsg)
    call expect_refusal('plan has been destroyed')
    call old_plan%destroy()
    call old_plan%create(context, x, u, workspace=old_workspace, stat=stat, errmsg=errmsg)
    call expect_refusal('workspace has been destroyed')

    call plan%run(u)
    call context%synchronize()
    call gridloom_deallocate(u)
    call destroy_all()
  contains
    subroutine make_all()
      call other%create(MPI_COMM_SELF, gridloom_context_options(huge_pages=gridloom_zero))
      call grid%create(context, n)
      call x%along(grid, 1, halo=[1, 1, 1])
      call workspace%create(context)
      call plan%create(context, x, mold=0.0_real64)
      call tuner%create(n)
    end subroutine
    subroutine destroy_all()
      call tuner%destroy()
      call plan%destroy()
      call workspace%destroy()
      call x%destroy()
      call grid%destroy()
      call other%destroy()
    end subroutine
  end subroutine

  !> Every rank waits for rank 2, which makes the mistake numbered `mistake`.
  subroutine a_refused_call_reaches_the_peers(mistake, words)
    integer, intent(in) :: mistake
    character(*), intent(in) :: words
    type(gridloom_layout) :: from, to
    type(gridloom_transpose) :: plan
    real(real64), pointer :: u(:, :, :), v(:, :, :)
    real(real64), target :: wide(14, 2, 13), turned(2, 7, 13)
    real(real64), pointer :: flat(:)
    real(real32) :: narrow(7, 2, 13)
    call from%across(context, n, 1)
    call to%across(context, n, 2)
    call make(u, from, 1)
    call make(v, to)
    call plan%create(context, from, to, mold=u)

    select case (merge(mistake, 0, me == 2))
    case (1)
      call plan%run(u, wide(::2, :, :), stat=stat, errmsg=errmsg)
    case (2)
      call plan%run(u, narrow, stat=stat, errmsg=errmsg)
    case (3)
      call plan%run(u, turned, stat=stat, errmsg=errmsg)
    case (4)
      call c_f_pointer(c_loc(v), flat, [size(v) - 1])
      call plan%run(u, flat, stat=stat, errmsg=errmsg)
    case (5)
      call plan%run_fields([gridloom_field(u), gridloom_field(u)], [gridloom_field(v)], &
                           stat=stat, errmsg=errmsg)
    case default
      call plan%run(u, v, stat=stat, errmsg=errmsg)
      if (stat == gridloom_success) call context%synchronize(stat=stat, errmsg=errmsg)
    end select
    if (me == 2) call expect_refusal(words)
    if (me /= 2) call expect_error(gridloom_peer_failed, 'rank 2')

    call plan%destroy()
    call check(u, picture(from, 1), 'the input of a refused call')
    call gridloom_deallocate(v)
    call from%destroy()
    call to%destroy()
  end subroutine
end module
