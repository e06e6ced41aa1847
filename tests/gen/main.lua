-- busted, under whichever Lua runs this file. Start it from the top of the source tree.

-- Tests change the current folder, and the generator finds its files from where it was loaded.
local PATH = "@/gen/?.lua;@/gen/?/init.lua;@/tests/gen/?.lua;"
package.path = PATH:gsub("@", { ["@"] = require("lfs").currentdir() }) .. package.path
require("busted.runner")({ standalone = false })
