! One module for each pair of types that a matrix and a field can have.

module pascal_tdma_detail_float
#define COEFFICIENT real(c_float)
#define COEFFICIENT_TYPE pascal_tdma_float
#define FIELD real(c_float)
#define SAME_TYPES
#include "TypedCalls.inc"
end module

module pascal_tdma_detail_double
#define COEFFICIENT real(c_double)
#define COEFFICIENT_TYPE pascal_tdma_double
#define FIELD real(c_double)
#define SAME_TYPES
#include "TypedCalls.inc"
end module

module pascal_tdma_detail_complex_float
#define COEFFICIENT complex(c_float_complex)
#define COEFFICIENT_TYPE pascal_tdma_complex_float
#define FIELD complex(c_float_complex)
#define SAME_TYPES
#include "TypedCalls.inc"
end module

module pascal_tdma_detail_complex_double
#define COEFFICIENT complex(c_double_complex)
#define COEFFICIENT_TYPE pascal_tdma_complex_double
#define FIELD complex(c_double_complex)
#define SAME_TYPES
#include "TypedCalls.inc"
end module

module pascal_tdma_detail_mixed_float
#define COEFFICIENT real(c_float)
#define COEFFICIENT_TYPE pascal_tdma_float
#define FIELD complex(c_float_complex)
#include "TypedCalls.inc"
end module

module pascal_tdma_detail_mixed_double
#define COEFFICIENT real(c_double)
#define COEFFICIENT_TYPE pascal_tdma_double
#define FIELD complex(c_double_complex)
#include "TypedCalls.inc"
end module
