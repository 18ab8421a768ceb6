"""The Python interface: functions, and results that show themselves."""
