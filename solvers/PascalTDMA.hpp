#pragma once

#include <PascalTDMA/Check.hpp>
#include <PascalTDMA/Condition.hpp>
#include <PascalTDMA/Error.hpp>
#include <PascalTDMA/EstimateCondition.hpp>
#include <PascalTDMA/Factors.hpp>
#include <PascalTDMA/Into.hpp>
#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/Plan.hpp>
#include <PascalTDMA/Residual.hpp>
#include <PascalTDMA/Solve.hpp>
#include <PascalTDMA/Status.hpp>
#include <PascalTDMA/TeamSolve.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
