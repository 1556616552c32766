#!lua flags=no-writes
-- Returns the newest listings before a position, over some of one partition's indexes.
local before, count, position_length = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local found = {}
for _, index in ipairs(KEYS) do
  for _, listing in ipairs(redis.call('ZRANGE', index, before, '-', 'BYLEX', 'REV', 'LIMIT', 0, count)) do
    found[#found + 1] = listing
  end
end
table.sort(found, function(a, b) return a:sub(1, position_length) > b:sub(1, position_length) end)
return {unpack(found, 1, math.min(count, #found))}
