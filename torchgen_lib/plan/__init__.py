"""Which files exist, which operators each needs, and how they are cut into shards."""
