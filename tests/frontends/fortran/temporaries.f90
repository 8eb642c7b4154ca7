! Must not compile: each call would go on using a temporary that the compiler has freed.
subroutine temporaries(plan, u, v)
  use gridloom
  implicit none
  type(gridloom_transpose), intent(in) :: plan
  real, target, intent(inout) :: u(:, :, :), v(:, :, :)
  call plan%start(2*u, v)
  call plan%start(u([2, 1], :, :), v)
  call plan%start_fields([gridloom_field(-u)], [gridloom_field(v)])
end subroutine
