! The body of a module with the procedures that take real or complex arrays of ELEMENT.
!
! Where `decomp` may be left out by position, a second form takes `opt_global` in its place. That one
! has another name there, so that a call with keywords matches only the first.
  use decomp_2d_constants, only: mytype, MPI_OFFSET_KIND
  use gridloom_decomp2d_bindings
  use gridloom_decomp2d_grids
  implicit none
  private
  public :: transpose_x_to_y, transpose_y_to_z, transpose_z_to_y, transpose_y_to_x
  public :: alloc_x, alloc_y, alloc_z, update_halo
  public :: decomp_2d_write_one, decomp_2d_read_one, decomp_2d_write_var, decomp_2d_read_var
  public :: decomp_2d_write_scalar, decomp_2d_read_scalar

  interface transpose_x_to_y
    module procedure x_to_y
  end interface
  interface transpose_y_to_z
    module procedure y_to_z
  end interface
  interface transpose_z_to_y
    module procedure z_to_y
  end interface
  interface transpose_y_to_x
    module procedure y_to_x
  end interface
  interface alloc_x
    module procedure allocate_x, allocate_main_x
  end interface
  interface alloc_y
    module procedure allocate_y, allocate_main_y
  end interface
  interface alloc_z
    module procedure allocate_z, allocate_main_z
  end interface
  interface update_halo
    module procedure copy_with_halo, copy_main_with_halo
  end interface
  interface decomp_2d_write_one
    module procedure write_file
  end interface
  interface decomp_2d_read_one
    module procedure read_file
  end interface
  interface decomp_2d_write_var
    module procedure write_var
  end interface
  interface decomp_2d_read_var
    module procedure read_var
  end interface
  interface decomp_2d_write_scalar
    module procedure write_scalar
  end interface
  interface decomp_2d_read_scalar
    module procedure read_scalar
  end interface

contains

  subroutine x_to_y(src, dst, decomp)
    ELEMENT, intent(in) :: src(:, :, :)
    ELEMENT, intent(out) :: dst(:, :, :)
    type(decomp_info), intent(in), optional :: decomp
    call c_transpose(c_text("transpose_x_to_y"), extents_of(decomp), 1, 2, src, dst)
  end subroutine

  subroutine y_to_z(src, dst, decomp)
    ELEMENT, intent(in) :: src(:, :, :)
    ELEMENT, intent(out) :: dst(:, :, :)
    type(decomp_info), intent(in), optional :: decomp
    call c_transpose(c_text("transpose_y_to_z"), extents_of(decomp), 2, 3, src, dst)
  end subroutine

  subroutine z_to_y(src, dst, decomp)
    ELEMENT, intent(in) :: src(:, :, :)
    ELEMENT, intent(out) :: dst(:, :, :)
    type(decomp_info), intent(in), optional :: decomp
    call c_transpose(c_text("transpose_z_to_y"), extents_of(decomp), 3, 2, src, dst)
  end subroutine

  subroutine y_to_x(src, dst, decomp)
    ELEMENT, intent(in) :: src(:, :, :)
    ELEMENT, intent(out) :: dst(:, :, :)
    type(decomp_info), intent(in), optional :: decomp
    call c_transpose(c_text("transpose_y_to_x"), extents_of(decomp), 2, 1, src, dst)
  end subroutine

  !> With `level` ghosts on both sides of the split axes.
  subroutine allocate_pencil(routine, pencil, level, var, decomp, opt_global)
    character(*), intent(in) :: routine
    integer, intent(in) :: pencil, level
    ELEMENT, allocatable, intent(out) :: var(:, :, :)
    type(decomp_info), intent(in), optional :: decomp
    logical, intent(in), optional :: opt_global
    integer :: first(3), last(3), ghosts(3)
    call c_box(c_text(routine), extents_of(decomp), 0, pencil, first, last)
    if (.not. given_or(opt_global, .false.)) then
      last = last - first + 1
      first = 1
    end if
    ghosts = merge(0, level, [1, 2, 3] == pencil)
    first = first - ghosts
    last = last + ghosts
    allocate (var(first(1):last(1), first(2):last(2), first(3):last(3)))
  end subroutine

  subroutine allocate_x(var, decomp, opt_global)
    ELEMENT, allocatable, intent(out) :: var(:, :, :)
    type(decomp_info), intent(in), optional :: decomp
    logical, intent(in), optional :: opt_global
    call allocate_pencil("alloc_x", 1, 0, var, decomp, opt_global)
  end subroutine

  subroutine allocate_main_x(var, is_global)
    ELEMENT, allocatable, intent(out) :: var(:, :, :)
    logical, intent(in) :: is_global
    call allocate_x(var, opt_global=is_global)
  end subroutine

  subroutine allocate_y(var, decomp, opt_global)
    ELEMENT, allocatable, intent(out) :: var(:, :, :)
    type(decomp_info), intent(in), optional :: decomp
    logical, intent(in), optional :: opt_global
    call allocate_pencil("alloc_y", 2, 0, var, decomp, opt_global)
  end subroutine

  subroutine allocate_main_y(var, is_global)
    ELEMENT, allocatable, intent(out) :: var(:, :, :)
    logical, intent(in) :: is_global
    call allocate_y(var, opt_global=is_global)
  end subroutine

  subroutine allocate_z(var, decomp, opt_global)
    ELEMENT, allocatable, intent(out) :: var(:, :, :)
    type(decomp_info), intent(in), optional :: decomp
    logical, intent(in), optional :: opt_global
    call allocate_pencil("alloc_z", 3, 0, var, decomp, opt_global)
  end subroutine

  subroutine allocate_main_z(var, is_global)
    ELEMENT, allocatable, intent(out) :: var(:, :, :)
    logical, intent(in) :: is_global
    call allocate_z(var, opt_global=is_global)
  end subroutine

  subroutine copy_with_halo(in, out, level, decomp, opt_global, opt_pencil)
    ELEMENT, intent(in) :: in(:, :, :)
    ELEMENT, allocatable, intent(out) :: out(:, :, :)
    integer, intent(in) :: level
    type(decomp_info), intent(in), optional :: decomp
    logical, intent(in), optional :: opt_global
    integer, intent(in), optional :: opt_pencil
    character(*), parameter :: routine = "update_halo"
    integer :: pencil
    pencil = c_halo_pencil(c_text(routine), extents_of(decomp), in, level, opt_pencil)
    call allocate_pencil(routine, pencil, level, out, decomp, opt_global)
    call c_update_halo(c_text(routine), extents_of(decomp), pencil, level, in, out)
  end subroutine

  subroutine copy_main_with_halo(in, out, level, is_global, opt_pencil)
    ELEMENT, intent(in) :: in(:, :, :)
    ELEMENT, allocatable, intent(out) :: out(:, :, :)
    integer, intent(in) :: level
    logical, intent(in) :: is_global
    integer, intent(in), optional :: opt_pencil
    call copy_with_halo(in, out, level, opt_global=is_global, opt_pencil=opt_pencil)
  end subroutine

  subroutine write_file(ipencil, var, filename, opt_decomp)
    integer, intent(in) :: ipencil
    ELEMENT, intent(in) :: var(:, :, :)
    character(*), intent(in) :: filename
    type(decomp_info), intent(in), optional :: opt_decomp
    call c_write(c_text("decomp_2d_write_one"), extents_of(opt_decomp), 0, ipencil, var, &
                 .false._c_bool, c_text(""), c_text(""), c_text(filename))
  end subroutine

  subroutine read_file(ipencil, var, filename, opt_decomp)
    integer, intent(in) :: ipencil
    ELEMENT, intent(out) :: var(:, :, :)
    character(*), intent(in) :: filename
    type(decomp_info), intent(in), optional :: opt_decomp
    call c_read(c_text("decomp_2d_read_one"), extents_of(opt_decomp), ipencil, var, &
                .false._c_bool, c_text(""), c_text(""), c_text(filename))
  end subroutine

  subroutine write_var(fh, disp, ipencil, var, opt_decomp)
    integer, intent(in) :: fh, ipencil
    integer(MPI_OFFSET_KIND), intent(inout) :: disp
    ELEMENT, intent(in) :: var(:, :, :)
    type(decomp_info), intent(in), optional :: opt_decomp
    call c_move_var(c_text("decomp_2d_write_var"), .false._c_bool, fh, disp, &
                    extents_of(opt_decomp), ipencil, var)
  end subroutine

  subroutine read_var(fh, disp, ipencil, var, opt_decomp)
    integer, intent(in) :: fh, ipencil
    integer(MPI_OFFSET_KIND), intent(inout) :: disp
    ELEMENT, intent(out) :: var(:, :, :)
    type(decomp_info), intent(in), optional :: opt_decomp
    call c_move_var(c_text("decomp_2d_read_var"), .true._c_bool, fh, disp, &
                    extents_of(opt_decomp), ipencil, var)
  end subroutine

  subroutine write_scalar(fh, disp, n, var)
    integer, intent(in) :: fh, n
    integer(MPI_OFFSET_KIND), intent(inout) :: disp
    ELEMENT, intent(in) :: var(n)
    call c_move_scalars(c_text("decomp_2d_write_scalar"), .false._c_bool, fh, disp, n, &
                        storage_size(var) / 8, var)
  end subroutine

  subroutine read_scalar(fh, disp, n, var)
    integer, intent(in) :: fh, n
    integer(MPI_OFFSET_KIND), intent(inout) :: disp
    ELEMENT, intent(out) :: var(n)
    call c_move_scalars(c_text("decomp_2d_read_scalar"), .true._c_bool, fh, disp, n, &
                        storage_size(var) / 8, var)
  end subroutine
