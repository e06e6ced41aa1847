-- Long rows in parts, for the library's back ends. src/backends/compiled/text/work.h explains their
-- launches. Each launch runs the whole kernel, and a pass whose turn it is not has empty loops.

local ir = require("viewfold.loops.ir")
local passes = require("viewfold.grids.passes")
local sites = require("viewfold.nests.write.sites")
local tables = require("viewfold.support.tables")

local parts = {}

local ITEM = ir.address("item")

---@class Parts
---@field merging GridPass[] the passes that merge states
---@field emits boolean a pass gives results all along the row
---@field cells integer the fields that each part hands on, in the passes so far
local Parts = {}
Parts.__index = Parts

---@param stage GridStage
---@param manner Manner
---@return GridPass[]
local function passes_in(stage, manner)
  return tables.filter(stage.passes, function(pass)
    return pass.manner == manner
  end)
end

--- A row can be cut if all of its loops are along it, and its values need no memory.
---@param own GridKernel
---@return Parts?
function parts.of(own)
  local stage = own.stage
  local has_other_loops = tables.any(stage.passes, function(pass)
    return pass.shared[1] and not passes.goes_along_row(stage, pass)
  end)
  if not stage.shared or stage.cycle or next(own.is_read_back) or has_other_loops then
    return nil
  end
  local self = { merging = passes_in(stage, "together"), cells = 0 }
  self.emits = #passes_in(stage, "apart") > 0
  return setmetatable(self, Parts)
end

--- Its number among those that merge, from 1.
---@param pass GridPass
---@return integer?
function Parts:number_of(pass)
  for index, other in ipairs(self.merging) do
    if other == pass then
      return index
    end
  end
end

--- Whether all passes have merged their states by this launch.
---@return Expression
function Parts:is_last_launch()
  return ir.runtime("finishes", ITEM, #self.merging)
end

--- Whether a work item stores the values of its row.
---@return Expression
function Parts:leads()
  return ir.operation("both", "bool", { ir.member("item", "leads"), self:is_last_launch() })
end

---@param pass GridPass
---@return Operand[] range a member's first position, and where its part ends
function Parts:range(pass)
  local number = self:number_of(pass)
  local has_turn = number and ir.runtime("absorbs", ITEM, number) or self:is_last_launch()
  return { ir.member("item", "first") + "member", ir.runtime("end_if", ITEM, has_turn) }
end

--- Where a part leaves a field of the present pass.
---@param field GridField
---@param index integer
---@param part Operand
---@return Expression
function Parts:cell(field, index, part)
  local address = ir.runtime("part_state", ITEM, self.cells + index, part)
  local type = field.kind == "vec" and "vec" or "int"
  return ir.expression({ op = "global", type = type, a = address })
end

--- Puts the merging of a team's states between the two steps that parts add: to take in what they
--- left in an earlier launch, and to leave a state for the next.
---@param site NestSite
---@param pass GridPass
---@param folder Reducer
---@return IRStatement[]
function Parts:combine(site, pass, folder)
  local number = self:number_of(pass) --[[@as integer]]
  local merge = folder:merge(site, function(field, index)
    return self:cell(field, index, "part")
  end)
  local stores = tables.map(folder.fields, function(field, index)
    return ir.assign(self:cell(field, index, ir.member("item", "part")), field.name)
  end)
  self.cells = self.cells + #folder.fields
  local left = ir.runtime("parts_to_gather", ITEM, number)
  return ir.all(
    sites.loop("team", "part", { "member", left, "team" }, merge),
    folder:combine(site),
    ir.when(ir.runtime("hands_on", ITEM, number), stores)
  )
end

return parts
