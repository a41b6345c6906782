"""The repairs around a translator. Each is a `Stage`, and `choice.stage_list` puts them in order."""
