-- With view_formulas.lua, a module of the library, which test_wrappers.c compares with wrapped.lua.
module { prefix = "reference" }
