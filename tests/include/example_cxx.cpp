// The same program, as C++.
#include "example.c" // NOLINT(bugprone-suspicious-include)
