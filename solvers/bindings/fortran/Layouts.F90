! Where the cells of an array of any rank lie. It takes addresses and reads no cell, so the cells
! may be on a GPU.

module pascal_tdma_detail_layout
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: measure_strides

  integer, parameter, public :: most_indices = 5

  type, public :: array_layout
    type(c_ptr) :: first = c_null_ptr
    integer :: rank = 0
    integer(c_int64_t) :: extents(most_indices) = 0, strides(most_indices) = 0
    logical :: is_valid = .true.
  end type

contains

  ! `cells` has the first cell's address, and then for each index the next cell's, if there is one.
  subroutine measure_strides(layout, extents, cells, cell_bits)
    type(array_layout), intent(inout) :: layout
    integer(c_int64_t), intent(in) :: extents(:)
    type(c_ptr), intent(in) :: cells(0:)
    integer, intent(in) :: cell_bits
    integer(c_intptr_t) :: bytes, cell_bytes
    integer :: k

    cell_bytes = cell_bits/8
    layout%first = cells(0)
    layout%is_valid = all(extents == layout%extents(:layout%rank))
    do k = 1, layout%rank
      bytes = transfer(cells(k), 0_c_intptr_t) - transfer(cells(0), 0_c_intptr_t)
      layout%strides(k) = bytes/cell_bytes
      if (mod(bytes, cell_bytes) /= 0) layout%is_valid = .false.
    end do
  end subroutine
end module

module pascal_tdma_detail_layout_float
#define CELL real(c_float)
#include "LayoutOf.inc"
end module

module pascal_tdma_detail_layout_double
#define CELL real(c_double)
#include "LayoutOf.inc"
end module

module pascal_tdma_detail_layout_complex_float
#define CELL complex(c_float_complex)
#include "LayoutOf.inc"
end module

module pascal_tdma_detail_layout_complex_double
#define CELL complex(c_double_complex)
#include "LayoutOf.inc"
end module

module pascal_tdma_detail_layout_bool
#define CELL logical(c_bool)
#include "LayoutOf.inc"
end module

module pascal_tdma_detail_layout_int32
#define CELL integer(c_int32_t)
#include "LayoutOf.inc"
end module
