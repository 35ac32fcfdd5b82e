-- The crawl's keys, its counters and its clock. The files of this folder are
-- joined into one script. Integers are packed big-endian, times are microseconds.

local META, HOSTS, STATES, SEEN, QUEUE, READY, LEASES, PARKED, WORKERS, NOTES = unpack(KEYS)
local call, pack, read, min, max = redis.call, struct.pack, struct.unpack, math.min, math.max

local time = call('TIME')
local now = time[1] * 1000000 + time[2]

local COUNTS = '>I8I8I8I8I8I8I8I8I8I8'
local stored = call('HMGET', META, 'id', 'counts')
local crawlID, counts = stored[1], {}
counts.done, counts.failed, counts.queued, counts.hosts, counts.arrivals, counts.notes,
  counts.claims, counts.absent, counts.sweepAt, counts.keys = read(COUNTS, stored[2] or string.rep('\0', 80))

local function countKeys()
  return call('EXISTS', unpack(KEYS, 2))
end

local function saveCounts()
  call('HSET', META, 'counts', pack(COUNTS, counts.done, counts.failed, counts.queued, counts.hosts,
    counts.arrivals, counts.notes, counts.claims, counts.absent, counts.sweepAt, countKeys()))
end

-- Lua's stack holds 8,000 values. The number is even, so that pairs stay together.
local MOST_ARGS = 2000

local function callInChunks(command, key, args, first)
  local replies, count = {}, 0
  for i = first or 1, #args, MOST_ARGS do
    local reply = call(command, key, unpack(args, i, min(i + MOST_ARGS - 1, #args)))
    if type(reply) == 'table' then
      for j = 1, #reply do
        replies[count + j] = reply[j]
      end
      count = count + #reply
    end
  end
  return replies
end

local function pushPair(list, a, b)
  local n = #list
  list[n + 1], list[n + 2] = a, b
end

local function unpackStrings(packed)
  local list, at = {}, 1
  while at <= #packed do
    list[#list + 1], at = read('>I4c0', packed, at)
  end
  return list
end

-- A note is a fact, so it is kept once however many workers state it.
local function addNotes(packed)
  for _, note in ipairs(unpackStrings(packed)) do
    counts.notes = counts.notes + call('ZADD', NOTES, 'NX', counts.notes, note)
  end
end
