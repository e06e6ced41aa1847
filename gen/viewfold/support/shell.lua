-- Writing commands for the POSIX shell.

local shell = {}

---@param word string
---@return string
function shell.quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

return shell
