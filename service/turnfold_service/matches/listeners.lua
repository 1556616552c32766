#!lua flags=no-writes
-- Returns how many servers listen for news of a key. It is a script so that it goes to that key's node.
return redis.pcall('PUBSUB', 'SHARDNUMSUB', KEYS[1])[2] or 0
