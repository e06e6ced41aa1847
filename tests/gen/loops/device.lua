-- Stands in for a device: each work item is a coroutine, which yields at a barrier.
-- src/backends/compiled/text/work.h says how a call is cut into teams, parts and launches.

local interpreter = require("loops.interpreter")

local get = interpreter.get

local TEAM, LEAF = 4, 2

local function finishes(item, pass)
  return get(item).work.launch >= pass
end

local function gathers(item, pass)
  return finishes(item, pass) and get(item).work.parts > 1
end

local function absorbs(item, pass)
  return finishes(item, pass - 1) and not gathers(item, pass)
end

local RUNTIME = { finishes = finishes, gathers = gathers, absorbs = absorbs }

function RUNTIME.hands_on(item, pass)
  return absorbs(item, pass) and not finishes(item, pass) and get(item).member == 0
end

function RUNTIME.merges(item, pass, gap)
  local own = get(item)
  local states = gathers(item, pass) and own.work.parts
    or absorbs(item, pass) and own.last - own.first
    or 0
  return own.member % (2 * gap) == 0 and own.member + gap < states
end

function RUNTIME.end_of_leaf(item, first)
  return math.min(first + TEAM * LEAF, get(item).last)
end

function RUNTIME.part_state(item, pass, part)
  return interpreter.place(get(item).work.scratch, ("%d %d"):format(pass, part))
end

function RUNTIME.member_state(item, _, member)
  return interpreter.place(get(item).shared, member)
end

function RUNTIME.find_port(_, stream)
  return stream
end

local function start_item(record, call, item)
  local machine = interpreter.machine(1, record.merges)
  setmetatable(machine.runtime, { __index = RUNTIME })
  function machine.runtime.find_item()
    return item
  end
  function machine.load(stream, position)
    return { call.read(stream, item.lane, position) }
  end
  function machine.store(values, stream, position)
    call.write(stream, values[1], item.lane, position)
  end
  local names = { work = item.work, scratch = 0, VF_WORK_LEAF = LEAF, VF_SHARED_WORDS = 0 }
  for stream = 0, call.streams - 1 do
    names["vf_buffer" .. stream] = 0
  end
  return coroutine.wrap(function()
    interpreter.run(machine, record.body, names)
    return "done"
  end)
end

--- The first member always runs first, so without a barrier it would miss what the others leave.
local function run_team(record, call, work, lane, part)
  local members, shared, length = {}, {}, call.n // work.parts
  for member = 0, TEAM - 1 do
    local item = { by_reference = true, work = work, shared = shared, lane = lane, part = part }
    item.team, item.member, item.leads = TEAM, member, part + member == 0 and 1 or 0
    item.first, item.last = part * length, part + 1 < work.parts and (part + 1) * length or call.n
    members[member + 1] = start_item(record, call, item)
  end
  repeat
    local state = members[1]()
    for member = 2, TEAM do
      assert(members[member]() == state, "the members do not meet at a barrier")
    end
  until state == "done"
end

return function(record, call, parts)
  local last = record.pass_count or 0
  for lane = 0, call.lanes - 1 do
    local work = { n = call.n, args = call.args, parts = parts, scratch = {} }
    for launch = parts > 1 and 0 or last, last do
      work.launch = launch
      for part = 0, parts - 1 do
        run_team(record, call, work, lane, part)
      end
    end
  end
end
