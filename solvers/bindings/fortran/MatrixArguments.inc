! The arguments that all calls of MatrixCalls.inc have.
    type(pascal_tdma_plan), intent(in) :: plan
    DIAGONAL, intent(in) :: DIAGONALS
    COEFFICIENT, intent(in), optional :: shift
    MARKS, intent(in), optional :: singular
    ROWS, intent(in), optional :: first, last
    type(pascal_tdma_form), intent(in), optional :: form
    integer, intent(out), optional :: status
