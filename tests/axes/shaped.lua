-- With ops.lua, a module of the library.
module { prefix = "sh" }
