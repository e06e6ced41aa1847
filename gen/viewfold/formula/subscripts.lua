-- Subscripts in the graph: a value with some of its axes at given positions.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local tables = require("viewfold.support.tables")

local subscripts = {}

--- A mask of where all positions lie within their axes; nil if there are none.
---@param g Graph
---@param spots Spot[]
---@return Node?
function subscripts.inside(g, spots)
  local inside
  for _, spot in ipairs(spots) do
    local not_before = g:apply("ge", spot.position, g:literal(0))
    local within = g:apply("and", not_before, g:apply("lt", spot.position, g:length(spot.axis)))
    inside = inside and g:apply("and", inside, within) or within
  end
  return inside
end

--- The source at some spots, and `outside` where one of those is not within its axis. A source is
--- the same all along an axis that it lacks.
---@param g Graph
---@param source Node
---@param spots Spot[]
---@param outside Node? by default 0
---@return Node
function subscripts.apply(g, source, spots, outside)
  local held, lacked = {}, {}
  for _, spot in ipairs(spots) do
    table.insert(axes.has(source.axes, spot.axis) and held or lacked, spot)
  end
  outside = outside or g:literal(0, source.type)
  if #held > 0 and source.type ~= outside.type then
    local type = graph.argument_type(g, "at", { source, outside })
    -- To convert the source first would convert all of its elements, and not only those read.
    if source.type ~= type then
      local read = g:as(subscripts.apply(g, source, spots), type)
      return g:apply("where", subscripts.inside(g, spots), read, outside)
    end
    outside = g:as(outside, type)
  end
  if #held > 0 then
    local arguments = tables.join({ source, outside }, tables.pluck(held, "position"))
    source =
      g:make("at", source.type, { over = {}, placed = tables.pluck(held, "axis") }, arguments)
  end
  return #lacked > 0 and g:apply("where", subscripts.inside(g, lacked), source, outside) or source
end

--- Whether a subscript can move from a node to its arguments, as (a + b)[i] is a[i] + b[i].
---@param node Node
---@param spot Spot
---@return boolean
local function passes_through(node, spot)
  if node.op == "at" then
    return not axes.has(node[1].axes & ~axes.set_of(node.along.placed), spot.axis)
  elseif graph.reduces(node) then
    local touched = axes.set_of(node.along.over) | axes.set_of(node.along.placed)
    return touched & (spot.axis.bit | spot.position.axes) == 0
  end
  return #node > 0
end

--- A value at a spot, computed from the elements there. Outside the axis it means nothing.
---@param g Graph
---@param root Node
---@param spot Spot
---@param is_whole table<Node, boolean>? the nodes that are to be computed whole, and read
---@return Node
function subscripts.substitute(g, root, spot, is_whole)
  local made = {}
  local function at_spot(node)
    if made[node] or not axes.has(node.axes, spot.axis) then
      return made[node] or node
    elseif node.op == "index" then
      return spot.position
    elseif passes_through(node, spot) and not (is_whole and is_whole[node]) then
      made[node] = g:make(
        node.op,
        node.type,
        node.along,
        tables.map(node, function(argument, index)
          return node.op == "at" and index == 1 and argument or at_spot(argument)
        end)
      )
      made[node].name = made[node].name or node.name
    end
    made[node] = made[node] or subscripts.apply(g, node, { spot })
    return made[node]
  end
  return at_spot(root)
end

--- Where one position of a value is all that anything reads, computes it only there. A row that is
--- taken from a scaled table then costs a row, and not the table.
---@param g Graph
---@param roots Node[]
---@return Node[]
function subscripts.sink(g, roots)
  local _, uses = graph.needed(roots)
  local is_shared = {}
  return g:rewrite(roots, function(node, made)
    for _, argument in ipairs(node) do
      is_shared[made[argument]] = is_shared[made[argument]] or uses[argument] > 1
    end
    local spots = node.op == "at" and graph.spots(node) or {}
    local source = made[node[1]]
    if #spots ~= 1 or #source == 0 or is_shared[source] then
      return nil
    end
    local spot = { axis = spots[1].axis, position = made[spots[1].position] }
    if axes.without_lane(spot.position.axes) == 0 and passes_through(source, spot) then
      local value = subscripts.substitute(g, source, spot, is_shared)
      return g:as(g:apply("where", subscripts.inside(g, { spot }), value, made[node[2]]), node.type)
    end
  end)
end

return subscripts
