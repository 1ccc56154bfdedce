"""From integer keys to Snowflake IDs, in the safe order."""
