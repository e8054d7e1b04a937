-- One step at a time, whichever process asks. Times are in milliseconds, and a limit of 0 is no limit.
local times, tokens, hold = KEYS[1], KEYS[2], KEYS[3]
local action, request, minute = ARGV[1], ARGV[2], tonumber(ARGV[3])

local function weigh(name, weight)
  local before = tonumber(redis.call("HGET", tokens, name) or 0)
  redis.call("HINCRBYFLOAT", tokens, "total", weight - before)
  redis.call("HSET", tokens, name, weight)
end

local function forget(name)
  if redis.call("ZREM", times, name) == 1 then
    weigh(name, 0)
    redis.call("HDEL", tokens, name)
  end
end

if action == "correct" then
  if redis.call("ZSCORE", times, request) then weigh(request, tonumber(ARGV[4])) end
  return {}
end

if action == "refused" then
  forget(request)
  if tonumber(ARGV[4]) > math.max(redis.call("PTTL", hold), 0) then redis.call("SET", hold, ARGV[5], "PX", ARGV[4]) end
  return {}
end

local held = redis.call("PTTL", hold)
if held > 0 then return { held, redis.call("GET", hold) } end

local clock = redis.call("TIME")
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
for _, old in ipairs(redis.call("ZRANGEBYSCORE", times, "-inf", now - minute)) do forget(old) end

local weight, most_requests, most_tokens = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
local count, total = redis.call("ZCARD", times), tonumber(redis.call("HGET", tokens, "total") or 0)
local full = most_requests > 0 and count >= most_requests
-- A request larger than the whole limit goes alone, rather than never.
local heavy = most_tokens > 0 and count > 0 and total > 0 and total + weight > most_tokens
if full or heavy then return { redis.call("ZRANGE", times, 0, 0, "WITHSCORES")[2] + minute - now } end

redis.call("ZADD", times, now, request)
weigh(request, weight)
redis.call("PEXPIRE", times, minute)
redis.call("PEXPIRE", tokens, minute)
return {}
