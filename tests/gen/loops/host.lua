-- Stands in for the engine: gives the host's loops their blocks, as <viewfold/detail/loops.h> says.

local interpreter = require("loops.interpreter")

local get, set, vector = interpreter.get, interpreter.set, interpreter.vector

local WIDTH, MOST_STEPS = 4, 3

local function map_slots(state, slot_value)
  local mapped = {}
  for name in pairs(state) do
    mapped[name] = vector(WIDTH, function(slot)
      return slot_value(name, slot)
    end)
  end
  return mapped
end

local RUNTIME = {
  group = function(wanted)
    return wanted
  end,
  whole_groups = function(columns, group)
    return group > 1 and columns & -(group * WIDTH) or 0
  end,
  stretch = function(group)
    return MOST_STEPS * group * WIDTH
  end,
  end_of_stretch = function(first, grouped, group)
    return math.min(first + MOST_STEPS * group * WIDTH, grouped)
  end,
  fit = function(column, columns)
    return math.min(column, columns - WIDTH)
  end,
  vector_at = function(column)
    return column // WIDTH
  end,
  is_long = function(columns)
    return columns > WIDTH
  end,
  ivec_any = function(mask)
    return math.max(table.unpack(mask)) ~= 0
  end,
  half_of = function(count)
    return (count + 1) // 2
  end,
  partner = function(index, count)
    return math.min(index + 1, count - 1)
  end,
  port_of = function(_, stream)
    return { stream = stream }
  end,
  check_vecs = function() end,
  strip_ahead = function()
    return 0
  end,
  position = function(block, index)
    return block.index + index
  end,
}

function RUNTIME.end_of_pairs(first, bound, group)
  return first + RUNTIME.whole_groups(bound - first, 2 * group)
end

function RUNTIME.positions(block, column)
  return vector(WIDTH, function(slot)
    return block.index + column + slot
  end)
end

function RUNTIME.positions_on(_, positions, count)
  return vector(WIDTH, function(slot)
    return positions[slot + 1] + count * WIDTH
  end)
end

function RUNTIME.restore_slots(state, before, _, count)
  set(
    state,
    map_slots(get(state), function(name, slot)
      return get(slot < count and before or state)[name][slot + 1]
    end)
  )
end

function RUNTIME.unzip_slots(even, odd, a, b)
  for parity, target in ipairs({ even, odd }) do
    set(
      target,
      map_slots(get(a), function(name, slot)
        return get(2 * slot < WIDTH and a or b)[name][2 * slot % WIDTH + parity]
      end)
    )
  end
end

local function lane_of(block, row)
  local values = block.lanes[row // WIDTH]
  return map_slots(values, function(name)
    return values[name][row % WIDTH + 1]
  end)
end

local function structs()
  return setmetatable({ by_reference = true }, {
    __index = function(array, index)
      array[index] = math.type(index) and {} or nil
      return rawget(array, index)
    end,
  })
end

local Run = {}
Run.__index = Run

--- `find` gives the lane and the position at a row and a column. A loop may read what it has
--- overwritten, since the engine copies that first. So stores wait until it ends.
function Run:call(name, block, find)
  local call, stores = self.call_made, {}
  function self.machine.load(port, row, column)
    assert(row < block.rows and column + WIDTH <= block.columns, "a load outside the block")
    return vector(WIDTH, function(slot)
      return assert(call.read(self.homes[port.stream] or port.stream, find(row, column + slot)))
    end)
  end
  function self.machine.store(values, port, row, column)
    assert(row < block.rows and column + WIDTH <= block.columns, "a store outside the block")
    for slot = 1, WIDTH do
      stores[#stores + 1] =
        { self.homes[port.stream] or port.stream, values[slot], find(row, column + slot - 1) }
    end
  end
  block.by_reference, block.n, block.args, block.keeps = true, call.n, call.args, self.keeps
  block.lanes, block.first_lane = self.lanes, 0
  interpreter.run(self.machine, self.bodies[name], { block = block })
  for _, store in ipairs(stores) do
    call.write(table.unpack(store))
  end
end

--- Runs a loop over the positions from `first` up to `last`, in every lane.
function Run:sweep(loop, first, last, states, seen)
  local block, lanes = { index = first, states = states, seen = seen }, self.call_made.lanes
  block.rows, block.columns = last - first, lanes
  if self.along then
    block.rows, block.columns = block.columns, block.rows
  end
  self:call(self.along and loop.rows or loop.columns, block, function(row, column)
    return self.along and row or column, first + (self.along and column or row)
  end)
end

--- Across the lanes, and in a pass that settles, the states resume in a second block.
function Run:absorb(pass, first, last)
  local states, middle = structs(), first + (self.along and WIDTH or 2)
  if self.along and not (pass.settles and last - middle >= WIDTH) then
    middle = last
  end
  self:sweep(pass.absorb, first, middle, states, 0)
  if middle < last then
    self:sweep(pass.absorb, middle, last, states, middle - first)
  end
  if self.along then
    self:call(pass.collapse, { rows = self.call_made.lanes, states = states })
  end
  return states
end

--- Each lane has two parts, whose states merge.
function Run:pass(pass)
  local lanes, n, states = self.call_made.lanes, self.call_made.n, nil
  local count = (lanes + WIDTH - 1) // WIDTH
  if pass.absorb then
    states = self:absorb(pass, 0, WIDTH + 1)
    local names = { into = states, from = self:absorb(pass, WIDTH + 1, n), count = count }
    interpreter.run(self.machine, self.bodies[pass.merge], names)
  end
  local block = { rows = 1, columns = self.along and count * WIDTH or lanes, states = states }
  self:call(pass.finish.columns, block, function(_, column)
    return column < lanes and column or -1, 0
  end)
end

return function(record, call, along, keeps)
  local run = setmetatable({ call_made = call, along = along, keeps = keeps and 1 or 0 }, Run)
  run.machine, run.lanes = interpreter.machine(WIDTH, record.merges), structs()
  setmetatable(run.machine.runtime, { __index = RUNTIME })
  run.machine.own.lane_of, run.bodies, run.homes = lane_of, {}, {}
  for _, fn in ipairs(record.functions) do
    run.bodies[fn.name] = fn.body
  end
  for index, kept in ipairs(record.kept) do
    run.homes[call.streams + index - 1] = call.streams + kept.home
  end
  for _, pass in ipairs(record.passes) do
    run:pass(pass)
  end
  if record.emit then
    run:sweep(record.emit, 0, call.n)
  end
end
