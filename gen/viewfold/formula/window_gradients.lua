-- The gradient of a reduction over a sliding window, in a time that does not grow with the window.
--
-- The elements of all windows are first laid along one padded axis. The windows that hold one
-- element then form a window of their own, which slides the other way, and each rule here is a
-- reduction over that.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local reductions = require("viewfold.formula.reductions")
local subscripts = require("viewfold.formula.subscripts")
local tables = require("viewfold.support.tables")
local windows = require("viewfold.formula.windows")

local window_gradients = {}

--- The gradient that is being found.
---@class Sliding
---@field graph Graph
---@field node Node the reduction
---@field element Node its argument on the padded axis
---@field padded Axis
local Sliding = {}
Sliding.__index = Sliding

---@param g Graph
---@param window Window
---@return Node
local function overhang(g, window)
  return window.looks_back and g:apply("sub", g:length(window.offset), g:literal(1)) or g:literal(0)
end

--- For an element of the padded axis, reads `value` at each window that contains the element.
---@param value Node
---@param outside number?
---@return Node
function Sliding:holders(value, outside)
  local g, window = self.graph, self.padded.window --[[@as Window]]
  local own = g:apply("sub", g:position(self.padded), overhang(g, window))
  local position = g:apply(window.looks_back and "add" or "sub", own, g:position(window.offset))
  local spot = { axis = window.axis, position = position }
  return subscripts.apply(g, value, { spot }, g:literal(outside or 0, "number"))
end

---@param op string
---@param ... Node
---@return Node
function Sliding:reduce(op, ...)
  local along = { over = self.node.along.over, placed = {} }
  along.may_be_empty = op == "amax" or nil
  return self.graph:make(op, "number", along, { ... })
end

---@param grad Node
---@return Node
function Sliding:of_sum(grad)
  return self:reduce("sum", self:holders(grad))
end

--- The gradient of a moving maximum or minimum. A window's maximum is at least each of its
--- elements. So an element wins only in those of its windows with the lowest maximum, and only if
--- it equals that. Ties share the gradient, and NaN spreads.
---@param grad Node
---@return Node
function Sliding:of_extreme(grad)
  local g, node, zero = self.graph, self.node, self.graph:literal(0)
  local function rising(value)
    return node.op == "amax" and value or g:apply("neg", value)
  end
  local is_nan, ties =
    g:apply("isnan", node), self:reduce("tied", rising(node[1]), g:literal(1, "number"))
  local depth = g:apply("where", is_nan, g:literal(-math.huge), g:apply("neg", rising(node)))
  local depths = self:holders(depth, -math.huge)
  local shares = self:holders(g:apply("where", is_nan, zero, g:apply("div", grad, ties)))
  local is_extreme =
    g:apply("eq", g:apply("neg", rising(self.element)), self:reduce("amax", depths))
  local spoiled = self:of_sum(g:apply("where", is_nan, g:apply("mul", grad, node), zero))
  return g:apply(
    "add",
    g:apply("where", is_extreme, self:reduce("tied", depths, shares), zero),
    spoiled
  )
end

--- The sum of grad * (element - mean) over the windows. It is taken about a pivot near the data,
--- since the two halves of that product would nearly cancel.
---@param grad Node
---@return Node
function Sliding:of_squares(grad)
  local g, domain = self.graph, reductions.domain_of(self.node)
  local origins = self:holders(reductions.apply(g, "origin", self.node[1], domain))
  local offset, grads = reductions.apply(g, "offset", self.node[1], domain), self:holders(grad)
  local distance = g:apply("sub", self.element, self:reduce("pivot", origins, grads))
  local means =
    g:apply("add", self:reduce("moment", origins, grads), self:of_sum(g:apply("mul", grad, offset)))
  local deviations = g:apply("sub", g:apply("mul", distance, self:of_sum(grad)), means)
  return g:apply("mul", g:literal(2), deviations)
end

local RULES = { sum = "of_sum", amax = "of_extreme", amin = "of_extreme", squares = "of_squares" }

---@param g Graph
---@param window Window
---@return Axis?
local function padded_axis(g, window)
  for _, axis in ipairs(g.axes) do
    local other = axis.window or {}
    if
      other.axis == window.axis
      and other.offset == window.offset
      and other.looks_back == window.looks_back
    then
      return axis
    end
  end
  if #g.axes < axes.MOST then
    local name = ("%s%s%s"):format(
      window.axis.name,
      window.looks_back and "-" or "+",
      window.offset.name
    )
    table.insert(g.axes, axes.named(name, #g.axes))
    g.axes[#g.axes].window = window
    return g.axes[#g.axes]
  end
end

--- The same value, but read from the padded axis.
---@param g Graph
---@param value Node
---@param padded Axis
---@return Node
local function through(g, value, padded)
  local window = padded.window --[[@as Window]]
  local own = g:apply("sub", g:position(padded), overhang(g, window))
  local element = subscripts.substitute(g, value, { axis = window.offset, position = g:literal(0) })
  element = subscripts.substitute(g, element, { axis = window.axis, position = own })
  local start = g:apply("add", g:position(window.axis), overhang(g, window))
  local position = g:apply(window.looks_back and "sub" or "add", start, g:position(window.offset))
  return subscripts.apply(g, element, { { axis = padded, position = position } })
end

--- Moves the elements of each window that has a rule here to a padded axis, which is new.
---@param g Graph
---@param roots Node[]
---@return Node[]
function window_gradients.prepare(g, roots)
  return g:rewrite(roots, function(node, made)
    local window = RULES[node.op] and node.type == "number" and windows.of(g, node)
    local padded = window and axes.has(node[1].axes, window.offset) and padded_axis(g, window)
    if not (window and padded) then
      return nil
    end
    local arguments = tables.map(node, function(argument)
      local slides = axes.has(argument.axes, window.offset)
      return slides and through(g, made[argument], padded) or made[argument]
    end)
    return g:make(node.op, node.type, node.along, arguments)
  end)
end

--- What flows from a reduction that `prepare` has moved to its element; nil for any other node.
---@param g Graph
---@param node Node
---@param grad Node
---@return Node? element
---@return Flow? flow
function window_gradients.flow(g, node, grad)
  local padded = graph.reduces(node) and node[1].op == "at" and node[1].along.placed[1]
  if not (padded and padded.window and RULES[node.op]) then
    return nil
  end
  local sliding =
    setmetatable({ graph = g, node = node, element = node[1][1], padded = padded }, Sliding)
  local mask = node.along.masked
      and (axes.has(node[2].axes, padded.window.offset) and node[2][1] or node[2])
    or nil
  return sliding.element, { value = sliding[RULES[node.op]](sliding, grad), guard = mask }
end

return window_gradients
