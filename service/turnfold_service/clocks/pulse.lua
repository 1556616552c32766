#!lua
-- Notes that a server could take any move just now, in each of the games that it names. A long gap
-- since the last such note is an outage, of all games or of that one.
-- Returns Redis's time; each outage that ended after ARGV[1], with its start and any game, and its end;
-- and the servers that have made such a note lately.
local pulse, game_pulses, outages, servers, servers_rules = unpack(KEYS)
local known_until, least_ms, kept = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local server, silent_ms = ARGV[4], tonumber(ARGV[5])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function note_gap(since, name)
  if since and now - since >= least_ms then
    redis.call('ZADD', outages, now, since .. name)
    redis.call('ZREMRANGEBYRANK', outages, 0, -kept - 1)
  end
end

local last = redis.call('SET', pulse, string.format('%d', now), 'GET')
note_gap(last, '')
for n = 6, #ARGV do
  local games_last = redis.call('HGET', game_pulses, ARGV[n])
  if games_last ~= last then
    note_gap(games_last, ' ' .. ARGV[n])
  end
  redis.call('HSET', game_pulses, ARGV[n], string.format('%d', now))
end
redis.call('ZADD', servers, now, server)
redis.call('HSET', servers_rules, server, table.concat(ARGV, ' ', 6))
for _, dead in ipairs(redis.call('ZRANGE', servers, '-inf', now - silent_ms, 'BYSCORE')) do
  redis.call('HDEL', servers_rules, dead)
end
redis.call('ZREMRANGEBYSCORE', servers, '-inf', now - silent_ms)
return {
  now,
  redis.call('ZRANGE', outages, '(' .. known_until, '+inf', 'BYSCORE', 'WITHSCORES'),
  redis.call('ZRANGE', servers, 0, -1),
}
