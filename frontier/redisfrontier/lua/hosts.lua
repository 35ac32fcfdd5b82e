-- Hosts. A record is read once in a call, and written back by saveHosts.

local HOST = '>I8I8I8I4I8BB'
local RESTING, WAITING, LEASED, SET_ASIDE = 0, 1, 2, 3
local KEEP, RELEASE, PARK, ABANDON, UNUSED = 0, 1, 2, 3, 4

local hosts, changed, listed = {}, {}, {}

local function hostNamed(name)
  local host = hosts[name]
  if host then
    return host
  end
  local record = call('HGET', HOSTS, name)
  if not record then
    counts.hosts = counts.hosts + 1
    record = pack(HOST, 0, 0, 0, counts.hosts, 0, RESTING, 0)
  end
  local done, failed, queued, id, due, status, interrupted = read(HOST, record)
  host = {
    name = name, done = done, failed = failed, queued = queued, id = id, due = due,
    status = status, interrupted = interrupted, prefix = pack('>I4', id),
  }
  hosts[name] = host
  changed[#changed + 1] = host
  return host
end

local function list(host)
  if host.status == RESTING and host.queued > 0 then
    now = now + 1 -- keeps hosts that are due together first in, first out
    host.status = WAITING
    pushPair(listed, max(host.due, now), host.name)
  end
end

local function saveListed()
  callInChunks('ZADD', READY, listed)
  listed = {}
end

local function saveHosts()
  saveListed()
  local records = {}
  for _, h in ipairs(changed) do
    pushPair(records, h.name, pack(HOST, h.done, h.failed, h.queued, h.id, h.due, h.status, h.interrupted))
  end
  callInChunks('HSET', HOSTS, records)
end

local function release(host, how)
  call('HDEL', LEASES, host.name)
  if how ~= UNUSED then
    host.interrupted = how == ABANDON and 1 or 0
  end
  if how == PARK then
    host.status = SET_ASIDE
    call('SADD', PARKED, host.name)
  else
    host.status = RESTING
    list(host)
  end
end

local function wakeParked(count)
  for _, name in ipairs(call('SPOP', PARKED, count)) do
    local host = hostNamed(name)
    host.status = RESTING
    list(host)
  end
end

-- Applies what a worker reports on the hosts that it holds.
local function applyReports(packed, worker)
  local at = 1
  while at <= #packed do
    local name, done, failed, settled, wait, how, hasState, state
    name, done, failed, settled, wait, how, hasState, state, at = read('>I4c0I4I4I4I8BBI4c0', packed, at)
    local host = hostNamed(name)
    host.done, host.failed, host.queued = host.done + done, host.failed + failed, host.queued - settled
    counts.done, counts.failed, counts.queued = counts.done + done, counts.failed + failed, counts.queued - settled
    if wait > 0 then
      host.due = now + wait
    end
    if hasState == 1 then
      call('HSET', STATES, name, state)
    end
    if how ~= KEEP then
      release(host, how)
      worker.held = worker.held - 1
    end
  end
end

local function leaseDue(count, token)
  saveListed()
  local names = call('ZRANGE', READY, '-inf', now, 'BYSCORE', 'LIMIT', 0, count)
  local owners = {}
  for _, name in ipairs(names) do
    hostNamed(name).status = LEASED
    pushPair(owners, name, token)
  end
  callInChunks('ZREM', READY, names)
  callInChunks('HSET', LEASES, owners)
  return names
end

-- Returns how long it is until a host is due, or -1 if none waits.
local function untilDue()
  saveListed()
  local first = call('ZRANGE', READY, 0, 0, 'WITHSCORES')
  return first[1] and max(0, first[2] - now) or -1
end
