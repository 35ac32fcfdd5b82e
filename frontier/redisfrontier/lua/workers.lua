-- Workers. All of a worker's leases carry its token and share its deadline.

local WORKER = '>I8I8I8I8I8BI4c0'

local function decodeWorker(record)
  local deadline, lease, sequence, claims, held, absent, granted = read(WORKER, record)
  return { deadline = deadline, lease = lease, sequence = sequence, claims = claims, held = held, absent = absent, granted = granted }
end

local function saveWorker(token, w)
  call('HSET', WORKERS, token, pack(WORKER, w.deadline, w.lease, w.sequence, w.claims, w.held, w.absent, #w.granted, w.granted))
end

local function eachWorker(visit)
  local all = call('HGETALL', WORKERS)
  for i = 1, #all, 2 do
    visit(all[i], decodeWorker(all[i + 1]))
  end
end

-- Takes back the hosts and claims of some workers, given by token.
local function dismiss(workers)
  local held = 0
  for token, w in pairs(workers) do
    call('HDEL', WORKERS, token)
    counts.claims, counts.absent, held = counts.claims - w.claims, counts.absent - w.absent, held + w.held
  end
  local leases = held > 0 and call('HGETALL', LEASES) or {}
  for i = 1, #leases, 2 do
    if workers[leases[i + 1]] then
      release(hostNamed(leases[i]), ABANDON)
    end
  end
end

local function sweep()
  local expired = {}
  counts.sweepAt = 2 ^ 53
  eachWorker(function(token, w)
    if w.deadline <= now then
      expired[token] = w
    else
      counts.sweepAt = min(counts.sweepAt, w.deadline)
    end
  end)
  dismiss(expired)
end

-- A server that has restarted may have forgotten leases that workers still act
-- on. So none is granted until each recent worker has called in or run out.
local function callRoll()
  eachWorker(function(token, w)
    if w.deadline + w.lease > now then
      counts.absent = counts.absent + 1 - w.absent
      w.deadline, w.absent = now + w.lease, 1
      saveWorker(token, w)
    end
  end)
end

local function renew(w, lease)
  counts.absent = counts.absent - w.absent
  w.deadline, w.lease, w.absent = now + lease, lease, 0
  counts.sweepAt = min(counts.sweepAt, w.deadline)
end
