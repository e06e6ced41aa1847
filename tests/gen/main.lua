-- busted, under whichever Lua runs this file. Start it from the top of the source tree.

package.path = "gen/?.lua;gen/?/init.lua;tests/gen/?.lua;" .. package.path
require("busted.runner")({ standalone = false })
