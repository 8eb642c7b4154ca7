! The field is linear in each index, so its mean lies in the middle and its extremes at corners.
module reduce_test
  use harness
  implicit none
  private
  public :: test_reductions

contains

  subroutine test_reductions()
    type(gridloom_layout) :: x
    type(gridloom_reduce) :: reduce
    real(real64), pointer :: u(:, :, :), sums(:, :, :)
    real(real64) :: greatest
    real(real32) :: single
    integer :: j
    call x%along(pencils, 1, halo=[1, 0, 2])
    call make(u, x, 1)
    call reduce%create(context, x, u, gridloom_reduce_max)
    call reduce%value(u, greatest)
    call expect(greatest == value_at(n, 1), 'the greatest cell')
    call reduce%value(u, single, stat=stat, errmsg=errmsg)
    call expect_refusal('the value has elements of 4 bytes, not 8')
    call reduce%destroy()

    call reduce%create(context, x, u, gridloom_reduce_sum, axes=[0], stat=stat, errmsg=errmsg)
    call expect_refusal('axes = [0] must name distinct axes from 1 to 3')
    call reduce%create(context, x, u, gridloom_reduce_sum, axes=[1, 3])
    call gridloom_allocate(sums, context, reduce%result)
    call expect(all(lbound(sums) == [1, x%lo(2), 1]), 'the bounds of the result')
    call reduce%run(u, sums)
    call check(sums, reshape([(7*13*value_at([4, j, 7], 1), j=x%lo(2), x%hi(2))], shape(sums)), &
               'the sums over planes')
    call check(u, picture(x, 1), 'the input')
    call reduce%destroy()
    call x%destroy()
  end subroutine
end module
