# The README's program is the example that the build compiles. Takes SOURCE.

file(READ ${SOURCE}/README.md readme)
file(READ ${SOURCE}/docs/examples/first_solve.cpp example)
string(FIND "${readme}" "```cpp\n${example}```" position)
if(position LESS 0)
  message(FATAL_ERROR "README.md does not show docs/examples/first_solve.cpp as it is")
endif()
