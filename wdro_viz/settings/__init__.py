"""The kinds of setting, and the settings that several pages share."""
