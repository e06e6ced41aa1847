-- Lets the reductions over one sliding window share a loop, and so the loads of their elements. The
-- value that is made of them joins it if it is their only reader, and they then need no buffers.

local tables = require("viewfold.support.tables")

local slides = {}

---@param first NestTask
---@param item NestLoop|NestTask|nil
---@return boolean
local function slides_with(first, item)
  if not item or item.body or not item.window then
    return false
  end
  local a, b = first.window, item.window
  ---@cast a Window
  ---@cast b Window
  return a.axis == b.axis
    and a.offset == b.offset
    and a.looks_back == b.looks_back
    and first.axes == item.axes
    and first.vector == item.vector
    and first.serves == item.serves
end

--- Whether a task can take each value of some windows as soon as it is finished.
---@param members NestTask[]
---@param item NestLoop|NestTask|nil
---@return boolean
local function can_follow(members, item)
  local first = members[1]
  if
    not item
    or item.kind ~= "map"
    or item.axes ~= first.aligned
    or item.vector ~= first.vector
  then
    return false
  end
  return not tables.any(members, function(member)
    return tables.any(member.readers, function(reader)
      return reader.task ~= item or #reader.read.spots > 0
    end)
  end)
end

--- The loop of the window at `items[index]`, and of those after it that can share it.
---@param program NestProgram
---@param items (NestLoop|NestTask)[]
---@param index integer
---@return NestLoop
local function loop_from(program, items, index)
  local first = items[index] --[[@as NestTask]]
  local body = { first }
  local function reads_member(read)
    return tables.any(body, function(member)
      return read.producer == member
    end)
  end
  while
    slides_with(first, items[index + #body])
    and not tables.any(items[index + #body].reads, reads_member)
  do
    body[#body + 1] = items[index + #body] --[[@as NestTask]]
  end
  if can_follow(body, items[index + #body]) then
    for _, member in ipairs(body) do
      program.storage[member] = { extents = {} }
    end
    body[#body + 1] = items[index + #body] --[[@as NestTask]]
  end
  local loop = { axis = first.window.axis, window = first.window, body = body }
  for _, task in ipairs(body) do
    task.path = tables.join(task.path, { loop })
  end
  return loop
end

--- Puts each window among some items into a loop.
---@param program NestProgram
---@param items (NestLoop|NestTask)[]
---@return (NestLoop|NestTask)[]
function slides.join(program, items)
  local joined, index = {}, 1
  while items[index] do
    local item = items[index]
    local loop = item.window and loop_from(program, items, index)
    if item.body then
      item.body = slides.join(program, item.body)
    end
    joined[#joined + 1], index = loop or item, index + (loop and #loop.body or 1)
  end
  return joined
end

return slides
