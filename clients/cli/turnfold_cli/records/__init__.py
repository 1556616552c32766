"""Works on records: finds and audits them, and moves them into and out of a store."""
