"""What the workbench refuses. `docs/workbench.md` states them."""

MOST_UPLOAD_BYTES = 8 << 20
MOST_REQUEST_BYTES = 12 << 20
"""An upload grows by a third in Base64."""
MOST_ANSWER_BYTES = 64 << 20

MOST_SEARCHES, MOST_JOBS = 3, 8
"""At once. The other jobs are quick ones, which searches must not crowd out."""

MOST_THINKING, MOST_SOLVING = 60, 300
TRACE_SECONDS, COUNT_SECONDS = 10, 1.5
QUICK_SECONDS, SPARE_SECONDS = 30, 180
"""A worker is ended after a quick job's time, or a search's time and the spare for compiling."""

MOST_PLIES = 5000
