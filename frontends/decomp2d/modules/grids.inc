! A `decomp_info` is plain data. The engine knows a grid by its extents alone.
module gridloom_decomp2d_grids
  use gridloom_decomp2d_bindings
  implicit none
  private
  public :: decomp_info, decomp_main, extents_of, info_of, pencils_of

  type :: decomp_info
    integer, dimension(3) :: xst = 0, xen = 0, xsz = 0
    integer, dimension(3) :: yst = 0, yen = 0, ysz = 0
    integer, dimension(3) :: zst = 0, zen = 0, zsz = 0
    integer, allocatable, dimension(:) :: x1dist, y1dist, y2dist, z2dist
  end type

  type(decomp_info), target, save :: decomp_main

contains

  !> Those of the main grid if `decomp` is absent, and zeros if it has not been initialised.
  pure recursive function extents_of(decomp) result(extents)
    type(decomp_info), intent(in), optional :: decomp
    integer :: extents(3)
    if (.not. present(decomp)) then
      extents = extents_of(decomp_main)
    else if (allocated(decomp%x1dist)) then
      extents = [decomp%xsz(1), decomp%ysz(2), decomp%zsz(3)]
    else
      extents = 0
    end if
  end function

  !> This rank's pencils of the coarse grid with that number, or of `extents` if it is 0.
  type(decomp_info) function pencils_of(routine, extents, coarse) result(info)
    character(*), intent(in) :: routine
    integer, intent(in) :: extents(3), coarse
    call c_box(c_text(routine), extents, coarse, 1, info%xst, info%xen)
    call c_box(c_text(routine), extents, coarse, 2, info%yst, info%yen)
    call c_box(c_text(routine), extents, coarse, 3, info%zst, info%zen)
    info%xsz = info%xen - info%xst + 1
    info%ysz = info%yen - info%yst + 1
    info%zsz = info%zen - info%zst + 1
  end function

  type(decomp_info) function info_of(routine, extents) result(info)
    character(*), intent(in) :: routine
    integer, intent(in) :: extents(3)
    integer :: ranks(2)
    call c_shape(c_text(routine), ranks)
    call c_check_extents(c_text(routine), extents)
    info = pencils_of(routine, extents, 0)
    allocate (info%x1dist(0:ranks(1) - 1), info%y1dist(0:ranks(1) - 1))
    allocate (info%y2dist(0:ranks(2) - 1), info%z2dist(0:ranks(2) - 1))
    call c_widths(c_text(routine), extents, 2, 1, info%x1dist)
    call c_widths(c_text(routine), extents, 1, 2, info%y1dist)
    call c_widths(c_text(routine), extents, 3, 2, info%y2dist)
    call c_widths(c_text(routine), extents, 2, 3, info%z2dist)
  end function
end module
