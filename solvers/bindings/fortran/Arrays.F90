! Describes arrays for the C interface. Only a scalar's value is read.
module pascal_tdma_detail_arrays
  use, intrinsic :: iso_c_binding
  use pascal_tdma_detail_layout, only: array_layout
  use pascal_tdma_detail_layout_float
  use pascal_tdma_detail_layout_double
  use pascal_tdma_detail_layout_complex_float
  use pascal_tdma_detail_layout_complex_double
  use pascal_tdma_detail_layout_bool
  use pascal_tdma_detail_layout_int32
  implicit none
  private
  public :: pascal_tdma_array, array_of, any_number, layout_of, blocks_from_layout, diagonals_from_layout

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

  ! `column` has x's indices, and is that of the first unknown. The stride counts cells.
  type, bind(c), public :: pascal_tdma_blocks
    type(pascal_tdma_array) :: column
    integer(c_int64_t) :: unknowns = 0, unknown_stride = 0
  end type

  interface pascal_tdma_array
    module procedure at_address, at_address_64, real_number, complex_number
  end interface

  interface array_of
    module procedure of_float, of_double, of_complex_float, of_complex_double, of_bool, of_int32, &
      as_it_is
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

  function from_layout(layout, type) result(array)
    type(array_layout), intent(in) :: layout
    integer, intent(in) :: type
    type(pascal_tdma_array) :: array

    array = at_address_64(layout%first, merge(type, invalid, layout%is_valid), &
                          layout%extents(:max_rank), layout%strides(:max_rank))
    array%rank = layout%rank
  end function

  ! Stays of no type unless the layout has rank 3 to 5 and some unknowns.
  function blocks_from_layout(layout, type, components_first) result(blocks)
    type(array_layout), intent(in) :: layout
    integer, intent(in) :: type
    logical, intent(in) :: components_first
    type(pascal_tdma_blocks) :: blocks
    type(array_layout) :: column
    integer :: q

    if (layout%rank < 3 .or. layout%rank > size(layout%extents)) return
    q = merge(2, layout%rank, components_first)
    blocks%unknowns = layout%extents(q)
    blocks%unknown_stride = layout%strides(q)
    column = layout
    column%rank = layout%rank - 1
    column%extents(q:) = eoshift(layout%extents(q:), 1)
    column%strides(q:) = eoshift(layout%strides(q:), 1)
    if (blocks%unknowns > 0) blocks%column = from_layout(column, type)
  end function

  ! The last index counts the diagonals.
  function diagonals_from_layout(layout, type) result(diagonals)
    type(array_layout), intent(in) :: layout
    integer, intent(in) :: type
    type(pascal_tdma_blocks), allocatable :: diagonals(:)
    integer, parameter :: cell_bytes(4) = [4, 8, 8, 16]
    type(array_layout) :: one
    integer :: k

    allocate (diagonals(merge(layout%extents(max(layout%rank, 1)), 1_c_int64_t, layout%rank > 0)))
    if (layout%rank == 0) return
    one = layout
    one%rank = layout%rank - 1
    do k = 1, size(diagonals)
      one%first = transfer(transfer(layout%first, 0_c_intptr_t) + &
                           (k - 1)*layout%strides(layout%rank)*cell_bytes(type), c_null_ptr)
      diagonals(k)%column = array_or_number(one, type)
    end do
  end function

  function array_or_number(layout, type) result(array)
    type(array_layout), intent(in) :: layout
    integer, intent(in) :: type
    type(pascal_tdma_array) :: array
    real(c_float), pointer :: float_parts(:)
    real(c_double), pointer :: parts(:)
    integer :: count

    array = from_layout(layout, type)
    if (array%rank > 0) return
    count = merge(2, 1, type >= pascal_tdma_complex_float)
    array = pascal_tdma_array(type=merge(pascal_tdma_complex_double, pascal_tdma_double, count == 2))
    if (type == pascal_tdma_float .or. type == pascal_tdma_complex_float) then
      call c_f_pointer(layout%first, float_parts, [count])
      array%number(:count) = float_parts
    else
      call c_f_pointer(layout%first, parts, [count])
      array%number(:count) = parts
    end if
  end function

  function as_it_is(x) result(array)
    type(pascal_tdma_array), intent(in) :: x
    type(pascal_tdma_array) :: array

    array = x
  end function

  function of_float(x) result(array)
    real(c_float), intent(in), target :: x(..)
    type(pascal_tdma_array) :: array

    array = array_or_number(layout_of(x), pascal_tdma_float)
  end function

  function of_double(x) result(array)
    real(c_double), intent(in), target :: x(..)
    type(pascal_tdma_array) :: array

    array = array_or_number(layout_of(x), pascal_tdma_double)
  end function

  function of_complex_float(x) result(array)
    complex(c_float_complex), intent(in), target :: x(..)
    type(pascal_tdma_array) :: array

    array = array_or_number(layout_of(x), pascal_tdma_complex_float)
  end function

  function of_complex_double(x) result(array)
    complex(c_double_complex), intent(in), target :: x(..)
    type(pascal_tdma_array) :: array

    array = array_or_number(layout_of(x), pascal_tdma_complex_double)
  end function

  function of_bool(x) result(array)
    logical(c_bool), intent(in), target :: x(..)
    type(pascal_tdma_array) :: array

    array = from_layout(layout_of(x), pascal_tdma_bool)
  end function

  function of_int32(x) result(array)
    integer(c_int32_t), intent(in), target :: x(..)
    type(pascal_tdma_array) :: array
    integer(c_int32_t), pointer :: number

    array = from_layout(layout_of(x), pascal_tdma_int32)
    if (array%rank > 0) return
    call c_f_pointer(array%data, number)
    array = real_number(real(number, c_double))
  end function

  ! Stays of no type if x is absent.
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
end module
