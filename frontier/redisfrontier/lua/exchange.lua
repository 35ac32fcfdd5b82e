-- One exchange with a worker: apply what it has done, then give it more.
-- The request and the reply are laid out in request.go and reply.go.

local OK, LOST, DAMAGED = 0, 1, 2
local FIRST_WINDOW = 4
local HEADER, REPORTS, FOUND, NEW_NOTES, WINDOWS, RESTARTED, FIRST_SETTLED = 1, 2, 3, 4, 5, 6, 7

local id, token, answered, sequence, lease, limit, claimsOut, claimsSpare, claimsWanted,
  hostsWanted, notesFrom, notesMost, wake, leaving = read('>I4c0I4c0I8I8I8I8I8I8I8I8I8I8I8B', ARGV[HEADER])

local function grant(worker)
  local count, spare = counts.absent == 0 and hostsWanted or 0, claimsSpare
  counts.claims = counts.claims - worker.claims
  if limit > 0 then
    -- Half of what is left, so that the last pages are spread over the workers.
    local left = limit - counts.done - counts.claims - claimsOut - spare
    spare = spare + max(0, min(claimsWanted - spare, math.ceil(left / 2)))
    count = min(count, spare)
  end
  local names = count > 0 and leaseDue(count, token) or {}
  for i, name in ipairs(names) do
    names[i] = pack('>I4c0', #name, name)
  end
  worker.granted, worker.held = table.concat(names), worker.held + #names
  worker.claims = worker.held > 0 and claimsOut + spare or 0
  counts.claims = counts.claims + worker.claims
end

local function apply(worker)
  callInChunks('ZREM', QUEUE, ARGV, FIRST_SETTLED)
  applyReports(ARGV[REPORTS], worker)
  addEntries(ARGV[FOUND])
  addNotes(ARGV[NEW_NOTES])
  if wake > 0 then
    wakeParked(wake)
  end
  grant(worker)
end

local function answer(worker)
  local grants, windows, notes, wait, drained = {}, {}, {}, -1, false
  for i, name in ipairs(unpackStrings(worker.granted)) do
    local host = hostNamed(name)
    grants[i] = { name, call('HGET', STATES, name) or '', host.done, host.interrupted, head(host, FIRST_WINDOW) }
  end
  local at = 1
  while at <= #ARGV[WINDOWS] do
    local name, count
    name, count, at = read('>I4c0I4', ARGV[WINDOWS], at)
    windows[#windows + 1] = head(hostNamed(name), count)
  end
  if notesFrom < counts.notes then
    notes = call('ZRANGE', NOTES, notesFrom, notesMost > 0 and notesFrom + notesMost - 1 or -1)
  end
  if hostsWanted > 0 and counts.absent == 0 then
    wait = untilDue()
    drained = worker.held == 0 and (wait < 0 or limit > 0 and counts.done >= limit) and call('EXISTS', LEASES) == 0
  end
  return { OK, worker.claims, wait, drained and 1 or 0, grants, windows, notes }
end

local function exchange()
  local record = call('HGET', WORKERS, token)
  local worker = record and decodeWorker(record) or { sequence = 0, claims = 0, held = 0, absent = 0 }
  -- The worker has run out, or was told of writes that are gone, or has overtaken this request.
  if worker.sequence < answered or worker.sequence >= sequence then
    return { LOST }
  end
  renew(worker, lease)
  if worker.sequence == answered then -- otherwise it has been applied, and only its reply was lost
    apply(worker)
  end
  worker.sequence = sequence
  if leaving == 1 then
    dismiss({ [token] = worker })
  else
    saveWorker(token, worker)
  end
  return answer(worker)
end

-- Eviction and DEL take whole keys, so counting them shows any loss.
if crawlID ~= id or countKeys() ~= counts.keys then
  return { DAMAGED }
end
if ARGV[RESTARTED] == '1' then
  callRoll()
end
if counts.sweepAt <= now then
  sweep()
end
local reply = exchange()
saveHosts()
saveCounts()
return reply
