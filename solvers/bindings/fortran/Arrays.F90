! Describes arrays for the C interface. It takes addresses and reads no cell, so the cells may be
! on a GPU. Only a scalar's value is read.
module pascal_tdma_detail_arrays
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: pascal_tdma_array, array_of, any_marks, any_rows, any_number

  integer, parameter :: none = 0, invalid = -1, max_rank = 4
  integer, parameter, public :: pascal_tdma_float = 1, pascal_tdma_double = 2, &
                                pascal_tdma_complex_float = 3, pascal_tdma_complex_double = 4, &
                                pascal_tdma_bool = 5, pascal_tdma_int32 = 6, pascal_tdma_int64 = 7

  type, bind(c) :: pascal_tdma_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int) :: type = none
    integer(c_int) :: rank = 0
    integer(c_int64_t) :: extents(max_rank) = 0
    integer(c_int64_t) :: strides(max_rank) = 0
    real(c_double) :: number(2) = 0
  end type

  interface pascal_tdma_array
    module procedure at_address, at_address_64, real_number, complex_number
  end interface

  interface array_of
    module procedure of_float, of_double, of_complex_float, of_complex_double, of_bool, of_int32
  end interface

contains

  ! Strides count cells. By default there are no gaps, and the first index is fastest.
  function at_address_64(address, type, extents, strides) result(array)
    type(c_ptr), intent(in) :: address
    integer, intent(in) :: type
    integer(c_int64_t), intent(in) :: extents(:)
    integer(c_int64_t), intent(in), optional :: strides(:)
    type(pascal_tdma_array) :: array
    integer :: k

    array%data = address
    array%type = type
    array%rank = size(extents)
    do k = 1, min(size(extents), max_rank)
      array%extents(k) = extents(k)
      array%strides(k) = product(extents(:k - 1))
    end do
    if (.not. present(strides)) return
    if (size(strides) /= size(extents)) array%type = invalid
    k = min(size(strides), max_rank)
    array%strides(:k) = strides(:k)
  end function

  function at_address(address, type, extents, strides) result(array)
    type(c_ptr), intent(in) :: address
    integer, intent(in) :: type
    integer(c_int32_t), intent(in) :: extents(:)
    integer(c_int32_t), intent(in), optional :: strides(:)
    type(pascal_tdma_array) :: array

    if (present(strides)) then
      array = at_address_64(address, type, int(extents, c_int64_t), int(strides, c_int64_t))
    else
      array = at_address_64(address, type, int(extents, c_int64_t))
    end if
  end function

  function real_number(value) result(array)
    real(c_double), intent(in) :: value
    type(pascal_tdma_array) :: array

    array%type = pascal_tdma_double
    array%number(1) = value
  end function

  function complex_number(value) result(array)
    complex(c_double_complex), intent(in) :: value
    type(pascal_tdma_array) :: array

    array%type = pascal_tdma_complex_double
    array%number = [real(value), aimag(value)]
  end function

  ! `next` has, for each dimension, the address one step from the first cell, if there is a step.
  subroutine locate(array, first, next, cell_bits)
    type(pascal_tdma_array), intent(inout) :: array
    type(c_ptr), intent(in) :: first, next(:)
    integer, intent(in) :: cell_bits
    integer(c_intptr_t) :: bytes, cell_bytes
    integer :: k

    cell_bytes = cell_bits/8
    array%data = first
    do k = 1, size(next)
      bytes = transfer(next(k), bytes) - transfer(first, bytes)
      array%strides(k) = bytes/cell_bytes
      if (mod(bytes, cell_bytes) /= 0) array%type = invalid
    end do
  end subroutine

  function of_float(x) result(array)
    real(c_float), intent(in), target :: x(..)
    integer, parameter :: type = pascal_tdma_float
#define SCALAR real_number(real(x, c_double))
#include "ArrayOf.inc"
  end function

  function of_double(x) result(array)
    real(c_double), intent(in), target :: x(..)
    integer, parameter :: type = pascal_tdma_double
#define SCALAR real_number(x)
#include "ArrayOf.inc"
  end function

  function of_complex_float(x) result(array)
    complex(c_float_complex), intent(in), target :: x(..)
    integer, parameter :: type = pascal_tdma_complex_float
#define SCALAR complex_number(cmplx(x, kind=c_double_complex))
#include "ArrayOf.inc"
  end function

  function of_complex_double(x) result(array)
    complex(c_double_complex), intent(in), target :: x(..)
    integer, parameter :: type = pascal_tdma_complex_double
#define SCALAR complex_number(x)
#include "ArrayOf.inc"
  end function

  function of_bool(x) result(array)
    logical(c_bool), intent(in), target :: x(..)
    integer, parameter :: type = pascal_tdma_bool
#define SCALAR at_address(c_loc(x), type, [integer(c_int32_t) ::])
#include "ArrayOf.inc"
  end function

  function of_int32(x) result(array)
    integer(c_int32_t), intent(in), target :: x(..)
    integer, parameter :: type = pascal_tdma_int32
#define SCALAR real_number(real(x, c_double))
#include "ArrayOf.inc"
  end function

  ! These three stay of no type if x is absent.
  function any_rows(x) result(array)
    integer(c_int32_t), intent(in), target, optional :: x(..)
    type(pascal_tdma_array) :: array
    if (present(x)) array = of_int32(x)
  end function

  function any_number(x) result(array)
    class(*), intent(in), optional :: x
    type(pascal_tdma_array) :: array
    if (.not. present(x)) return
    select type (x)
    type is (integer)
      array = real_number(real(x, c_double))
    type is (real(c_float))
      array = real_number(real(x, c_double))
    type is (real(c_double))
      array = real_number(x)
    type is (complex(c_float_complex))
      array = complex_number(cmplx(x, kind=c_double_complex))
    type is (complex(c_double_complex))
      array = complex_number(x)
    class default
      array%type = invalid
    end select
  end function

  function any_marks(x) result(array)
    logical(c_bool), intent(in), target, optional :: x(..)
    type(pascal_tdma_array) :: array

    if (present(x)) array = of_bool(x)
  end function
end module
