"""Where along a line a trip runs: in order, with free ends, over any number of laps."""
