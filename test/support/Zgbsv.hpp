#pragma once

#include "Batch.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): Fortran's name
extern "C" void zgbsv_(const int* n, const int* kl, const int* ku, const int* nrhs, test::Wide* ab,
                       const int* ldab, int* pivots, test::Wide* b, const int* ldb, int* info);
