#!lua
-- Creates a crawl unless it exists. Returns its format, id, settings and number
-- of parked hosts, or nothing if only a part of it is left.

local META, PARKED = KEYS[1], KEYS[8]

if redis.call('EXISTS', unpack(KEYS)) == 0 then
  redis.call('HSET', META, 'format', ARGV[1], 'id', ARGV[2], 'settings', ARGV[3])
end
local crawl = redis.call('HMGET', META, 'format', 'id', 'settings')
if not crawl[1] then
  return {}
end
crawl[4] = (crawl[1] == ARGV[1] or crawl[1] == ARGV[4]) and redis.call('SCARD', PARKED)
return crawl
