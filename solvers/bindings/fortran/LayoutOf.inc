! The body of a module that extends layout_of to arrays of CELL.
!
! The standard's ways to index an array of assumed rank are a rank construct and C descriptors, and
! nvfortran has neither. So a procedure for one rank is called through an interface for any rank.
! That relies on one descriptor for both kinds of argument, which measure_strides checks.
  use, intrinsic :: iso_c_binding
  use pascal_tdma_detail_layout
  implicit none
  private
  public :: layout_of

  interface layout_of
    module procedure of_any_rank
  end interface

  abstract interface
    subroutine locate_cells(x, layout)
      import
      CELL, intent(in), target :: x(..)
      type(array_layout), intent(inout) :: layout
    end subroutine
  end interface

contains

  function of_any_rank(x) result(layout)
    CELL, intent(in), target :: x(..)
    type(array_layout) :: layout
    procedure(locate_cells), pointer :: locate
    type(c_funptr) :: by_rank(most_indices)

    layout%rank = size(shape(x))
    if (layout%rank == 0) layout%first = c_loc(x)
    if (layout%rank == 0 .or. layout%rank > most_indices) return
    layout%extents(:layout%rank) = shape(x, c_int64_t)
    if (any(layout%extents(:layout%rank) <= 0)) return
    by_rank = [c_funloc(rank_1), c_funloc(rank_2), c_funloc(rank_3), c_funloc(rank_4), &
               c_funloc(rank_5)]
    call c_f_procpointer(by_rank(layout%rank), locate)
    call locate(x, layout)
  end function

  subroutine rank_1(x, layout)
    CELL, intent(in), target :: x(:)
    type(array_layout), intent(inout) :: layout
    integer(c_int64_t) :: j(1)

    j = min(shape(x, c_int64_t), 2_c_int64_t)
    call measure_strides(layout, shape(x, c_int64_t), [c_loc(x(1)), c_loc(x(j(1)))], storage_size(x))
  end subroutine

  subroutine rank_2(x, layout)
    CELL, intent(in), target :: x(:, :)
    type(array_layout), intent(inout) :: layout
    integer(c_int64_t) :: j(2)

    j = min(shape(x, c_int64_t), 2_c_int64_t)
    call measure_strides(layout, shape(x, c_int64_t), &
                         [c_loc(x(1, 1)), c_loc(x(j(1), 1)), c_loc(x(1, j(2)))], storage_size(x))
  end subroutine

  subroutine rank_3(x, layout)
    CELL, intent(in), target :: x(:, :, :)
    type(array_layout), intent(inout) :: layout
    integer(c_int64_t) :: j(3)

    j = min(shape(x, c_int64_t), 2_c_int64_t)
    call measure_strides(layout, shape(x, c_int64_t), &
                         [c_loc(x(1, 1, 1)), c_loc(x(j(1), 1, 1)), c_loc(x(1, j(2), 1)), &
                          c_loc(x(1, 1, j(3)))], storage_size(x))
  end subroutine

  subroutine rank_4(x, layout)
    CELL, intent(in), target :: x(:, :, :, :)
    type(array_layout), intent(inout) :: layout
    integer(c_int64_t) :: j(4)

    j = min(shape(x, c_int64_t), 2_c_int64_t)
    call measure_strides(layout, shape(x, c_int64_t), &
                         [c_loc(x(1, 1, 1, 1)), c_loc(x(j(1), 1, 1, 1)), c_loc(x(1, j(2), 1, 1)), &
                          c_loc(x(1, 1, j(3), 1)), c_loc(x(1, 1, 1, j(4)))], storage_size(x))
  end subroutine

  subroutine rank_5(x, layout)
    CELL, intent(in), target :: x(:, :, :, :, :)
    type(array_layout), intent(inout) :: layout
    integer(c_int64_t) :: j(5)

    j = min(shape(x, c_int64_t), 2_c_int64_t)
    call measure_strides(layout, shape(x, c_int64_t), &
                         [c_loc(x(1, 1, 1, 1, 1)), c_loc(x(j(1), 1, 1, 1, 1)), &
                          c_loc(x(1, j(2), 1, 1, 1)), c_loc(x(1, 1, j(3), 1, 1)), &
                          c_loc(x(1, 1, 1, j(4), 1)), c_loc(x(1, 1, 1, 1, j(5)))], storage_size(x))
  end subroutine
#undef CELL
