-- The strongly connected components of a directed graph, by Tarjan's algorithm.

--- Each component comes after those that it reaches.
---@param vertices any[]
---@param successors_of fun(vertex: any): any[]
---@return any[][]
return function(vertices, successors_of)
  local components, stack, depth_of, is_done = {}, {}, {}, {}
  local function visit(vertex)
    stack[#stack + 1] = vertex
    local depth, lowest = #stack, #stack
    depth_of[vertex] = depth
    for _, successor in ipairs(successors_of(vertex)) do
      if not is_done[successor] then
        lowest = math.min(lowest, depth_of[successor] or visit(successor))
      end
    end
    if lowest == depth then
      components[#components + 1] = table.move(stack, depth, #stack, 1, {})
      for index = #stack, depth, -1 do
        is_done[stack[index]], stack[index] = true, nil
      end
    end
    return lowest
  end
  for _, vertex in ipairs(vertices) do
    if not is_done[vertex] then
      visit(vertex)
    end
  end
  return components
end
