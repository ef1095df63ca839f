! One module for descriptors, and one for each pair of types that a matrix and a field can have.

module pascal_tdma_detail_descriptors
#define DESCRIPTORS
#define COEFFICIENT type(pascal_tdma_array)
#define FIELD type(pascal_tdma_array)
#define BANDS type(pascal_tdma_array), dimension(:)
#define BLOCKS type(pascal_tdma_blocks)
#define MARKS type(pascal_tdma_array)
#define ROWS type(pascal_tdma_array)
#define WRITTEN in
#include "TypedCalls.inc"
#undef DESCRIPTORS
#undef BANDS
#undef BLOCKS
#undef MARKS
#undef ROWS
#undef WRITTEN
end module

#define ARRAY target, dimension(..)
#define BANDS COEFFICIENT
#define BLOCKS COEFFICIENT
#define MARKS logical(c_bool), ARRAY
#define ROWS integer(c_int32_t), ARRAY
#define WRITTEN inout

module pascal_tdma_detail_float
#define COEFFICIENT real(c_float), ARRAY
#define COEFFICIENT_TYPE pascal_tdma_float
#define FIELD COEFFICIENT
#include "TypedCalls.inc"
end module

module pascal_tdma_detail_double
#define COEFFICIENT real(c_double), ARRAY
#define COEFFICIENT_TYPE pascal_tdma_double
#define FIELD COEFFICIENT
#include "TypedCalls.inc"
end module

module pascal_tdma_detail_complex_float
#define COEFFICIENT complex(c_float_complex), ARRAY
#define COEFFICIENT_TYPE pascal_tdma_complex_float
#define FIELD COEFFICIENT
#include "TypedCalls.inc"
end module

module pascal_tdma_detail_complex_double
#define COEFFICIENT complex(c_double_complex), ARRAY
#define COEFFICIENT_TYPE pascal_tdma_complex_double
#define FIELD COEFFICIENT
#include "TypedCalls.inc"
end module

#define MIXED_TYPES

module pascal_tdma_detail_mixed_float
#define COEFFICIENT real(c_float), ARRAY
#define COEFFICIENT_TYPE pascal_tdma_float
#define FIELD complex(c_float_complex), ARRAY
#include "TypedCalls.inc"
end module

module pascal_tdma_detail_mixed_double
#define COEFFICIENT real(c_double), ARRAY
#define COEFFICIENT_TYPE pascal_tdma_double
#define FIELD complex(c_double_complex), ARRAY
#include "TypedCalls.inc"
end module
