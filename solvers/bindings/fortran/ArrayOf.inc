! The body of array_of for any type of x. It needs `type`, and SCALAR for an x of rank 0.
    type(pascal_tdma_array) :: array
    integer(c_int64_t) :: i(max_rank), j(max_rank)

    array = at_address_64(c_null_ptr, type, shape(x, c_int64_t))
    if (rank(x) > max_rank .or. size(x, kind=c_int64_t) == 0) return
    j = min(array%extents - 1, 1_c_int64_t)
    select rank (x)
    rank (0)
      array = SCALAR
    rank (1)
      i(:1) = lbound(x, kind=c_int64_t)
      call locate(array, c_loc(x(i(1))), [c_loc(x(i(1) + j(1)))], storage_size(x))
    rank (2)
      i(:2) = lbound(x, kind=c_int64_t)
      call locate(array, c_loc(x(i(1), i(2))), &
                  [c_loc(x(i(1) + j(1), i(2))), c_loc(x(i(1), i(2) + j(2)))], storage_size(x))
    rank (3)
      i(:3) = lbound(x, kind=c_int64_t)
      call locate(array, c_loc(x(i(1), i(2), i(3))), &
                  [c_loc(x(i(1) + j(1), i(2), i(3))), c_loc(x(i(1), i(2) + j(2), i(3))), &
                   c_loc(x(i(1), i(2), i(3) + j(3)))], storage_size(x))
    rank (4)
      i = lbound(x, kind=c_int64_t)
      call locate(array, c_loc(x(i(1), i(2), i(3), i(4))), &
                  [c_loc(x(i(1) + j(1), i(2), i(3), i(4))), &
                   c_loc(x(i(1), i(2) + j(2), i(3), i(4))), &
                   c_loc(x(i(1), i(2), i(3) + j(3), i(4))), &
                   c_loc(x(i(1), i(2), i(3), i(4) + j(4)))], storage_size(x))
    end select
#undef SCALAR
