module checkpoint_test
  use harness
  implicit none
  private
  public :: test_checkpoints

  character(20), parameter :: folder = 'saved'

contains

  subroutine test_checkpoints()
    type(gridloom_layout) :: x, z
    type(gridloom_checkpoint) :: saved, loaded
    real(real64), pointer :: u(:, :, :), v(:, :, :)
    character(12) :: name = 'u', label = 'channel'
    call x%along(pencils, 1, halo=[1, 1, 1])
    call z%along(pencils, 3, order=[3, 2, 1], halo=[0, 2, 0])
    call make(u, x, 6)
    call saved%create()
    call saved%set_field(name, z, u, stat, errmsg)
    call expect_refusal('data has shape')
    call saved%set_field(name, x, u)
    call saved%set('step', 12)
    call saved%set('cells', 2_int64**40)
    call saved%set('time', 0.1_real64)
    call saved%set('rate', 0.5_real32)
    call saved%set('forced', .true.)
    call saved%set('case', label)
    call saved%set('box', [1.5_real64, 2.0_real64])
    call saved%set('root', (0.0, 1.0), stat, errmsg)
    call expect_refusal('value must be')
    call saved%save(context, folder)

    call make(v, z)
    call loaded%create()
    call loaded%set_field('u', z, v)
    call loaded%load(context, 'absent', stat=stat, errmsg=errmsg)
    call expect_error(gridloom_system_error, 'no checkpoint')
    call loaded%load(context, 'saved')
    call check(v, picture(z, 6), 'the loaded field')
    call check_attributes(loaded)
    call gridloom_deallocate(u)
    call saved%destroy()
    call loaded%destroy()
    call x%destroy()
    call z%destroy()
  end subroutine

  subroutine check_attributes(loaded)
    type(gridloom_checkpoint), intent(in) :: loaded
    integer :: step
    integer(int64) :: cells
    real(real64) :: time
    real(real32) :: rate
    logical :: forced
    character(7) :: label
    real(real64), allocatable :: box(:)
    call loaded%get('step', step)
    call loaded%get('cells', cells)
    call loaded%get('time', time)
    call loaded%get('rate', rate)
    call loaded%get('forced', forced)
    call loaded%get('case', label)
    call loaded%get('box', box)
    call loaded%get('cells', step, stat, errmsg)
    call expect_refusal('the attribute "cells" does not fit')
    call loaded%get('case', label(:3), stat, errmsg)
    call expect_refusal('the attribute "case" does not fit')
    call loaded%get('case', time, stat, errmsg)
    call expect_refusal('is text, not a real number')
    call expect(step == 12 .and. cells == 2_int64**40, 'integer attributes')
    call expect(time == 0.1_real64 .and. rate == 0.5, 'real attributes')
    call expect(forced .and. label == 'channel' .and. all(box == [1.5, 2.0]), 'other attributes')
  end subroutine
end module
