"""The Python interface: functions, and results that show themselves."""

import upliftstudy.claims.kinds  # noqa: F401  Reading a spec, or writing its schema, needs them registered.
