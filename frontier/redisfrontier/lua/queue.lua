-- Entries. All hosts share one sorted set, ordered by its members' bytes: the
-- host's id, the entry's place (priority, depth, arrival), and the entry itself.
-- SEEN maps each URL's key to the place that it was given.

local DROP, PROMOTE, REPEAT, PROMOTE_HELD, RETRY = 0, 1, 2, 3, 4

local function depthAt(place)
  return (read('>I4', place, 3))
end

local function head(host, count)
  return call('ZRANGE', QUEUE, '[' .. host.prefix, '(' .. pack('>I4', host.id + 1), 'BYLEX', 'LIMIT', 0, count)
end

local function countQueued(host, n)
  host.queued, counts.queued = host.queued + n, counts.queued + n
end

-- Removes the entry at a place, and reports whether it was still there.
local function withdraw(host, place)
  local from = host.prefix .. place
  local member = call('ZRANGE', QUEUE, '[' .. from, '+', 'BYLEX', 'LIMIT', 0, 1)[1]
  if not member or string.sub(member, 1, #from) ~= from then
    return false
  end
  call('ZREM', QUEUE, member)
  countQueued(host, -1)
  return true
end

local function addEntries(packed)
  local keys, starts, count, at = {}, {}, 0, 1
  while at <= #packed do
    local size
    count = count + 1
    keys[count], size, at = read('>c12I4', packed, at)
    starts[count], at = at, at + size
  end

  local stored, placed, places, members = callInChunks('HMGET', SEEN, keys), {}, {}, {}
  for i, key in ipairs(keys) do
    local earlier = placed[key] or stored[i]
    if not earlier or string.byte(packed, starts[i]) ~= DROP then
      local policy, name, rank, entry = read('>BI4c0c6I4c0', packed, starts[i])
      local host = hostNamed(name)
      local wanted = not earlier or policy == REPEAT or policy == RETRY
      -- Only a host's holder knows which of its entries have been handed out.
      if not wanted and (policy == PROMOTE_HELD or host.status ~= LEASED) and depthAt(rank) < depthAt(earlier) then
        callInChunks('ZADD', QUEUE, members)
        members = {}
        wanted = withdraw(host, earlier)
      end
      if wanted then
        counts.arrivals = counts.arrivals + 1
        local place = rank .. pack('>I6', counts.arrivals)
        pushPair(members, '0', host.prefix .. place .. entry)
        if policy ~= RETRY then
          placed[key] = place
          pushPair(places, key, place)
        end
        countQueued(host, 1)
        list(host)
      end
    end
  end
  callInChunks('ZADD', QUEUE, members)
  callInChunks('HSET', SEEN, places)
end
