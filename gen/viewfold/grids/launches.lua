-- The two sides of an op's launches in the targets cuda and opencl, which must agree on the teams
-- and on the scratch: its kernels, and the function for the host that plans a call.

local axes = require("viewfold.formula.axes")
local checks = require("viewfold.plain.checks")
local ir = require("viewfold.loops.ir")
local passes = require("viewfold.grids.passes")
local places = require("viewfold.grids.write.places")
local prune = require("viewfold.loops.prune")
local stages = require("viewfold.grids.stages")
local tables = require("viewfold.support.tables")
local without_aliases = require("viewfold.loops.aliases")
local write = require("viewfold.grids.write")

local launches = {}

-- A team that keeps nothing grows until its members take no more elements than this.
local STEPS = 8

--- A gradient that the batch shares has one item, and goes through the batch as its repeats.
---@param own LaunchKernel
---@param stage GridStage
---@param is_checked boolean? for the host, where a product may overflow
---@return Operand rows
---@return Operand repeats
local function count_rows(own, stage, is_checked)
  local list, gradient = axes.within(own.order, stage.grid), stage.tasks[1].gradient
  if not gradient then
    return own:count_positions(list, is_checked), 1
  end
  list[1] = own:lanes_of(gradient)
  return own:count_positions(list, is_checked),
    ir.operation("branch", "int", { own:is_shared(gradient), "batch", 1 })
end

--- Whether the next row is nearer in memory than a row's next element.
---@param own LaunchKernel
---@param stage GridStage
---@return boolean
local function is_across(own, stage)
  local guide, row_axis = passes.guide(stage, own.order)
  local listed = guide and own.places[guide].axes or {}
  return guide ~= nil and listed[#listed] == row_axis
end

--- The dimension of a group along which the members of a team lie.
---@param own LaunchKernel
---@param stage GridStage
---@return integer
local function team_dimension(own, stage)
  return stage.shared and not own.is_across and 0 or 1
end

-- ---- Kernels ----

---@param own LaunchKernel
---@param stage GridStage
---@return IRStatement[]
local function begin(own, stage)
  local along = team_dimension(own, stage)
  local teams, rows, repeats = ir.runtime("size", 1 - along), count_rows(own, stage)
  local spacing = own:spacing()
  local start = spacing
    and ir.of("member") / spacing * (spacing * own:chunk()) + ir.index("rem", "member", spacing)
  return ir.all(
    stage.reduces and ir.buffer("int", "shared", own.statuses .. "GROUP_SIZE", true),
    ir.let("int32", "member", ir.runtime("id", along)),
    ir.let("int32", "team", ir.runtime("size", along)),
    spacing and ir.let("int32", "start", start --[[@as Expression]]),
    ir.let("int", "slot", ir.runtime("group") * teams + ir.runtime("id", 1 - along)),
    ir.let("int", "slots", ir.runtime("groups") * teams),
    ir.let("int", "rows", rows),
    ir.let("int", "repeats", repeats)
  )
end

--- The buffers that outlast a stage, and then those of one stage's teams.
---@param own LaunchKernel
---@param stage GridStage
---@return NestBuffer[]
local function buffers_of(own, stage)
  local function those_of(owner)
    return tables.filter(own.buffers, function(buffer)
      return buffer.stage == owner
    end)
  end
  return tables.join(those_of(nil), those_of(stage))
end

---@param buffer NestBuffer
---@return Expression
local function size_of(buffer)
  return ir.expression({ op = "sizeof", type = buffer.type })
end

---@param own LaunchKernel
---@param stage GridStage
---@return IRStatement[]
local function point_at_buffers(own, stage)
  local statements, start = {}, ir.of("scratch")
  own.names[places.SLOT].length = ir.runtime("at_most", "slots", "rows")
  for _, buffer in ipairs(buffers_of(own, stage)) do
    local pointer = ir.expression({ op = "pointing", type = buffer.type, a = start })
    local items = own:count_positions(buffer.axes)
    table.insert(statements, ir.let(buffer.type .. "*", buffer.name, pointer))
    start = ir.runtime("after", ir.of(buffer.name) + items)
  end
  return statements
end

---@param own LaunchKernel
---@param grid Grid
---@param refuse Refuse
---@return table[]
function launches.kernels(own, grid, refuse)
  local lengths = checks.ruled_lengths(own, refuse)
  local bodies = tables.map(grid.stages, function(stage)
    own.is_across = is_across(own, stage)
    return { write.stage(own, stage), begin(own, stage) }
  end)
  return tables.map(grid.stages, function(stage, index)
    local body, beginning = table.unpack(bodies[index])
    local statements = ir.all(lengths, own.opening, beginning, point_at_buffers(own, stage), body)
    return { body = without_aliases(prune(statements)), suffix = #bodies > 1 and index }
  end)
end

-- ---- The plan ----

---@param own LaunchKernel
---@param stage GridStage
---@param index integer
---@return IRStatement[]
local function plan_stage(own, stage, index)
  own.stage = stage
  local rows, repeats = count_rows(own, stage, true)
  own.names[stages.REPEAT].length, own.names[places.SLOT].length = repeats, "slots" .. index
  local launch = ir.item(ir.field("plan", "launches"), index - 1)
  local name, has_slots = ir.expression({ op = "kernel", number = index }), write.has_slots(own)
  own.is_across = is_across(own, stage)
  local length = own:count_positions(stage.shared or {}, true)
  local sizing = not stage.shared and ir.runtime("one_per_row", name, rows)
    or own.is_across and ir.runtime("across_rows", name, rows, length, own:chunk())
    or ir.runtime(
      "along_rows",
      name,
      rows,
      length,
      own:spacing() and own:chunk() or STEPS,
      own:spacing() or 1
    )
  local statements = { ir.assign(launch, sizing) }
  if has_slots then
    local along = team_dimension(own, stage)
    local slots = ir.runtime("limit_groups", ir.address(launch), 1 - along, rows)
    statements = ir.all(statements, ir.let("int", "slots" .. index, slots))
  end
  local bytes
  for _, buffer in ipairs((has_slots or index == 1) and buffers_of(own, stage) or {}) do
    bytes = ir.runtime(
      "with_room",
      bytes or 0,
      own:count_positions(buffer.axes, true),
      size_of(buffer)
    )
  end
  return ir.all(statements, bytes and ir.call(ir.runtime("need_scratch", "plan", bytes)))
end

---@param own LaunchKernel whose kernels have been written
---@param grid Grid
---@param refuse Refuse
---@return table
function launches.plan(own, grid, refuse)
  local statements = ir.all(
    checks.of_sizes(own, refuse),
    ir.assign(ir.field("plan", "count"), #grid.stages),
    ir.assign(ir.field("plan", "scratch_bytes"), 0)
  )
  for index, stage in ipairs(grid.stages) do
    statements = ir.all(statements, plan_stage(own, stage, index))
  end
  local read = {}
  local body = prune(ir.all(statements, ir.leave(ir.runtime("check_plan", "plan"))), read)
  local parameters = tables.filter(
    tables.join(own.arguments, own.lengths, own.strides),
    function(declared)
      return not declared.pointer
    end
  )
  return {
    body = body,
    parameters = parameters,
    unused = tables.filter(parameters, function(declared)
      return not read[declared.name]
    end),
  }
end

return launches
