-- Recognises a reduction over a sliding window: one over k of what depends only on t - k, or only
-- on t + k. Neighbouring windows then share all elements but one.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local linear = require("viewfold.formula.linear")
local tables = require("viewfold.support.tables")

local windows = {}

-- Up to this fixed length, it is quicker to take all elements, for a vector of windows at once.
local SHORT = 8

---@class Window
---@field axis Axis along which it slides
---@field offset Axis within it
---@field looks_back boolean its elements are at t - k, so k = 0 is the newest

--- Whether some values stay the same when the window and the offset move so as to keep the element.
---@param g Graph
---@param roots Node[]
---@param window Window
---@return boolean
local function follows_elements(g, roots, window)
  local both, known = window.axis.bit | window.offset.bit, {}
  local function is_element_position(node)
    local slope = node.type == "integer" and linear.constant_slope(g, node, window.axis)
    local other = slope and linear.constant_slope(g, node, window.offset)
    return other and other == (window.looks_back and -slope or slope)
  end
  local function strays(node)
    if node.axes & both == 0 or is_element_position(node) then
      return false
    elseif known[node] == nil and node.op == "at" then
      local unplaced = node[1].axes & ~axes.set_of(node.along.placed)
      known[node] = unplaced & both ~= 0 or tables.any({ table.unpack(node, 2) }, strays)
    elseif known[node] == nil then
      known[node] = #node == 0 or graph.reduces(node) or tables.any(node, strays)
    end
    return known[node]
  end
  return not tables.any(roots, strays)
end

--- The position of an extreme differs from one window to the next, so it cannot be shared.
---@param g Graph
---@param node Node a reduction
---@return Window?
function windows.of(g, node)
  local along = node.along --[[@as Along]]
  local offset = #along.over == 1 and #along.placed == 0 and along.over[1]
  if not offset or (offset.length or math.huge) <= SHORT or node.op:find("^arg") then
    return nil
  end
  for _, axis in ipairs(axes.within(g.axes, node.axes)) do
    for _, looks_back in ipairs({ true, false }) do
      local window = { axis = axis, offset = offset, looks_back = looks_back }
      if follows_elements(g, node, window) then
        return window
      end
    end
  end
end

return windows
